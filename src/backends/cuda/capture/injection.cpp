// The driver loads this library into a program. Through CUPTI it times every launch, and follows the orders.
#include <algorithm>
#include <atomic>
#include <bit>
#include <span>
#include <utility>

#include "backends/cuda/capture/cupti_api.h"
#include "backends/cuda/capture/graph.h"
#include "backends/cuda/capture/idle_device.h"
#include "backends/cuda/capture/rewriting.h"

namespace warpsweep::cuda {
namespace {

struct Watcher : ProgramState {
  std::mutex mutex;  // It stays locked while a launch is held, so that other threads wait.
  std::map<std::pair<CUcontext, CUfunction>, std::shared_ptr<const ProgramKernel>> kernels;
  std::atomic<bool> has_unloaded = false;  // A new kernel may then have the handle of an old one.
  std::map<CUgraphExec, ProgramGraph> graphs;
};

Watcher& watcher() {
  static Watcher& only = *new Watcher;
  return only;
}

// From the start of a launch's call to its end.
struct OpenLaunch {
  capture::Visit visit;
  TimeQueue* times;
  capture::Geometry as_run;
  std::unique_lock<std::mutex> lock;  // Only while it is saved.
};
thread_local OpenLaunch* open_launch = nullptr;
thread_local const char* open_call = nullptr;  // The name of a call that is in flight. The driver's own come within it.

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
    if (!known) known = std::make_shared<ProgramKernel>(handle, watcher().loaded);
    return known;
  }
};

std::optional<std::string> refusal_while_capturing() {
  if (capturing_streams == 0) return std::nullopt;
  return "a graph was being recorded at the time; try another --launch";
}

void hold_for(capture::Visit& visit, const ProgramLaunch& launch) {
  if (const auto refusal = refusal_while_capturing()) return visit.refuse(capture::PassingRefusal(*refusal));
  const capture::Effort effort;
  visit.before([&] {
    if (visit.purpose() == capture::Purpose::trial) require_undoable(launch, watcher());
    {
      const capture::Effort::Excused programs_own_work;
      wait_until_idle();
    }
    return hold(launch, watcher());
  });
}

// `describe` adds the attributes, and the arguments if the launch is held.
void launch(const Call& call, CUfunction function, const auto& sizes, const auto& describe) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const bool is_per_thread = !sizes.hStream && std::string_view(call.data.functionName).ends_with("_ptsz");
  if (capturing_streams > 0)
    driver().cuStreamIsCapturing(is_per_thread ? CU_STREAM_PER_THREAD : sizes.hStream, &status);
  if (status != CU_STREAM_CAPTURE_STATUS_NONE) return;  // It only becomes a graph's node.
  ProgramLaunch launch{call.kernel(function), geometry_in(sizes)};
  capture::Visit visit(*launch.kernel->record, launch.geometry);
  if (visit.ticket().in_kernel == 1) visit.record().describe(launch.outline());
  describe(launch, visit.purpose().has_value());
  if (visit.purpose()) hold_for(visit, launch);
  capture::Geometry as_run = launch.geometry;
  if (const auto& change = visit.change(); change && launch.is_plain() && rewriting_works()) {
    rewrite(call.data, as_run = *change);
    visit.note_change();
  }
  launch.kernel->times->expect(as_run, visit.ticket());
  open_launch = new OpenLaunch{std::move(visit), launch.kernel->times, as_run};
  if (open_launch->visit.is_saving()) open_launch->lock = std::move(call.lock);
}

void close_launch(OpenLaunch& launch, CUresult result) {
  if (result != CUDA_SUCCESS) {
    launch.times->forget_last(launch.as_run);
    return launch.visit.record().uncount(launch.visit.ticket());
  }
  if (!launch.visit.is_saving()) return;
  const capture::Effort effort;
  launch.visit.after([&] {
    wait_until_idle();
    return launch.visit.ticket().tally->latest_ns;
  });
}

void launch_plainly(const Call& call) {
  const auto& given = call.as<cuLaunchKernel_params>();
  launch(call, given.f, given, [&](ProgramLaunch& made, bool is_held) {
    if (is_held) made.copy_arguments(given.kernelParams, given.extra);
  });
}

void launch_cooperatively(const Call& call) {
  const auto& given = call.as<cuLaunchCooperativeKernel_params>();
  launch(call, given.f, given, [&](ProgramLaunch& made, bool is_held) {
    if (is_held) made.copy_arguments(given.kernelParams, nullptr);
    made.note_attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1});
  });
}

void launch_with_attributes(const Call& call) {
  const auto& given = call.as<cuLaunchKernelEx_params>();
  launch(call, given.f, *given.config, [&](ProgramLaunch& made, bool is_held) {
    if (is_held) made.copy_arguments(given.kernelParams, given.extra);
    for (const CUlaunchAttribute& each : std::span(given.config->attrs, given.config->numAttrs))
      made.note_attribute(each.id, each.value);
  });
}

KernelFinder finder_for(const Call& call) {
  return [&](CUfunction function) { return call.kernel(function); };
}

void add_graph(const Call& call) {
  const auto& given = call.as<cuGraphInstantiateWithFlags_params>();
  watcher().graphs.erase(*given.phGraphExec);
  watcher().graphs.try_emplace(*given.phGraphExec, *given.phGraphExec, given.hGraph, finder_for(call));
}

void with_graph(const Call& call, const std::function<void(ProgramGraph&)>& action) {
  const auto graph = watcher().graphs.find(call.as<CUgraphExec>());
  if (graph != watcher().graphs.end()) action(graph->second);
}

