// Times one OpenGL copy shader on buffers that the same calls make again and again, and on sparse ones.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace {

constexpr GLsizeiptr bytes = GLsizeiptr{256} << 20;

void enter_first_device() {
  EGLDeviceEXT device = nullptr;
  EGLint count = 0;
  reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  eglInitialize(display, nullptr, nullptr);
  eglBindAPI(EGL_OPENGL_API);
  const std::array version{EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
  eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, nullptr, nullptr, version.data()));
}

double copy_gb_per_s(bool is_sparse) {
  const auto commit =
      reinterpret_cast<PFNGLBUFFERPAGECOMMITMENTARBPROC>(eglGetProcAddress("glBufferPageCommitmentARB"));
  std::array<GLuint, 2> buffers{};
  std::array<GLuint, 2> stamps{};
  glGenBuffers(2, buffers.data());
  glGenQueries(2, stamps.data());
  for (GLuint i = 0; i < 2; ++i) {
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, buffers.at(i));
    glBufferStorage(GL_SHADER_STORAGE_BUFFER, bytes, nullptr, is_sparse ? GL_SPARSE_STORAGE_BIT_ARB : 0);
    if (is_sparse) commit(GL_SHADER_STORAGE_BUFFER, 0, bytes, GL_TRUE);
  }
  std::array<GLint64, 21> times_ns{};
  for (GLint64& time_ns : times_ns) {
    GLint64 start_ns = 0;
    glQueryCounter(stamps[0], GL_TIMESTAMP);
    glDispatchCompute(bytes / 1024, 1, 1);
    glQueryCounter(stamps[1], GL_TIMESTAMP);
    glGetQueryObjecti64v(stamps[0], GL_QUERY_RESULT, &start_ns);
    glGetQueryObjecti64v(stamps[1], GL_QUERY_RESULT, &time_ns);
    time_ns -= start_ns;
  }
  glDeleteBuffers(2, buffers.data());
  std::ranges::sort(times_ns);
  return 2.0 * bytes / static_cast<double>(times_ns[10]);
}

}  // namespace

int main() {
  enter_first_device();
  const char* const shader = R"(#version 450
    layout(local_size_x = 256) in;
    layout(binding = 0) readonly restrict buffer In { uint source[]; };
    layout(binding = 1) writeonly restrict buffer Out { uint result[]; };
    void main() { result[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x]; })";
  glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &shader));
  for (const bool is_sparse : {false, true}) {
    std::printf("| %s |", is_sparse ? "sparse" : "ordinary");
    for (int pair = 0; pair < 4; ++pair) std::printf(" %.0f |", copy_gb_per_s(is_sparse));
    std::puts("");
  }
  return glGetError() == GL_NO_ERROR ? 0 : 1;
}
