#include "backends/cuda/capture/calls.h"
#include "backends/cuda/capture/handover_calls.h"
#include "capture/words.h"

namespace warpsweep::cuda {
namespace {

// Every copy and fill waits here while a launch is held, or a trial would undo it.
void note_copy_or_fill(const Call& call) {
  begin_copy(call);
  const std::string_view stem = call.stem();
  if (capture::is_any_of(stem, {"cuMemcpy", "cuMemcpyHtoD", "cuMemcpyDtoD"})) {
    watcher().allocations.note_written({call.as<cuMemcpy_params>().dst, call.as<cuMemcpy_params>().ByteCount});
  } else if (capture::is_any_of(stem, {"cuMemsetD8", "cuMemsetD32"})) {
    const auto& fill = call.as<cuMemsetD32_v2_params>();
    watcher().allocations.note_written({fill.dstDevice, fill.N * (stem.ends_with('8') ? 1 : 4)});
  }
}

void add_texture(const Call& call) {
  const auto& given = call.as<cuTexObjectCreate_params>();
  watcher().textures.add(*given.pTexObject, *given.pResDesc, given.pTexDesc, given.pResViewDesc);
}

void add_surface(const Call& call) {
  const auto& given = call.as<cuSurfObjectCreate_params>();
  watcher().textures.add(*given.pSurfObject, *given.pResDesc, nullptr, nullptr);
}

void add_level(const Call& call) {
  const auto& given = call.as<cuMipmappedArrayGetLevel_params>();
  watcher().textures.note_level(*given.pLevelArray, given.hMipmappedArray);
}

template <MemoryKind Kind>
void add_allocation(const Call& call) {
  const auto& given = call.as<cuMemAlloc_v2_params>();
  if (given.bytesize > 0) watcher().allocations.add({*given.dptr, given.bytesize}, Kind);
}

}  // namespace

std::vector<Handler> memory_handlers() {
  return {
      {{"cuMemcpy", "cuMemset"}, note_copy_or_fill, nullptr, true},
      {{"cuMemAlloc", "cuMemAllocAsync", "cuMemAllocFromPoolAsync"}, nullptr, add_allocation<MemoryKind::plain>},
      {{"cuMemAllocManaged"}, nullptr, add_allocation<MemoryKind::managed>},
      {{"cuMemAllocHost", "cuMemHostAlloc"}, nullptr, add_allocation<MemoryKind::pinned>},
      {{"cuMemHostRegister"},
       nullptr,
       [](const Call& call) { watcher().allocations.add(call.as<Extent>(), MemoryKind::pinned); }},
      {{"cuMemAllocPitch"},
       nullptr,
       [](const Call& call) {
         const auto& given = call.as<cuMemAllocPitch_v2_params>();
         watcher().allocations.add({*given.dptr, *given.pPitch * given.Height}, MemoryKind::plain);
       }},
      {{"cuMemMap"},
       nullptr,
       [](const Call& call) { watcher().allocations.add(call.as<Extent>(), MemoryKind::mapped); }},
      {{"cuMemUnmap"}, [](const Call& call) { watcher().allocations.remove(call.as<Extent>()); }},
      {{"cuMemFree", "cuMemFreeAsync", "cuMemFreeHost", "cuMemHostUnregister"},
       [](const Call& call) { watcher().allocations.remove({call.as<CUdeviceptr>(), 1}); }},
      {{"cuTexObjectCreate"}, nullptr, add_texture},
      {{"cuSurfObjectCreate"}, nullptr, add_surface},
      {{"cuTexObjectDestroy", "cuSurfObjectDestroy"},
       [](const Call& call) { watcher().textures.remove(call.as<CUtexObject>()); }},
      {{"cuMipmappedArrayGetLevel"}, nullptr, add_level},
      {{"cuArrayDestroy", "cuMipmappedArrayDestroy"},
       [](const Call& call) { watcher().textures.remove_array(call.as<void*>()); }},
  };
}

}  // namespace warpsweep::cuda
