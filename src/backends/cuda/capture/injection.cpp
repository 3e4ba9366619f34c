// The driver loads this library into a program. Through CUPTI it times every launch, and saves the chosen ones.
#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include "backends/cuda/capture/cupti_api.h"
#include "backends/cuda/capture/graph.h"
#include "backends/cuda/capture/kernel_times.h"

namespace warpsweep::cuda {
namespace {

struct Watcher : ProgramState {
  std::mutex mutex;  // It stays locked while a launch is saved, so that other threads wait.
  std::map<std::pair<CUcontext, CUfunction>, std::shared_ptr<const ProgramKernel>> kernels;
  std::atomic<bool> has_unloaded = false;  // A new kernel may then have the handle of an old one.
  std::map<CUgraphExec, ProgramGraph> graphs;
  int capturing_streams = 0;
};

Watcher& watcher() {
  static Watcher& only = *new Watcher;
  return only;
}

// From the start of a chosen launch's call to its end.
struct Saving {
  std::unique_lock<std::mutex> lock;
  LaunchSaver saver;
  const char* function_name;
};
thread_local Saving* saving = nullptr;
thread_local bool is_own_call = false;

// One call of the program's, before or after the driver has worked on it.
struct Call {
  const CUpti_CallbackData& data;
  std::unique_lock<std::mutex>& lock;

  // The variants of a call that share a handler all begin with the same parameters.
  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(data.functionParams);
  }

  std::shared_ptr<const ProgramKernel> kernel(CUfunction handle) const {
    if (watcher().has_unloaded.exchange(false)) watcher().kernels.clear();
    auto& known = watcher().kernels[{data.context, handle}];
    if (!known) {
      const auto found = std::make_shared<ProgramKernel>(handle, watcher().loaded);
      found->shares_its_symbol = !expect_kernel(found->outline.symbol, *found->record);
      known = found;
    }
    return known;
  }
};

// Waiting for the device would spoil the program's graph.
std::string refusal_while_capturing() {
  return watcher().capturing_streams > 0 ? "a graph was being recorded at the time; try another --launch" : "";
}

// `describe` adds what only a chosen launch needs.
void launch(const Call& call, CUfunction function, const auto& sizes, const auto& describe) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const bool is_per_thread = !sizes.hStream && std::string_view(call.data.functionName).ends_with("_ptsz");
  if (watcher().capturing_streams > 0)
    driver().cuStreamIsCapturing(is_per_thread ? CU_STREAM_PER_THREAD : sizes.hStream, &status);
  if (status != CU_STREAM_CAPTURE_STATUS_NONE) return;  // It only becomes a graph's node.
  ProgramLaunch launch{call.kernel(function),
                       {sizes.gridDimX, sizes.gridDimY, sizes.gridDimZ},
                       {sizes.blockDimX, sizes.blockDimY, sizes.blockDimZ},
                       sizes.sharedMemBytes};
  capture::KernelRecord& record = *launch.kernel->record;
  if (launch.kernel->shares_its_symbol) expect_launch(call.data.correlationId, record);
  const auto [is_first, is_chosen] = record.count_launch(launch.work_group);
  if (is_first) record.record_first(launch.outline());
  if (!is_chosen) return;
  launch.refusal = refusal_while_capturing();
  describe(launch);
  saving = new Saving{std::move(call.lock), LaunchSaver(launch, watcher()), call.data.functionName};
}

void launch_plainly(const Call& call) {
  const auto& given = call.as<cuLaunchKernel_params>();
  launch(call, given.f, given, [&](ProgramLaunch& chosen) { chosen.copy_arguments(given.kernelParams, given.extra); });
}

void launch_cooperatively(const Call& call) {
  const auto& given = call.as<cuLaunchCooperativeKernel_params>();
  launch(call, given.f, given, [&](ProgramLaunch& chosen) {
    chosen.copy_arguments(given.kernelParams, nullptr);
    chosen.note_attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1});
  });
}

