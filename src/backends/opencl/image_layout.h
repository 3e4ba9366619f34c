// OpenCL's description of an image with a native layout. The capture library uses this too.
#pragma once

#include <CL/cl.h>

#include "textures/textures.h"

namespace warpsweep::opencl {

// As copies take it: the layers of an array follow its last dimension.
inline std::array<std::size_t, 3> region_of(const NativeLayout& layout) {
  const auto& [width, height, depth] = layout.extent;
  return {static_cast<std::size_t>(width), static_cast<std::size_t>(height), static_cast<std::size_t>(depth)};
}

inline bool needs_buffer(const NativeLayout& layout) { return layout.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER; }

inline cl_image_format format_of(const NativeLayout& layout) {
  return {static_cast<cl_channel_order>(layout.channels), static_cast<cl_channel_type>(layout.format)};
}

// `buffer` is null unless the layout needs one. The driver ignores the sizes that a type has no use for.
inline cl_image_desc description_of(const NativeLayout& layout, cl_mem buffer) {
  const auto [width, height, depth] = region_of(layout);
  cl_image_desc description{static_cast<cl_mem_object_type>(layout.kind), width, height, depth,
                            layout.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY ? height : depth};
  description.buffer = buffer;
  return description;
}

}  // namespace warpsweep::opencl
