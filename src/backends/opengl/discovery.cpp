#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <array>

#include "backends/glsl/row.h"
#include "backends/opengl/api.h"
#include "backends/opengl/runtime.h"
#include "backends/seam/build_log.h"
#include "base/error.h"

namespace warpsweep::opengl {
namespace {

// From extensions that the core's header lacks.
constexpr GLenum device_uuid = 0x9597;
constexpr GLenum video_memory_kib = 0x9047;
constexpr GLenum available_memory_kib = 0x9048;

Shape shape_of(GLenum name) {
  Shape shape;
  for (GLuint axis = 0; axis < 3; ++axis) gl().glGetInteger64i_v(name, axis, &shape.sizes.at(axis));
  return shape;
}

Vendor vendor_named(const std::string& name) {
  if (name.starts_with("NVIDIA")) return Vendor::nvidia;
  if (name.starts_with("AMD") || name.starts_with("ATI")) return Vendor::amd;
  return name.starts_with("Intel") ? Vendor::intel : Vendor::other;
}

// OpenGL does not say, so the chip's name has to.
bool is_integrated(const DeviceInfo& device) {
  if (device.vendor == Vendor::intel) return !mentions(device.name, {"DG1", "DG2", "BMG", "ATS-M"});
  return mentions(device.architecture,
                  {"gfx902", "gfx909", "gfx90c", "gfx1033", "gfx1035", "gfx1036", "gfx1103", "gfx115"});
}

DeviceInfo describe_context(std::int64_t index) {
  const std::string renderer = text_of(GL_RENDERER);
  const std::int64_t side = number_of(GL_MAX_TEXTURE_SIZE);
  const std::int64_t block_bytes = static_cast<std::uint32_t>(number_of(GL_MAX_SHADER_STORAGE_BLOCK_SIZE));
  DeviceInfo info{.id = fmt::format("opengl:{}", index),
                  .backend = "opengl",
                  .index = index,
                  .name = renderer.substr(0, renderer.find("/PCIe")),
                  .vendor = vendor_named(text_of(GL_VENDOR)),
                  .driver = "OpenGL " + text_of(GL_VERSION),
                  .is_gpu = !mentions(renderer, {"llvmpipe", "softpipe"}),
                  .max_threads = number_of(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
                  .max_work_group = shape_of(GL_MAX_COMPUTE_WORK_GROUP_SIZE),
                  .max_groups = shape_of(GL_MAX_COMPUTE_WORK_GROUP_COUNT),
                  .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2,  // Where it has none of its own.
                  .max_buffer_bytes = block_bytes / 16 * 16,
                  .shared_bytes = number_of(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
                  .constant_bytes = number_of(GL_MAX_UNIFORM_BLOCK_SIZE),
                  .max_texture = {{side, side, 1}},
                  .has_fp16 = has_extension("GL_NV_gpu_shader5") || has_extension("GL_AMD_gpu_shader_half_float"),
                  .has_fp64 = true};
  if (has_extension("GL_EXT_memory_object")) {
    std::array<GLubyte, 16> uuid{};
    gl().library.function<void(GLenum, GLuint, GLubyte*)>("glGetUnsignedBytei_vEXT")(device_uuid, 0, uuid.data());
    info.uuid = fmt::format("{:02x}", fmt::join(uuid, ""));
  }
  glsl::complete(info, word_after(mentions(renderer, {"radeonsi"}) ? "radeonsi, " : "(", renderer));
  info.is_integrated = is_integrated(info);
  // An integrated GPU's own memory is only what the firmware sets aside.
  if (has_extension("GL_NVX_gpu_memory_info"))
    info.memory_bytes = number_of(info.is_integrated ? available_memory_kib : video_memory_kib) * 1024;
  return info;
}

}  // namespace

DeviceList list_devices() {
  DeviceList list;
  std::string trouble = "EGL lists no device";
  try {
    for (std::int64_t index = 0; index < count_devices(); ++index) {
      try {
        enter_context(index);
        for (const char* name : {"GL_ARB_gpu_shader_int64", "GL_ARB_buffer_storage"}) {
          if (!has_extension(name)) throw NoDeviceError(fmt::format("{} lacks {}", text_of(GL_RENDERER), name));
        }
        list.devices.push_back(describe_context(index));
      } catch (const NoDeviceError& error) {
        trouble = fmt::format("device {} is of no use: {}", index, error.what());
      }
    }
  } catch (const NoDeviceError& error) {
    trouble = error.what();
  }
  if (list.devices.empty())
    list.notes.push_back(fmt::format("OpenGL: {}; install the card's driver, or libegl1 and libgl1-mesa-dri", trouble));
  return list;
}

}  // namespace warpsweep::opengl
