#include "backends/cuda/capture/program_textures.h"

#include <set>

#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/scanner.h"
#include "capture/orders.h"

namespace warpsweep::cuda {
namespace {

std::vector<std::uint32_t> words_of(const auto* description) {
  if (!description) return {};
  std::vector<std::uint32_t> words(sizeof *description / sizeof(std::uint32_t));
  std::memcpy(words.data(), description, sizeof *description);
  while (!words.empty() && words.back() == 0) words.pop_back();
  return words;
}

// The other kinds' fields may hold anything.
CUDA_RESOURCE_DESC plain_memory_of(const CUDA_RESOURCE_DESC& given) {
  CUDA_RESOURCE_DESC clean{};
  std::memset(&clean, 0, sizeof clean);
  clean.resType = given.resType;
  if (given.resType == CU_RESOURCE_TYPE_LINEAR) clean.res.linear = given.res.linear;
  if (given.resType == CU_RESOURCE_TYPE_PITCH2D) clean.res.pitch2D = given.res.pitch2D;
  return clean;
}

// Null past the last one.
CUarray level_of(const CUDA_RESOURCE_DESC& resource, unsigned level) {
  if (resource.resType == CU_RESOURCE_TYPE_ARRAY) return level == 0 ? resource.res.array.hArray : nullptr;
  CUarray array = nullptr;
  return driver().cuMipmappedArrayGetLevel(&array, resource.res.mipmap.hMipmappedArray, level) == CUDA_SUCCESS
             ? array
             : nullptr;
}

NativeLayout layout_of(const CUDA_RESOURCE_DESC& resource) {
  CUDA_ARRAY3D_DESCRIPTOR shape{.Format = CU_AD_FORMAT_FLOAT};
  require(driver().cuArray3DGetDescriptor(&shape, level_of(resource, 0)));
  NativeLayout layout{shape.Flags, shape.Format, shape.NumChannels};
  std::ranges::copy(std::array{shape.Width, shape.Height, shape.Depth}, layout.extent.begin());
  while (resource.resType != CU_RESOURCE_TYPE_ARRAY && level_of(resource, layout.levels)) ++layout.levels;
  return layout;
}

std::size_t bytes_of(const NativeLayout& layout) {
  if (element_bytes(layout) == 0) throw capture::Refusal("it can reach a texture in a packed format, as of video");
  return levels_of(layout).back().end();
}

std::size_t bytes_behind(const ProgramTextures::Object& object) {
  const auto& [linear, pitched] = std::tie(object.resource.res.linear, object.resource.res.pitch2D);
  if (!object.array())
    return object.resource.resType == CU_RESOURCE_TYPE_LINEAR ? linear.sizeInBytes
                                                              : pitched.pitchInBytes * pitched.height;
  const NativeLayout layout = layout_of(object.resource);
  return element_bytes(layout) == 0 ? SIZE_MAX : bytes_of(layout);
}

}  // namespace

HeldArray::HeldArray(const CUDA_RESOURCE_DESC& resource)
    : resource_(resource), layout_(layout_of(resource)), before_(bytes_of(layout_), MemoryKind::plain) {
  copy(before_, false);
}

std::string HeldArray::channel_type() const {
  if (layout_.format == CU_AD_FORMAT_FLOAT) return "float";
  if (layout_.format == CU_AD_FORMAT_HALF) return "half";
  const std::size_t bytes = is_compressed(layout_) ? 1 : element_bytes(layout_) / layout_.channels;
  return std::array{"uchar", "ushort", "uint"}.at(bytes / 2);
}

Extent HeldArray::texels(capture::Moment moment) {
  if (moment == capture::Moment::before) return before_.extent();
  if (!now_) now_.emplace(before_.extent().bytes, MemoryKind::plain);
  copy(*now_, false);
  return now_->extent();
}

void HeldArray::copy(const OwnMemory& texels, bool is_inward) const {
  for (unsigned number = 0; const ArrayLevel& level : levels_of(layout_)) {
    const CUDA_MEMCPY3D call = level.copy(level_of(resource_, number++), texels.extent().address, is_inward);
    require(driver().cuMemcpy3D(&call));
  }
  require(driver().cuCtxSynchronize());
}

void* ProgramTextures::Object::array() const {
  if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) return resource.res.mipmap.hMipmappedArray;
  return resource.resType == CU_RESOURCE_TYPE_ARRAY ? resource.res.array.hArray : nullptr;
}

void ProgramTextures::add(CUtexObject handle, const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC* reading,
                          const CUDA_RESOURCE_VIEW_DESC* view) {
  Object& object = objects_[{context_id(), handle}] = {{.handle = static_cast<std::int64_t>(handle),
                                                        .is_surface = reading == nullptr,
                                                        .reading = words_of(reading),
                                                        .view = words_of(view)},
                                                       resource};
  const CUDA_RESOURCE_DESC plain = plain_memory_of(resource);
  if (!object.array()) object.recorded.resource = words_of(&plain);
}

void ProgramTextures::remove(CUtexObject handle) { objects_.erase({context_id(), handle}); }

void ProgramTextures::remove_array(void* array) {
  std::erase_if(objects_, [&](const auto& entry) {
    const auto mipmap = mipmaps_.find(entry.second.array());
    return entry.second.array() == array || (mipmap != mipmaps_.end() && mipmap->second == array);
  });
  std::erase_if(mipmaps_, [&](const auto& level) { return level.second == array; });
}

std::vector<ProgramTextures::Object> ProgramTextures::within_reach_of(const ProgramLaunch& launch) const {
  const ProgramKernel& kernel = *launch.kernel;
  if (objects_.empty() || !kernel.code || !Cubin(kernel.code->cubin).uses_textures(kernel.outline.symbol)) return {};
  const auto words = launch.words();
  std::size_t room = capture::orders().rule.max_bytes / 8;
  std::vector<Object> reached;
  for (const unsigned long long context = context_id(); const auto& [key, object] : objects_) {
    if (key.first != context) continue;
    const std::size_t bytes = words.contains(key.second) ? 0 : bytes_behind(object);
    // A trial must be undone, so it needs every surface.
    if (bytes > room && !object.recorded.is_surface) continue;
    room -= std::min(bytes, room);
    reached.push_back(object);
  }
  return reached;
}

}  // namespace warpsweep::cuda