void launch_with_attributes(const Call& call) {
  const auto& given = call.as<cuLaunchKernelEx_params>();
  launch(call, given.f, *given.config, [&](ProgramLaunch& chosen) {
    chosen.copy_arguments(given.kernelParams, given.extra);
    for (const CUlaunchAttribute& each : std::span(given.config->attrs, given.config->numAttrs))
      chosen.note_attribute(each.id, each.value);
  });
}

void read_graph(const Call& call, CUgraphExec handle, CUgraph graph) {
  watcher().graphs.erase(handle);
  watcher().graphs.try_emplace(handle, graph, [&](CUfunction function) { return call.kernel(function); });
}

void with_graph(const Call& call, const std::function<void(ProgramGraph&)>& action) {
  const auto graph = watcher().graphs.find(call.as<CUgraphExec>());
  if (graph != watcher().graphs.end()) action(graph->second);
}

void launch_graph(const Call& call) {
  with_graph(call, [](const ProgramGraph& graph) {
    if (graph.prepare_launch(watcher(), refusal_while_capturing())) take_times();
  });
}

void add_allocation(const Call& call) {
  const auto& given = call.as<cuMemAlloc_v2_params>();
  if (given.bytesize > 0) watcher().allocations.add({*given.dptr, given.bytesize}, false);
}

void load_module(const Call& call) {
  const auto& given = call.as<cuModuleLoadData_params>();
  watcher().loaded.end_loading(*given.module);
  watcher().loaded.keep_ptx(*given.module, given.image);
}

void begin_loading(const Call& /*call*/) { LoadedCode::begin_loading(); }

struct Handler {
  std::vector<std::string_view> names;  // Without the endings of versions and of streams per thread.
  void (*before)(const Call&) = nullptr;
  void (*after_success)(const Call&) = nullptr;
};

std::vector<Handler> handlers() {
  return {
      {{"cuLaunchKernel"}, launch_plainly},
      {{"cuLaunchKernelEx"}, launch_with_attributes},
      {{"cuLaunchCooperativeKernel"}, launch_cooperatively},
      {{"cuGraphLaunch"}, launch_graph},
      {{"cuGraphInstantiate", "cuGraphInstantiateWithFlags", "cuGraphInstantiateWithParams"},
       nullptr,
       [](const Call& call) {
         const auto& given = call.as<cuGraphInstantiateWithFlags_params>();
         read_graph(call, *given.phGraphExec, given.hGraph);
       }},
      {{"cuGraphExecUpdate"},
       nullptr,
       [](const Call& call) {
         read_graph(call, call.as<CUgraphExec>(), call.as<cuGraphExecUpdate_v2_params>().hGraph);
       }},
      {{"cuGraphExecKernelNodeSetParams", "cuGraphExecMemcpyNodeSetParams", "cuGraphExecMemsetNodeSetParams",
        "cuGraphExecChildGraphNodeSetParams", "cuGraphExecNodeSetParams", "cuGraphNodeSetEnabled"},
       nullptr,
       [](const Call& call) { with_graph(call, &ProgramGraph::mark_changed); }},
      {{"cuGraphExecDestroy"}, [](const Call& call) { watcher().graphs.erase(call.as<CUgraphExec>()); }},
      {{"cuStreamBeginCapture", "cuStreamBeginCaptureToGraph"},
       nullptr,
       [](const Call&) { ++watcher().capturing_streams; }},
      {{"cuStreamEndCapture"},
       [](const Call&) { watcher().capturing_streams = std::max(watcher().capturing_streams - 1, 0); }},
      {{"cuMemAlloc", "cuMemAllocManaged", "cuMemAllocAsync", "cuMemAllocFromPoolAsync"}, nullptr, add_allocation},
      {{"cuMemAllocPitch"},
       nullptr,
       [](const Call& call) {
         const auto& given = call.as<cuMemAllocPitch_v2_params>();
         watcher().allocations.add({*given.dptr, *given.pPitch * given.Height}, false);
       }},
      {{"cuMemMap"}, nullptr, [](const Call& call) { watcher().allocations.add(call.as<Extent>(), true); }},
      {{"cuMemUnmap"}, [](const Call& call) { watcher().allocations.remove(call.as<Extent>()); }},
      {{"cuMemFree", "cuMemFreeAsync"},
       [](const Call& call) { watcher().allocations.remove({call.as<CUdeviceptr>(), 1}); }},
      {{"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary"}, begin_loading, load_module},
      {{"cuModuleLoad", "cuLibraryGetModule"},
       begin_loading,
       [](const Call& call) { watcher().loaded.end_loading(*call.as<CUmodule*>()); }},
      {{"cuKernelGetFunction"},
       begin_loading,
       [](const Call& call) {
         CUmodule module = nullptr;
         driver().cuFuncGetModule(&module, *call.as<CUfunction*>());
         watcher().loaded.end_loading(module);
       }},
      {{"cuLibraryLoadData"},
       nullptr,
       [](const Call& call) {
         const auto& given = call.as<cuLibraryLoadData_params>();
         watcher().loaded.keep_ptx(*given.library, given.code);
       }},
      {{"cuTexObjectCreate"}, [](const Call&) { watcher().has_textures = true; }},
      {{"cuSurfObjectCreate"}, [](const Call&) { watcher().has_surfaces = true; }},
      {{"cuDevicePrimaryCtxReset", "cuDevicePrimaryCtxRelease", "cuCtxDestroy"}, [](const Call&) { take_times(); }}};
}