void launch_graph(const Call& call) {
  with_graph(call, [](const ProgramGraph& graph) { graph.prepare_launch(watcher(), refusal_while_capturing()); });
}

void update_graph(const Call& call) {
  with_graph(call, [&](ProgramGraph& graph) {
    graph.update(call.as<cuGraphExecUpdate_v2_params>().hGraph, finder_for(call));
  });
}

void update_kernel_node(const Call& call) {
  const auto& given = call.as<cuGraphExecKernelNodeSetParams_v2_params>();
  const bool is_current = std::string_view(call.data.functionName).ends_with("_v2");
  CUDA_KERNEL_NODE_PARAMS node{};
  std::memcpy(&node, given.nodeParams, is_current ? sizeof node : sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
  with_graph(call, [&](ProgramGraph& graph) { graph.update_kernel(given.hNode, node, finder_for(call)); });
}

void update_any_node(const Call& call) {
  const auto& given = call.as<cuGraphExecNodeSetParams_params>();
  if (given.nodeParams->type != CU_GRAPH_NODE_TYPE_KERNEL) return with_graph(call, &ProgramGraph::mark_changed);
  const auto node = std::bit_cast<CUDA_KERNEL_NODE_PARAMS>(given.nodeParams->kernel);
  with_graph(call, [&](ProgramGraph& graph) { graph.update_kernel(given.hNode, node, finder_for(call)); });
}

template <MemoryKind Kind>
void add_allocation(const Call& call) {
  const auto& given = call.as<cuMemAlloc_v2_params>();
  if (given.bytesize > 0) watcher().allocations.add({*given.dptr, given.bytesize}, Kind);
}

void load_module(const Call& call) {
  const auto& given = call.as<cuModuleLoadData_params>();
  watcher().loaded.end_loading(*given.module);
  watcher().loaded.keep_ptx(*given.module, given.image);
}

void end_capture(const Call& /*call*/) { capturing_streams = std::max(capturing_streams - 1, 0); }

void begin_loading(const Call& /*call*/) { LoadedCode::begin_loading(); }

struct Handler {
  std::vector<std::string_view> names;  // Without the endings of versions and of streams per thread.
  void (*before)(const Call&) = nullptr;
  void (*after_success)(const Call&) = nullptr;
  bool gives_work = false;  // To the device.
  void (*after_failure)(const Call&) = nullptr;
};

std::vector<Handler> handlers() {
  return {
      {{"cuLaunchKernel"}, launch_plainly, nullptr, true},
      {{"cuLaunchKernelEx"}, launch_with_attributes, nullptr, true},
      {{"cuLaunchCooperativeKernel"}, launch_cooperatively, nullptr, true},
      {{"cuGraphLaunch"}, launch_graph, nullptr, true},
      // They wait while a launch is held, or a trial would undo them.
      {{"cuMemcpy", "cuMemset"}, [](const Call&) {}, nullptr, true},
      {{"cuGraphInstantiate", "cuGraphInstantiateWithFlags", "cuGraphInstantiateWithParams"}, nullptr, add_graph},
      {{"cuGraphExecUpdate"}, nullptr, update_graph},
      {{"cuGraphExecKernelNodeSetParams"}, nullptr, update_kernel_node},
      {{"cuGraphExecNodeSetParams"}, nullptr, update_any_node},
      {{"cuGraphExecMemcpyNodeSetParams", "cuGraphExecMemsetNodeSetParams", "cuGraphExecChildGraphNodeSetParams",
        "cuGraphNodeSetEnabled"},
       nullptr,
       [](const Call& call) { with_graph(call, &ProgramGraph::mark_changed); }},
      {{"cuGraphExecDestroy"}, [](const Call& call) { watcher().graphs.erase(call.as<CUgraphExec>()); }},
      {.names = {"cuStreamBeginCapture", "cuStreamBeginCaptureToGraph"},
       .before = [](const Call&) { ++capturing_streams; },
       .after_failure = end_capture},
      {.names = {"cuStreamEndCapture"}, .after_success = end_capture, .after_failure = end_capture},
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
  if (open_call) {
    if (is_before || std::strcmp(data.functionName, open_call) != 0) return;
    open_call = nullptr;
    --calls_in_flight;
    const std::unique_ptr<OpenLaunch> launch(std::exchange(open_launch, nullptr));
    if (launch) close_launch(*launch, result);
    return;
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
    } else if (const auto& call = *static_cast<const CUpti_CallbackData*>(data); proving_with) {
      if (call.callbackSite == CUPTI_API_ENTER && std::string_view(call.functionName).starts_with("cuLaunchKernel"))
        rewrite(call, *proving_with);
    } else if (!was_own_call) {
      follow_call(static_cast<const HandlerTable*>(table)->at(id), call);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the driver refuses such a call itself
  }
  is_own_call = was_own_call;
}

void subscribe() {
  driver();
  capture::Effort::running_s();
  auto* const table = new HandlerTable;
  CUpti_SubscriberHandle subscriber = nullptr;
  require(cupti().cuptiSubscribe(&subscriber, follow, table));
  const std::vector<Handler> all = handlers();
  for (CUpti_CallbackId id = 1; id < table->size(); ++id) {
    const char* name = "";
    cupti().cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    std::string_view stem(name ? name : "", name ? std::strcspn(name, "_") : 0);
    if (stem.starts_with("cuMemcpy") || stem.starts_with("cuMemset")) stem = stem.substr(0, 8);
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
