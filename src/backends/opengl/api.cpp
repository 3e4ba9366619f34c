#include "backends/opengl/api.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fmt/format.h>

#include <array>
#include <map>
#include <vector>

#include "backends/seam/device.h"
#include "base/error.h"

namespace warpsweep::opengl {
namespace {

struct Egl {
  SharedLibrary library{"libEGL.so.1"};
  WARPSWEEP_IMPORT(eglGetProcAddress);
  WARPSWEEP_IMPORT(eglGetPlatformDisplay);
  WARPSWEEP_IMPORT(eglInitialize);
  WARPSWEEP_IMPORT(eglBindAPI);
  WARPSWEEP_IMPORT(eglCreateContext);
  WARPSWEEP_IMPORT(eglMakeCurrent);
};

const Egl& egl() {
  static const Egl loaded;
  return loaded;
}

const std::vector<EGLDeviceEXT>& egl_devices() {
  static const std::vector<EGLDeviceEXT> all = [] {
    std::vector<EGLDeviceEXT> found(64);
    EGLint count = 0;
    if (const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(Procedures::address_of("eglQueryDevicesEXT")))
      query(static_cast<EGLint>(found.size()), found.data(), &count);
    found.resize(count);
    return found;
  }();
  return all;
}

// One that tells of a reset, where the driver has such.
EGLContext make_context(EGLDisplay display) {
  std::array wishes{
      EGL_CONTEXT_MAJOR_VERSION, 4,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
      EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
  if (EGLContext context = egl().eglCreateContext(display, nullptr, nullptr, wishes.data())) return context;
  wishes[4] = EGL_NONE;
  return egl().eglCreateContext(display, nullptr, nullptr, wishes.data());
}

}  // namespace

void* Procedures::address_of(const char* name) { return reinterpret_cast<void*>(egl().eglGetProcAddress(name)); }

const Api& gl() {
  static const Api loaded;
  return loaded;
}

std::int64_t count_devices() { return std::ssize(egl_devices()); }

void enter_context(std::int64_t device) {
  static std::map<std::int64_t, EGLContext> contexts;
  if (device >= count_devices()) throw NoDeviceError(fmt::format("EGL no longer lists device {}", device));
  EGLDisplay display = egl().eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, egl_devices()[device], nullptr);
  EGLContext& context = contexts[device];
  if (!context && egl().eglInitialize(display, nullptr, nullptr) == EGL_TRUE &&
      egl().eglBindAPI(EGL_OPENGL_API) == EGL_TRUE)
    context = make_context(display);
  if (!context || egl().eglMakeCurrent(display, nullptr, nullptr, context) != EGL_TRUE)
    throw NoDeviceError("it gives no context of version 4.3");
}

bool has_extension(const std::string& name) {
  for (std::int64_t i = number_of(GL_NUM_EXTENSIONS); i-- > 0;) {
    if (name == reinterpret_cast<const char*>(gl().glGetStringi(GL_EXTENSIONS, i))) return true;
  }
  return false;
}

std::string text_of(GLenum name) { return reinterpret_cast<const char*>(gl().glGetString(name)); }

std::int64_t number_of(GLenum name) {
  GLint64 number = 0;
  gl().glGetInteger64v(name, &number);
  return number;
}

void check(const char* action) {
  static const bool tells_of_resets = has_extension("GL_ARB_robustness");
  const GLenum error = gl().glGetError();
  if (error == GL_CONTEXT_LOST || (tells_of_resets && gl().glGetGraphicsResetStatusARB() != GL_NO_ERROR))
    throw RowFailure(Status::fault, "the device was lost: the shader made an illegal access, or ran for too long");
  if (error == GL_OUT_OF_MEMORY) throw OutOfMemory(fmt::format("{}: out of memory", action));
  if (error != GL_NO_ERROR)
    throw RowFailure(Status::fault, fmt::format("{} failed with OpenGL's error {:#x}", action, error));
}

}  // namespace warpsweep::opengl
