// The driver loads this library into a program. Through CUPTI it times every launch, and follows the orders.
#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/cuda/capture/bounded_kernels.h"
#include "backends/cuda/capture/calls.h"
#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/handover_calls.h"
#include "backends/cuda/capture/rewriting.h"
#include "capture/effort.h"

namespace warpsweep::cuda {
namespace {

thread_local const char* open_call = nullptr;  // The name of a call that is in flight. The driver's own come within it.

void load_module(const Call& call) {
  const auto& given = call.as<cuModuleLoadData_params>();
  watcher().loaded.end_loading(*given.module);
  watcher().loaded.keep_ptx(*given.module, given.image);
}

void begin_loading(const Call& /*call*/) { LoadedCode::begin_loading(); }

std::vector<Handler> code_handlers() {
  return {
      {{"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary"}, begin_loading, load_module},
      {{"cuModuleLoad", "cuLibraryGetModule"},
       begin_loading,
       [](const Call& call) { watcher().loaded.end_loading(*call.as<CUmodule*>()); }},
      {{"cuModuleGetFunction"},
       nullptr,
       [](const Call& call) {
         const auto& given = call.as<cuModuleGetFunction_params>();
         watcher().loaded.note_origin(*given.hfunc, {given.name});
       }},
      {{"cuLibraryGetKernel"},
       nullptr,
       [](const Call& call) {
         const auto& given = call.as<cuLibraryGetKernel_params>();
         watcher().loaded.note_origin(*given.pKernel, {given.name, given.library});
       }},
      {{"cuKernelGetFunction"},
       begin_loading,
       [](const Call& call) {
         CUmodule module = nullptr;
         driver().cuFuncGetModule(&module, *call.as<CUfunction*>());
         watcher().loaded.end_loading(module);
         const auto& given = call.as<cuKernelGetFunction_params>();
         watcher().loaded.note_origin(*given.pFunc, watcher().loaded.origin_of(given.kernel));
       }},
      {{"cuLibraryLoadData"},
       nullptr,
       [](const Call& call) {
         const auto& given = call.as<cuLibraryLoadData_params>();
         watcher().loaded.keep_ptx(*given.library, given.code);
       }},
      {{"cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxRelease", "cuCtxDestroy"}, [](const Call&) { take_times(); }}};
}

using HandlerTable = std::vector<Handler>;  // By CUPTI's ids.

// The name by which a call's handler is found. A CUPTI that is newer than our headers has more calls.
std::vector<std::string_view> stems_of_calls() {
  constexpr std::size_t widest_gap = 64;  // Some ids have no call.
  std::vector<std::string_view> stems(1);
  for (std::size_t last_known = CUPTI_DRIVER_TRACE_CBID_SIZE; stems.size() < last_known + widest_gap;) {
    const char* name = nullptr;
    const auto id = static_cast<CUpti_CallbackId>(stems.size());
    if (cupti().cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || !name) name = "";
    std::string_view& stem = stems.emplace_back(name, std::strcspn(name, "_"));
    if (stem.starts_with("cu")) last_known = std::max<std::size_t>(last_known, id);
    for (const std::string_view family : {"cuMemcpy", "cuMemset", "cuStreamBegin", "cuStreamEndCapture"}) {
      if (stem.starts_with(family)) stem = family;
    }
  }
  return stems;
}

void follow_call(const Handler& handler, const CUpti_CallbackData& data) {
  const bool is_before = data.callbackSite == CUPTI_API_ENTER;
  const CUresult result = is_before ? CUDA_SUCCESS : *static_cast<const CUresult*>(data.functionReturnValue);
  if (open_call) {
    if (is_before || std::strcmp(data.functionName, open_call) != 0) return;
    open_call = nullptr;
    --calls_in_flight;
    end_copy(result);
    return end_launch(result);
  }
  const auto after = result == CUDA_SUCCESS ? handler.after_success : handler.after_failure;
  const auto action = is_before ? handler.before : after;
  if (!action) return;
  std::unique_lock lock(watcher().mutex);
  action({data, lock});
  if (!handler.gives_work) return;
  open_call = data.functionName;
  ++calls_in_flight;
}

void follow_module(CUpti_CallbackId event, const CUpti_ResourceData& data) {
  if (is_loading_bounded_kernel) return;
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
  if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return watcher().loaded.add(module.moduleId, {module.pCubin, module.cubinSize});
  watcher().loaded.remove(module.moduleId);
  watcher().has_unloaded = true;
}

void follow(void* table, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  const OwnCalls own_calls;
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      follow_module(id, *static_cast<const CUpti_ResourceData*>(data));
    } else if (const auto& call = *static_cast<const CUpti_CallbackData*>(data); proving_with) {
      if (call.callbackSite == CUPTI_API_ENTER && std::string_view(call.functionName).starts_with("cuLaunchKernel"))
        rewrite(call, *proving_with);
    } else if (!own_calls.is_nested) {
      follow_call(static_cast<const HandlerTable*>(table)->at(id), call);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the driver refuses such a call itself
  }
}

void subscribe() {
  driver();
  capture::Effort::running_s();
  const std::vector<std::string_view> stems = stems_of_calls();
  auto* const table = new HandlerTable(stems.size());
  CUpti_SubscriberHandle subscriber = nullptr;
  require(cupti().cuptiSubscribe(&subscriber, follow, table));
  std::vector<Handler> all;
  for (const auto handlers : {launch_handlers, graph_handlers, memory_handlers, handover_handlers, code_handlers})
    std::ranges::copy(handlers(), std::back_inserter(all));
  for (CUpti_CallbackId id = 1; id < table->size(); ++id) {
    const auto found =
        std::ranges::find_if(all, [&](const Handler& each) { return std::ranges::count(each.names, stems[id]) > 0; });
    if (found == all.end()) continue;
    table->at(id) = *found;
    require(cupti().cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id));
  }
  for (const auto event : {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING})
    require(cupti().cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, event));
  start_timing();
}

}  // namespace
}  // namespace warpsweep::cuda

// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage): the driver calls it by this name
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  try {
    warpsweep::cuda::subscribe();
  } catch (const std::exception& error) {
    warpsweep::capture::report_problem(std::string("CUDA's launches cannot be seen: ") + error.what());
  }
  return 1;
}
