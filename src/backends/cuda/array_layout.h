// Where the texels of a CUDA array lie in plain memory. The capture library uses this too.
#pragma once

#include <cuda.h>

#include <algorithm>

#include <utility>
#include "textures/textures.h"

namespace warpsweep::cuda {

// One level of a mipmap, or a whole plain array.
struct ArrayLevel {
  std::size_t offset = 0;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
  std::size_t slices = 0;

  std::size_t end() const { return offset + row_bytes * rows * slices; }

  // The driver ignores the fields that a side's type has no use for.
  CUDA_MEMCPY3D copy(CUarray array, CUdeviceptr texels, bool is_inward) const {
    CUDA_MEMCPY3D call{.srcMemoryType = CU_MEMORYTYPE_ARRAY, .dstMemoryType = CU_MEMORYTYPE_ARRAY};
    (is_inward ? call.srcMemoryType : call.dstMemoryType) = CU_MEMORYTYPE_DEVICE;
    call.srcDevice = call.dstDevice = texels + offset;
    call.srcArray = call.dstArray = array;
    call.srcPitch = call.dstPitch = call.WidthInBytes = row_bytes;
    call.srcHeight = call.dstHeight = call.Height = rows;
    call.Depth = slices;
    return call;
  }
};

inline bool is_compressed(const NativeLayout& layout) {
  return layout.format >= CU_AD_FORMAT_BC1_UNORM && layout.format <= CU_AD_FORMAT_BC7_UNORM_SRGB;
}

// Of a texel, or of a compressed block of 4 by 4. 0 for the formats of video.
inline std::size_t element_bytes(const NativeLayout& layout) {
  const auto is_any = [&](auto... formats) { return ((layout.format == formats) || ...); };
  if (is_any(CU_AD_FORMAT_BC1_UNORM, CU_AD_FORMAT_BC1_UNORM_SRGB, CU_AD_FORMAT_BC4_UNORM, CU_AD_FORMAT_BC4_SNORM))
    return 8;
  if (is_compressed(layout)) return 16;
  if (is_any(CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_FLOAT)) return 4 * layout.channels;
  if (is_any(CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_HALF)) return 2 * layout.channels;
  if (is_any(CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8)) return layout.channels;
  // These come in threes, by their channels: of 8 bits, of 16, and the same again with a sign.
  const std::int64_t normalized = layout.format - CU_AD_FORMAT_UNORM_INT8X1;
  return normalized >= 0 && normalized < 12 ? (1 + normalized / 3 % 2) * layout.channels : 0;
}

inline std::vector<ArrayLevel> levels_of(const NativeLayout& layout) {
  const bool has_layers =
      (static_cast<unsigned>(layout.kind) & unsigned{CUDA_ARRAY3D_LAYERED + CUDA_ARRAY3D_CUBEMAP}) != 0;
  const std::size_t side = is_compressed(layout) ? 4 : 1;
  std::vector<ArrayLevel> levels;
  for (unsigned level = 0; level == 0 || std::cmp_less(level, layout.levels); ++level) {
    const auto size = [&](std::size_t axis, unsigned halvings) {
      return std::max<std::size_t>(static_cast<std::size_t>(layout.extent.at(axis)) >> halvings, 1);
    };
    levels.push_back({levels.empty() ? 0 : levels.back().end(),
                      (size(0, level) + side - 1) / side * element_bytes(layout), (size(1, level) + side - 1) / side,
                      size(2, has_layers ? 0 : level)});
  }
  return levels;
}

}  // namespace warpsweep::cuda
