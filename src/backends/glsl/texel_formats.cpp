#include "backends/glsl/texel_formats.h"

#include <GL/glcorearb.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <spirv_cross/spirv.hpp>

namespace warpsweep::glsl {
namespace {

// With one, two and four lanes. The last three arguments are the endings of its names in SPIR-V, Vulkan and OpenGL.
// clang-format off
#define WARPSWEEP_FORMATS(scalar, is_fraction, bits, spirv, vulkan, opengl) \
  {{Scalar::scalar, 1}, is_fraction, spv::ImageFormatR##bits##spirv, VK_FORMAT_R##bits##_##vulkan, GL_R##bits##opengl}, \
  {{Scalar::scalar, 2}, is_fraction, spv::ImageFormatRg##bits##spirv, VK_FORMAT_R##bits##G##bits##_##vulkan, \
   GL_RG##bits##opengl}, \
  {{Scalar::scalar, 4}, is_fraction, spv::ImageFormatRgba##bits##spirv, \
   VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##vulkan, GL_RGBA##bits##opengl}

constexpr auto formats = std::to_array<TexelFormat>({
    WARPSWEEP_FORMATS(f32, false, 32, f, SFLOAT, F),
    WARPSWEEP_FORMATS(f16, false, 16, f, SFLOAT, F),
    WARPSWEEP_FORMATS(i32, false, 32, i, SINT, I),
    WARPSWEEP_FORMATS(u32, false, 32, ui, UINT, UI),
    WARPSWEEP_FORMATS(i16, false, 16, i, SINT, I),
    WARPSWEEP_FORMATS(u16, false, 16, ui, UINT, UI),
    WARPSWEEP_FORMATS(i8, false, 8, i, SINT, I),
    WARPSWEEP_FORMATS(u8, false, 8, ui, UINT, UI),
    WARPSWEEP_FORMATS(i16, true, 16, Snorm, SNORM, _SNORM),
    WARPSWEEP_FORMATS(u16, true, 16, , UNORM, ),
    WARPSWEEP_FORMATS(i8, true, 8, Snorm, SNORM, _SNORM),
    WARPSWEEP_FORMATS(u8, true, 8, , UNORM, )});
// clang-format on

}  // namespace

const TexelFormat* format_numbered(std::uint32_t spirv) {
  const auto* const found = std::ranges::find(formats, spirv, &TexelFormat::spirv);
  return found == formats.end() ? nullptr : found;
}

const TexelFormat& format_of(const Buffer& texture) {
  const bool is_fraction = texture.sampler.as_float && !is_float(texture.type.scalar);
  return formats.at(std::ranges::find_if(formats,
                                         [&](const TexelFormat& format) {
                                           return format.type == texture.type && format.is_fraction == is_fraction;
                                         }) -
                    formats.begin());
}

}  // namespace warpsweep::glsl
