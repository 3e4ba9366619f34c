#include "backends/cuda/runtime/texture_objects.h"

#include <fmt/format.h>

#include <cstring>

#include "backends/cuda/runtime/driver_api.h"
#include "plan/status.h"

namespace warpsweep::cuda {
namespace {

// Apart, since only captures need these.
struct CaptureApi {
  const SharedLibrary& library = api().library;
  WARPSWEEP_IMPORT(cuCtxSynchronize);
  WARPSWEEP_IMPORT(cuMipmappedArrayCreate);
  WARPSWEEP_IMPORT(cuMipmappedArrayGetLevel);
  WARPSWEEP_IMPORT(cuMipmappedArrayDestroy);
};

template <class Description>
Description from_words(const std::vector<std::uint32_t>& words) {
  Description description{};
  std::memcpy(&description, words.data(), std::min(sizeof description, words.size() * sizeof(std::uint32_t)));
  return description;
}

}  // namespace

NativeArray::NativeArray(const Buffer& buffer, const NativeLayout& layout, CUstream stream)
    : levels_(levels_of(layout)), is_mipmap_(layout.levels > 0), stream_(stream) {
  if (std::cmp_not_equal(levels_.back().end(), buffer.bytes())) {
    throw RowFailure(Status::compile_error, fmt::format("'{}' has {} bytes, but its 'native' layout has {}",
                                                        buffer.name, buffer.bytes(), levels_.back().end()));
  }
  CUDA_ARRAY3D_DESCRIPTOR shape{.Format = static_cast<CUarray_format>(layout.format)};
  std::tie(shape.Width, shape.Height, shape.Depth) = std::tuple_cat(layout.extent);
  shape.NumChannels = layout.channels;
  shape.Flags = layout.kind;
  if (is_mipmap_) {
    CUmipmappedArray mipmap = nullptr;
    check(CaptureApi().cuMipmappedArrayCreate(&mipmap, &shape, layout.levels), "cuMipmappedArrayCreate");
    handle_.reset(mipmap, CaptureApi().cuMipmappedArrayDestroy);
  } else {
    CUarray array = nullptr;
    check(api().cuArray3DCreate(&array, &shape), "cuArray3DCreate");
    handle_.reset(array, api().cuArrayDestroy);
  }
}

void NativeArray::copy(CUdeviceptr texels, bool is_inward) const {
  for (unsigned level = 0; level < levels_.size(); ++level) {
    auto* array = static_cast<CUarray>(handle_.get());
    if (is_mipmap_) {
      check(CaptureApi().cuMipmappedArrayGetLevel(&array, static_cast<CUmipmappedArray>(handle_.get()), level),
            "cuMipmappedArrayGetLevel");
    }
    const CUDA_MEMCPY3D call = levels_[level].copy(array, texels, is_inward);
    check(api().cuMemcpy3DAsync(&call, stream_), "cuMemcpy3DAsync");
  }
}

void NativeArray::copy_from(Memory& texels, std::int64_t offset_bytes) {
  waiting_texels_ = texels.address() + offset_bytes;
  if (is_copying_) start_copying();
}

void NativeArray::copy_to(Memory& texels, std::int64_t offset_bytes) {
  if (is_copying_) copy(texels.address() + offset_bytes, false);
}

void NativeArray::start_copying() {
  is_copying_ = true;
  if (const auto texels = std::exchange(waiting_texels_, std::nullopt)) copy(*texels, true);
}

void FixedTextureObjects::set(const std::vector<BoundTextureObject>& wanted) {
  std::vector<Description> descriptions;
  descriptions.reserve(wanted.size());
  for (const auto& [object, array] : wanted)
    descriptions.emplace_back(object, array ? dynamic_cast<NativeArray&>(*array).handle() : nullptr);
  if (descriptions == descriptions_) return;
  check(CaptureApi().cuCtxSynchronize(), "cuCtxSynchronize");
  objects_.clear();
  descriptions_.clear();
  for (std::size_t i = 0; i < wanted.size(); ++i)
    make(descriptions[i], wanted[i].array != nullptr && dynamic_cast<NativeArray&>(*wanted[i].array).is_mipmap());
  descriptions_ = std::move(descriptions);
  for (const auto& [object, array] : wanted) {
    if (array) dynamic_cast<NativeArray&>(*array).start_copying();
  }
}

// A new context gives out rising handles, so the object is made again until it gets its own. A used one may skip it.
void FixedTextureObjects::make(const Description& description, bool is_mipmap) {
  const auto& [object, array] = description;
  auto resource = from_words<CUDA_RESOURCE_DESC>(object.resource);
  if (array) {
    resource.resType = is_mipmap ? CU_RESOURCE_TYPE_MIPMAPPED_ARRAY : CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = static_cast<CUarray>(array.get());  // A mipmap's handle has the same place.
  } else if (resource.resType != CU_RESOURCE_TYPE_LINEAR && resource.resType != CU_RESOURCE_TYPE_PITCH2D) {
    throw RowFailure(Status::compile_error, fmt::format("the texture object {} needs an 'array'", object.handle));
  }
  const auto reading = from_words<CUDA_TEXTURE_DESC>(object.reading);
  const auto view = from_words<CUDA_RESOURCE_VIEW_DESC>(object.view);
  const auto destroy = object.is_surface ? api().cuSurfObjectDestroy : api().cuTexObjectDestroy;
  CUtexObject handle = 0;
  while (std::cmp_less(handle, object.handle)) {
    object.is_surface
        ? check(api().cuSurfObjectCreate(&handle, &resource), "cuSurfObjectCreate")
        : check(api().cuTexObjectCreate(&handle, &resource, &reading, object.view.empty() ? nullptr : &view),
                "cuTexObjectCreate");
    objects_.emplace_back(nullptr, [=](void* /*nothing*/) { destroy(handle); });
  }
  if (std::cmp_not_equal(handle, object.handle))
    throw PassingFault(fmt::format("the handle of a texture object is taken ({})", object.handle));
}

}  // namespace warpsweep::cuda
