#include <bit>
#include <cstring>

#include "backends/cuda/capture/calls.h"

namespace warpsweep::cuda {
namespace {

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
  const CUgraphNodeParams& node = *given.nodeParams;
  with_graph(call, [&](ProgramGraph& graph) {
    const CUDA_MEMSET_NODE_PARAMS_v2& fill = node.memset;
    if (node.type == CU_GRAPH_NODE_TYPE_KERNEL)
      graph.update_kernel(given.hNode, std::bit_cast<CUDA_KERNEL_NODE_PARAMS>(node.kernel), finder_for(call));
    if (node.type == CU_GRAPH_NODE_TYPE_MEMSET)
      graph.update_fill(given.hNode, {fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height});
    if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) graph.update_copy(given.hNode, node.memcpy.copyParams);
    if (node.type == CU_GRAPH_NODE_TYPE_GRAPH) graph.update_child(given.hNode, node.graph.graph, finder_for(call));
  });
}

void update_fill_node(const Call& call) {
  const auto& given = call.as<cuGraphExecMemsetNodeSetParams_params>();
  with_graph(call, [&](ProgramGraph& graph) { graph.update_fill(given.hNode, *given.memsetParams); });
}

void update_copy_node(const Call& call) {
  const auto& given = call.as<cuGraphExecMemcpyNodeSetParams_params>();
  with_graph(call, [&](ProgramGraph& graph) { graph.update_copy(given.hNode, *given.copyParams); });
}

void update_child_node(const Call& call) {
  const auto& given = call.as<cuGraphExecChildGraphNodeSetParams_params>();
  with_graph(call, [&](ProgramGraph& graph) { graph.update_child(given.hNode, given.childGraph, finder_for(call)); });
}

void enable_node(const Call& call) {
  const auto& given = call.as<cuGraphNodeSetEnabled_params>();
  with_graph(call, [&](ProgramGraph& graph) { graph.set_enabled(given.hNode, given.isEnabled != 0); });
}

void add_kernel_node(const Call& call) {
  const auto& node = *call.as<cuGraphAddKernelNode_v2_params>().nodeParams;
  const bool names_kernel = node.func == nullptr && std::string_view(call.data.functionName).ends_with("_v2");
  note_node_site(*call.kernel(names_kernel ? reinterpret_cast<CUfunction>(node.kern) : node.func), geometry_in(node));
}

void end_capture(const Call& /*call*/) { capturing_streams = std::max(capturing_streams - 1, 0); }

}  // namespace

std::vector<Handler> graph_handlers() {
  return {
      {{"cuGraphLaunch"}, launch_graph, nullptr, true},
      {{"cuGraphAddKernelNode"}, nullptr, add_kernel_node},
      {{"cuGraphInstantiate", "cuGraphInstantiateWithFlags", "cuGraphInstantiateWithParams"}, nullptr, add_graph},
      {{"cuGraphExecUpdate"}, nullptr, update_graph},
      {{"cuGraphExecKernelNodeSetParams"}, nullptr, update_kernel_node},
      {{"cuGraphExecNodeSetParams"}, nullptr, update_any_node},
      {{"cuGraphExecMemcpyNodeSetParams"}, nullptr, update_copy_node},
      {{"cuGraphExecMemsetNodeSetParams"}, nullptr, update_fill_node},
      {{"cuGraphExecChildGraphNodeSetParams"}, nullptr, update_child_node},
      {{"cuGraphNodeSetEnabled"}, nullptr, enable_node},
      {{"cuGraphExecDestroy"}, [](const Call& call) { watcher().graphs.erase(call.as<CUgraphExec>()); }},
      {.names = {"cuStreamBegin"}, .before = [](const Call&) { ++capturing_streams; }, .after_failure = end_capture},
      {.names = {"cuStreamEndCapture"}, .after_success = end_capture, .after_failure = end_capture},
  };
}

}  // namespace warpsweep::cuda
