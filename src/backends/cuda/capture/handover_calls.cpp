#include "backends/cuda/capture/handover_calls.h"

#include "backends/cuda/capture/device_memory.h"
#include "backends/cuda/capture/scanner.h"
#include "capture/handovers.h"

namespace warpsweep::cuda {
namespace {

using capture::HostRows;

// A copy that makes the host wait, whether or not it brings data from the device.
struct OpenCopy {
  std::optional<HostRows> rows;
};
thread_local std::optional<OpenCopy> open_copy;

std::set<CUdeviceptr>& pinned_arguments() {
  static auto& only = *new std::set<CUdeviceptr>;
  return only;
}

bool lies_on_device(CUmemorytype stated, CUdeviceptr address) {
  if (stated != CU_MEMORYTYPE_UNIFIED) return stated != CU_MEMORYTYPE_HOST;
  unsigned type = 0;
  return driver().cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) == CUDA_SUCCESS &&
         type == CU_MEMORYTYPE_DEVICE;
}

bool goes_to_host(const auto& copy) {
  return lies_on_device(copy.srcMemoryType, copy.srcDevice) && !lies_on_device(copy.dstMemoryType, copy.dstDevice);
}

const char* destination_of(const auto& copy) {
  return copy.dstMemoryType == CU_MEMORYTYPE_HOST ? static_cast<const char*>(copy.dstHost)
                                                  : std::bit_cast<const char*>(copy.dstDevice);
}

std::optional<HostRows> host_rows_of(const Call& call) {
  const std::string_view stem = call.stem();
  if (stem == "cuMemcpyDtoH" || stem == "cuMemcpy") {
    const auto& [to, from, bytes] = call.as<cuMemcpy_params>();
    if (stem == "cuMemcpyDtoH" ||
        (lies_on_device(CU_MEMORYTYPE_UNIFIED, from) && !lies_on_device(CU_MEMORYTYPE_UNIFIED, to)))
      return HostRows{std::bit_cast<const char*>(to), bytes};
  } else if (stem == "cuMemcpyAtoH") {
    const auto& copy = call.as<cuMemcpyAtoH_v2_params>();
    return HostRows{static_cast<const char*>(copy.dstHost), copy.ByteCount};
  } else if (stem == "cuMemcpy2D" || stem == "cuMemcpy2DUnaligned") {
    const CUDA_MEMCPY2D& copy = *call.as<const CUDA_MEMCPY2D*>();
    const HostRows rows{destination_of(copy), copy.WidthInBytes, copy.Height, 1, copy.dstPitch};
    if (goes_to_host(copy)) return rows.moved_by(copy.dstXInBytes, copy.dstY, 0);
  } else if (stem == "cuMemcpy3D") {
    const CUDA_MEMCPY3D& copy = *call.as<const CUDA_MEMCPY3D*>();
    const HostRows rows{destination_of(copy), copy.WidthInBytes, copy.Height,
                        copy.Depth,           copy.dstPitch,     copy.dstPitch * copy.dstHeight};
    if (goes_to_host(copy)) return rows.moved_by(copy.dstXInBytes, copy.dstY, copy.dstZ);
  } else if (stem.ends_with("Batch") || stem.ends_with("WithAttributes") || stem == "cuMemcpy3DPeer") {
    capture::report_unseen_handover("perhaps with " + std::string(stem));
  }
  return std::nullopt;
}

// Once after each launch, since the host may read them at any time from now on.
void record_shared_memory() {
  static std::uint64_t recorded_launches = 0;
  std::vector<Extent> shared = watcher().allocations.extents_of(MemoryKind::managed);
  for (const Extent pinned : watcher().allocations.extents_of(MemoryKind::pinned)) {
    if (pinned_arguments().contains(pinned.address)) shared.push_back(pinned);
  }
  if (shared.empty() || recorded_launches == capture::launches_so_far()) return;
  recorded_launches = capture::launches_so_far();
  wait_until_idle();
  for (const Extent extent : shared) {
    capture::record_handover(fingerprint_on_device(extent), extent.bytes,
                             [&](std::span<char> bytes) { read_memory(extent.address, bytes); });
  }
}

void record_safely(const auto& record) {
  try {
    record();
  } catch (const std::exception&) {
    capture::report_unseen_handover("while the device is busy or has failed");
  }
}

void end_wait(const Call& /*call*/) {
  if (capture::records_handovers() && capturing_streams == 0) record_safely(record_shared_memory);
}

}  // namespace

void note_pinned_arguments(const ProgramLaunch& launch) {
  for (const CUdeviceptr word : launch.words()) {
    const auto allocation = watcher().allocations.around(word);
    if (allocation && allocation->kind == MemoryKind::pinned) pinned_arguments().insert(allocation->extent.address);
  }
}

void begin_copy(const Call& call) {
  if (capture::orders().task != capture::Task::hand_over) return;
  const auto rows = host_rows_of(call);
  if (rows && capturing_streams > 0) return capture::report_unseen_handover("in a graph");
  const std::string_view name = call.data.functionName;
  const bool waits = name.starts_with("cuMemcpy") && name.find("Async") == std::string_view::npos;
  if (capture::records_handovers() && (rows || (waits && capturing_streams == 0))) open_copy = OpenCopy{rows};
}

void end_copy(CUresult result) {
  const auto copy = std::exchange(open_copy, std::nullopt);
  if (!copy || result != CUDA_SUCCESS) return;
  const std::scoped_lock lock(watcher().mutex);
  record_safely([&] {
    if (copy->rows) {
      wait_until_idle();
      capture::record_handover(*copy->rows);
    }
    record_shared_memory();
  });
}

std::vector<Handler> handover_handlers() {
  if (capture::orders().task != capture::Task::hand_over) return {};
  return {{{"cuCtxSynchronize", "cuStreamSynchronize", "cuEventSynchronize"}, nullptr, end_wait},
          {{"cuGraphAddMemcpyNode"}, [](const Call& call) {
             if (goes_to_host(*call.as<cuGraphAddMemcpyNode_params>().copyParams))
               capture::report_unseen_handover("in a graph");
           }}};
}

}  // namespace warpsweep::cuda
