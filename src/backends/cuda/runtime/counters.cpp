#include "backends/cuda/runtime/counters.h"

#include "backends/cuda/toolkit.h"

#if __has_include(<cupti_range_profiler.h>)

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "backends/cuda/counter_names.h"
#include "backends/cuda/cupti_library.h"
#include "backends/cuda/runtime/driver_api.h"
#include "base/text.h"

// Calls a CUPTI function with the named fields of its parameters, and gives those back with its answers.
#define WARPSWEEP_CUPTI(name, Parameters, ...) \
  call(library_.function<decltype(name)>(#name), #name, Parameters{.structSize = Parameters##_STRUCT_SIZE, __VA_ARGS__})

namespace warpsweep::cuda {
namespace {

class RangeProfiler : public CounterReader {
 public:
  explicit RangeProfiler(std::size_t device_index) {
    check(api().cuCtxGetCurrent(&context_), "cuCtxGetCurrent");
    WARPSWEEP_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
    chip_ =
        WARPSWEEP_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = device_index).pChipName;
    available_.resize(WARPSWEEP_CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
                                      .ctx = context_)
                          .counterAvailabilityImageSize);
    WARPSWEEP_CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params, .ctx = context_,
                    .counterAvailabilityImageSize = available_.size(), .pCounterAvailabilityImage = available_.data());
  }

  std::vector<double> read(const std::vector<std::string>& counters, const std::function<void()>& prepare,
                           const std::function<void()>& run) override {
    if (base_names_.empty()) base_names_ = base_names_of_chip();
    std::vector<std::string> known;
    for (const std::string& counter : counters) {
      if (const auto name = name_on_chip(counter, base_names_)) known.push_back(*name);
    }
    const std::vector<double> readings = read_known(known, prepare, run);
    std::vector<double> all;
    all.reserve(counters.size());
    for (std::size_t next = 0; const std::string& counter : counters)
      all.push_back(name_on_chip(counter, base_names_) ? readings.at(next++) : NAN);
    return all;
  }

 private:
  std::vector<double> read_known(const std::vector<std::string>& counters, const std::function<void()>& prepare,
                                 const std::function<void()>& run) {
    std::vector<const char*> names = c_strings(counters);
    names.pop_back();
    if (!passes_.contains(counters)) passes_.emplace(counters, plan_passes(names));
    const auto& [host, config] = passes_.at(counters);
    if (counters != enabled_counters_) enable(names);
    enabled_counters_ = counters;
    WARPSWEEP_CUPTI(cuptiRangeProfilerCounterDataImageInitialize,
                    CUpti_RangeProfiler_CounterDataImage_Initialize_Params, .pRangeProfilerObject = profiler_,
                    .counterDataSize = data_.size(), .pCounterData = data_.data());
    WARPSWEEP_CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
                    .pRangeProfilerObject = profiler_, .configSize = config.size(), .pConfig = config.data(),
                    .counterDataImageSize = data_.size(), .pCounterDataImage = data_.data(), .range = CUPTI_UserRange,
                    .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1, .numNestingLevels = 1, .minNestingLevel = 1,
                    .passIndex = 0, .targetNestingLevel = 1);
    for (bool is_done = false; !is_done;) {
      WARPSWEEP_CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler_);
      prepare();
      WARPSWEEP_CUPTI(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange_Params,
                      .pRangeProfilerObject = profiler_, .pRangeName = "variant");
      run();
      WARPSWEEP_CUPTI(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params,
                      .pRangeProfilerObject = profiler_);
      is_done =
          WARPSWEEP_CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler_)
              .isAllPassSubmitted != 0;
    }
    WARPSWEEP_CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                    .pRangeProfilerObject = profiler_);
    std::vector<double> readings(names.size());
    WARPSWEEP_CUPTI(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                    .pHostObject = host, .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size(),
                    .rangeIndex = 0, .ppMetricNames = names.data(), .numMetrics = names.size(),
                    .pMetricValues = readings.data());
    return readings;
  }

  template <class Parameters>
  Parameters call(CUptiResult (*function)(Parameters*), const char* name, Parameters parameters) {
    const CUptiResult result = function(&parameters);
    if (result == CUPTI_SUCCESS) return parameters;
    if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) throw RowFailure(Status::skipped, cure_for_cupti_rights);
    const char* meaning = "an error";
    library_.function<decltype(cuptiGetResultString)>("cuptiGetResultString")(result, &meaning);
    throw RowFailure(Status::skipped, fmt::format("{} from {}", meaning, name));
  }

  struct Passes {
    CUpti_Profiler_Host_Object* host = nullptr;
    std::vector<std::uint8_t> config;
  };

  CUpti_Profiler_Host_Object* new_host() {
    return WARPSWEEP_CUPTI(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                           .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip_,
                           .pCounterAvailabilityImage = available_.data())
        .pHostObject;
  }

  std::set<std::string> base_names_of_chip() {
    CUpti_Profiler_Host_Object* const host = new_host();
    std::set<std::string> names;
    for (const CUpti_MetricType type :
         {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
      const auto listed = WARPSWEEP_CUPTI(cuptiProfilerHostGetBaseMetrics, CUpti_Profiler_Host_GetBaseMetrics_Params,
                                          .pHostObject = host, .metricType = type);
      names.insert(listed.ppMetricNames, listed.ppMetricNames + listed.numMetrics);
    }
    return names;
  }

  Passes plan_passes(std::vector<const char*>& names) {
    Passes passes{new_host()};
    auto& [host, config] = passes;
    WARPSWEEP_CUPTI(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host,
                    .ppMetricNames = names.data(), .numMetrics = names.size());
    config.resize(WARPSWEEP_CUPTI(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params,
                                  .pHostObject = host)
                      .configImageSize);
    WARPSWEEP_CUPTI(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host,
                    .configImageSize = config.size(), .pConfigImage = config.data());
    return passes;
  }

  // One profiler serves one set of counters.
  void enable(std::vector<const char*>& names) {
    if (profiler_)
      WARPSWEEP_CUPTI(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler_);
    profiler_ = WARPSWEEP_CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context_)
                    .pRangeProfilerObject;
    data_.resize(WARPSWEEP_CUPTI(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
                                 .pRangeProfilerObject = profiler_, .pMetricNames = names.data(),
                                 .numMetrics = names.size(), .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
                     .counterDataSize);
  }

  // CUPTI's objects last until the worker ends.
  SharedLibrary library_{open_cupti(driver_version(), library_folders())};
  CUcontext context_ = nullptr;
  const char* chip_ = nullptr;
  std::vector<std::uint8_t> available_;
  std::set<std::string> base_names_;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::map<std::vector<std::string>, Passes> passes_;
  std::vector<std::string> enabled_counters_;
  std::vector<std::uint8_t> data_;
};

}  // namespace

std::unique_ptr<CounterReader> open_counters(std::int64_t device_index) {
  return std::make_unique<RangeProfiler>(device_index);
}

}  // namespace warpsweep::cuda

#else

std::unique_ptr<warpsweep::cuda::CounterReader> warpsweep::cuda::open_counters(std::int64_t /*device_index*/) {
  throw RowFailure(Status::skipped, "this build found no CUPTI headers; build with the CUDA Toolkit 12.6 or later");
}

#endif