using HandlerTable = std::array<Handler, CUPTI_DRIVER_TRACE_CBID_SIZE>;

void follow_call(const Handler& handler, const CUpti_CallbackData& data) {
  const bool is_before = data.callbackSite == CUPTI_API_ENTER;
  const CUresult result = is_before ? CUDA_SUCCESS : *static_cast<const CUresult*>(data.functionReturnValue);
  if (saving) {
    if (is_before || std::strcmp(data.functionName, saving->function_name) != 0) return;  // A call inside the launch.
    const std::unique_ptr<Saving> saved(std::exchange(saving, nullptr));
    saved->saver.finish(result);
    return take_times();  // So that the kernel has a time even if the program crashes.
  }
  const auto action = is_before ? handler.before : handler.after_success;
  if (!action || result != CUDA_SUCCESS) return;
  std::unique_lock lock(watcher().mutex);
  action({data, lock});
}

void follow_module(CUpti_CallbackId event, const CUpti_ResourceData& data) {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
  if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return watcher().loaded.add(module.moduleId, {module.pCubin, module.cubinSize});
  watcher().loaded.remove(module.moduleId);
  watcher().has_unloaded = true;
}

void follow(void* table, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  const bool was_own_call = std::exchange(is_own_call, true);
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      follow_module(id, *static_cast<const CUpti_ResourceData*>(data));
    } else if (!was_own_call) {
      follow_call(static_cast<const HandlerTable*>(table)->at(id), *static_cast<const CUpti_CallbackData*>(data));
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the driver refuses such a call itself
  }
  is_own_call = was_own_call;
}

void subscribe() {
  driver();
  auto* const table = new HandlerTable;
  CUpti_SubscriberHandle subscriber = nullptr;
  require(cupti().cuptiSubscribe(&subscriber, follow, table));
  const std::vector<Handler> all = handlers();
  for (CUpti_CallbackId id = 1; id < table->size(); ++id) {
    const char* name = "";
    cupti().cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    const std::string_view stem(name ? name : "", name ? std::strcspn(name, "_") : 0);
    const auto found =
        std::ranges::find_if(all, [&](const Handler& each) { return std::ranges::count(each.names, stem) > 0; });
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
