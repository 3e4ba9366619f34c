#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <set>
#include <vector>

#include "card.h"

namespace {

// A call's id is its place here.
constexpr std::array call_names{"",
                                "cuLaunchKernel",
                                "cuLaunchKernelEx",
                                "cuModuleLoadData",
                                "cuMemAlloc_v2",
                                "cuMemHostAlloc",
                                "cuMemFree_v2",
                                "cuMemAllocManaged",
                                "cuMemcpyHtoD_v2",
                                "cuMemcpyDtoH_v2",
                                "cuMemcpy2D_v2",
                                "cuCtxSynchronize",
                                "cuTexObjectCreate",
                                "cuSurfObjectCreate",
                                "cuArrayDestroy",
                                "cuGraphAddKernelNode_v2",
                                "cuGraphInstantiateWithFlags",
                                "cuGraphLaunch",
                                "cuModuleGetFunction",
                                "cuStreamEndCapture"};
constexpr std::string_view newer_call = "cuStreamBeginRecaptureToGraph";
constexpr CUpti_CallbackId newer_id = CUPTI_DRIVER_TRACE_CBID_SIZE + 39;

// They outlast the program's exit, at which the library asks for the last times.
auto& enabled = *new std::set<CUpti_CallbackId>;
auto& ended = *new std::vector<CUpti_ActivityKernel9>;
CUpti_BuffersCallbackRequestFunc ask_for_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc hand_over = nullptr;

}  // namespace

// NOLINTBEGIN(readability-*): the names and signatures are NVIDIA's
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void* own) {
  if (listener().call) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  listener().call = [=](const char* name, const void* parameters, const CUresult* result) {
    const CUpti_CallbackId id =
        name == newer_call ? newer_id : std::ranges::find(call_names, std::string_view(name)) - call_names.begin();
    const CUpti_CallbackData data{result ? CUPTI_API_EXIT : CUPTI_API_ENTER, name, parameters,
                                  const_cast<CUresult*>(result)};
    if (enabled.contains(id)) callback(own, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  };
  listener().module = [=, count = 0U](std::string_view cubin) mutable {
    CUpti_ModuleResourceData module{++count, cubin.size(), cubin.data()};
    const CUpti_ResourceData data{.resourceDescriptor = &module};
    callback(own, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &data);
  };
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char**) { return CUPTI_SUCCESS; }

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, uint32_t id, const char** name) {
  if (id >= call_names.size() && id != newer_id) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = id == newer_id ? newer_call.data() : call_names.at(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) enabled.insert(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc ask,
                                           CUpti_BuffersCallbackCompleteFunc give) {
  std::tie(ask_for_buffer, hand_over) = std::tie(ask, give);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind) {
  if (std::getenv("FAKE_KEPT_FOR_ROOT")) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  listener().kernel = [](const CUpti_ActivityKernel9& kernel) { ended.push_back(kernel); };
  return CUPTI_SUCCESS;
}

// Each buffer holds one record.
CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t, CUpti_Activity** record) {
  if (*record) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(buffer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t) {
  for (const CUpti_ActivityKernel9& kernel : ended) {
    uint8_t* buffer = nullptr;
    size_t bytes = 0;
    size_t most_records = 0;
    ask_for_buffer(&buffer, &bytes, &most_records);
    std::memcpy(buffer, &kernel, sizeof kernel);
    hand_over(nullptr, 0, buffer, bytes, sizeof kernel);
  }
  ended.clear();
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-*)
