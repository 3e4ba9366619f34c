#include "backends/cuda/runtime/kernel_stamps.h"

#include "base/error.h"

#if __has_include(<cupti_activity.h>)

#include <cupti_activity.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "backends/cuda/cupti_library.h"
#include "backends/cuda/runtime/driver_api.h"
#include "backends/cuda/toolkit.h"

namespace warpsweep::cuda {
namespace {

struct Activity {
  SharedLibrary library{open_cupti(driver_version(), library_folders())};
  WARPSWEEP_IMPORT(cuptiActivityRegisterCallbacks);
  WARPSWEEP_IMPORT(cuptiActivityEnable);
  WARPSWEEP_IMPORT(cuptiActivityFlushAll);
  WARPSWEEP_IMPORT(cuptiActivityGetNextRecord);

  std::mutex mutex;  // Records may arrive on a thread of CUPTI's.
  std::map<std::uint32_t, std::pair<std::uint64_t, std::uint64_t>> spans_ns;  // In the order of their calls.
};

Activity& activity() {
  static Activity only;
  return only;
}

void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = 1 << 16;
  *buffer = new std::uint8_t[*bytes];
  *most_records = 0;
}

// Later versions of the records only add fields at their end.
void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                 std::size_t used_bytes) {
  const std::scoped_lock lock(activity().mutex);
  const auto keep = [](const auto* record) {
    activity().spans_ns[record->correlationId] = {record->start, record->end};
  };
  for (CUpti_Activity* record = nullptr;
       activity().cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) keep(reinterpret_cast<CUpti_ActivityKernel9*>(record));
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) keep(reinterpret_cast<CUpti_ActivityMemcpy5*>(record));
  }
  delete[] buffer;
}

void require_start(CUptiResult result) {
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) throw NoDeviceError(cure_for_cupti_rights);
  if (result != CUPTI_SUCCESS)
    throw NoDeviceError("it does not start, as under a profiler or on a card that is newer than it");
}

}  // namespace

void start_kernel_stamps() {
  try {
    require_start(activity().cuptiActivityRegisterCallbacks(lend_buffer, take_buffer));
    require_start(activity().cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    require_start(activity().cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY));
  } catch (const NoDeviceError& error) {
    throw NoDeviceError(fmt::format("--timing kernel needs CUPTI, from the CUDA Toolkit, but {}", error.what()));
  }
}

double span_of_last_us(std::size_t commands) {
  activity().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::scoped_lock lock(activity().mutex);
  const auto spans_ns = std::exchange(activity().spans_ns, {});
  if (commands == 0 || spans_ns.size() < commands) return 0;
  std::uint64_t start_ns = UINT64_MAX;
  std::uint64_t end_ns = 0;
  for (auto span = spans_ns.rbegin(); commands-- > 0; ++span) {
    start_ns = std::min(start_ns, span->second.first);
    end_ns = std::max(end_ns, span->second.second);
  }
  return start_ns == 0 ? 0 : static_cast<double>(end_ns - start_ns) / 1e3;
}

}  // namespace warpsweep::cuda

#else

namespace warpsweep::cuda {

void start_kernel_stamps() { throw NoDeviceError("--timing kernel needs CUPTI, which this build's toolkit lacked"); }
double span_of_last_us(std::size_t /*commands*/) { return 0; }

}  // namespace warpsweep::cuda

#endif
