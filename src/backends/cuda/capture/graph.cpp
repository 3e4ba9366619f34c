#include "backends/cuda/capture/graph.h"

#include <algorithm>

namespace warpsweep::cuda {
namespace {

std::vector<CUgraphNode> in_order(CUgraph graph) {
  std::size_t count = 0;
  require(driver().cuGraphGetNodes(graph, nullptr, &count));
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) require(driver().cuGraphGetNodes(graph, nodes.data(), &count));
  require(driver().cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count));
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0) require(driver().cuGraphGetEdges_v2(graph, from.data(), to.data(), kinds.data(), &count));

  std::map<CUgraphNode, std::vector<CUgraphNode>> followers;
  std::map<CUgraphNode, int> awaited;
  for (std::size_t i = 0; i < count; ++i) {
    followers[from[i]].push_back(to[i]);
    ++awaited[to[i]];
  }
  std::erase_if(nodes, [&](CUgraphNode node) { return awaited[node] > 0; });
  for (std::size_t i = 0; i < nodes.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    for (CUgraphNode follower : followers[nodes[i]]) {
      if (--awaited[follower] == 0) nodes.push_back(follower);
    }
  }
  return nodes;
}

ProgramLaunch launch_of(CUgraphNode node, const KernelFinder& find_kernel) {
  CUDA_KERNEL_NODE_PARAMS call{};
  require(driver().cuGraphKernelNodeGetParams(node, &call));
  ProgramLaunch launch{find_kernel(call.func ? call.func : reinterpret_cast<CUfunction>(call.kern)),
                       {call.gridDimX, call.gridDimY, call.gridDimZ},
                       {call.blockDimX, call.blockDimY, call.blockDimZ},
                       call.sharedMemBytes};
  launch.copy_arguments(call.kernelParams, call.extra);
  for (const CUlaunchAttributeID id : {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}) {
    CUlaunchAttributeValue value{};
    if (driver().cuGraphKernelNodeGetAttribute(node, id, &value) == CUDA_SUCCESS) launch.note_attribute(id, value);
  }
  return launch;
}

void require_undoable(const ProgramLaunch& launch, const ProgramState& program) {
  const auto calls = [&](const char* function) { return launch.kernel->code && launch.kernel->code->names(function); };
  if (launch.is_cooperative || !launch.cluster.empty())
    throw capture::Refusal("its graph has a cooperative launch, or one in clusters");
  if (calls("vprintf") || calls("malloc") || calls("free") || program.has_surfaces)
    throw capture::Refusal("a kernel of its graph may print, allocate or write to a surface, which cannot be undone");
}

CUresult enqueue(const ProgramLaunch& launch) {
  std::vector<void*> pointers;
  pointers.reserve(launch.arguments.size());
  for (const std::string& argument : launch.arguments) pointers.push_back(const_cast<char*>(argument.data()));
  const auto& [x, y, z] = launch.groups;
  const auto& [width, height, depth] = launch.work_group;
  return driver().cuLaunchKernel(launch.kernel->function, x, y, z, width, height, depth, launch.shared_bytes, nullptr,
                                 pointers.data(), nullptr);
}

CUresult enqueue(const CUDA_MEMSET_NODE_PARAMS& fill) {
  const std::size_t pitch = fill.height > 1 ? fill.pitch : fill.width * fill.elementSize;
  if (fill.elementSize == 1) return driver().cuMemsetD2D8(fill.dst, pitch, fill.value, fill.width, fill.height);
  if (fill.elementSize == 2) return driver().cuMemsetD2D16(fill.dst, pitch, fill.value, fill.width, fill.height);
  return driver().cuMemsetD2D32(fill.dst, pitch, fill.value, fill.width, fill.height);
}

}  // namespace

ProgramGraph::ProgramGraph(CUgraph graph, const KernelFinder& find_kernel) { add_nodes(graph, find_kernel); }

void ProgramGraph::add_nodes(CUgraph graph, const KernelFinder& find_kernel) {
  for (CUgraphNode node : in_order(graph)) {
    CUgraphNodeType type{};
    require(driver().cuGraphNodeGetType(node, &type));
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      nodes_.emplace_back(launch_of(node, find_kernel));
    } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
      CUDA_MEMSET_NODE_PARAMS fill{};
      require(driver().cuGraphMemsetNodeGetParams(node, &fill));
      nodes_.emplace_back(fill);
    } else if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
      CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST, .dstMemoryType = CU_MEMORYTYPE_HOST};
      require(driver().cuGraphMemcpyNodeGetParams(node, &copy));
      nodes_.emplace_back(copy);
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      require(driver().cuGraphChildGraphNodeGetGraph(node, &child));
      add_nodes(child, find_kernel);
    } else if (type != CU_GRAPH_NODE_TYPE_EMPTY && type != CU_GRAPH_NODE_TYPE_EVENT_RECORD &&
               type != CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
      nodes_.emplace_back(OtherNode{});
    }
  }
}

// Takes each node out of `chosen` once it is saved. Copies to the host are left out, since they cannot be undone.
void ProgramGraph::step_through(std::set<const Node*>& chosen, const ProgramState& program, Snapshot& undo) const {
  for (auto node = nodes_.begin(); !chosen.empty(); ++node) {
    require(driver().cuCtxSynchronize());
    if (const auto* launch = std::get_if<ProgramLaunch>(&*node)) {
      require_undoable(*launch, program);
      add_reach(undo, *launch);
      std::optional<LaunchSaver> saver;
      if (chosen.erase(&*node) > 0) saver.emplace(*launch, program);
      const CUresult result = enqueue(*launch);
      if (saver) saver->finish(result);
      require(result);
    } else if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&*node)) {
      if (undo.add_pointer(fill->dst)) require(enqueue(*fill));
    } else if (const auto* copy = std::get_if<CUDA_MEMCPY3D>(&*node)) {
      const bool has_address =
          copy->dstMemoryType == CU_MEMORYTYPE_DEVICE || copy->dstMemoryType == CU_MEMORYTYPE_UNIFIED;
      if (has_address && undo.add_pointer(copy->dstDevice)) require(driver().cuMemcpy3D(copy));
    } else {
      throw capture::Refusal("in its graph it comes after a node that is no kernel, copy or fill");
    }
  }
}

bool ProgramGraph::prepare_launch(const ProgramState& program, const std::string& refusal) const {
  std::set<const Node*> chosen;
  for (const Node& node : nodes_) {
    const auto* launch = std::get_if<ProgramLaunch>(&node);
    const auto turn = launch ? launch->kernel->record->count_launch(launch->work_group) : capture::KernelRecord::Turn{};
    if (turn.is_first) launch->kernel->record->record_first(launch->outline());
    if (turn.is_chosen) chosen.insert(&node);
  }
  if (chosen.empty()) return false;
  capture::RecordedLaunch stepping{.refusal = is_changed_ ? "the program changed a node of its graph" : refusal};
  Snapshot undo(program.allocations);
  capture::attempt(stepping, [&] { step_through(chosen, program, undo); });
  for (const Node* node : chosen) {
    const auto& launch = std::get<ProgramLaunch>(*node);
    capture::RecordedLaunch refused = launch.outline();
    refused.refusal = stepping.refusal;
    launch.kernel->record->record_chosen(refused);
  }
  if (!undo.blocks().empty()) undo.restore();
  return true;
}

}  // namespace warpsweep::cuda
