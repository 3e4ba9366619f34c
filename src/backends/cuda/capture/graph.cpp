#include "backends/cuda/capture/graph.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "backends/cuda/capture/bounded_kernels.h"
#include "backends/cuda/capture/device_heap.h"
#include "backends/cuda/capture/gates.h"
#include "backends/cuda/capture/idle_device.h"
#include "backends/cuda/capture/repeating.h"
#include "backends/cuda/capture/rewriting.h"
#include "capture/launch_site.h"

namespace warpsweep::cuda {
namespace {

void get_edges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, std::size_t& count) {
  // The older call refuses a graph whose edges have kinds.
  std::vector<CUgraphEdgeData> kinds(from ? count : 0);
  using OlderCall = CUresult(CUgraph, CUgraphNode*, CUgraphNode*, std::size_t*);
  require(driver().cuGraphGetEdges_v2
              ? driver().cuGraphGetEdges_v2(graph, from, to, from ? kinds.data() : nullptr, &count)
              : driver().library.function<OlderCall>("cuGraphGetEdges")(graph, from, to, &count));
}

std::vector<CUgraphNode> in_order(CUgraph graph) {
  std::size_t count = 0;
  require(driver().cuGraphGetNodes(graph, nullptr, &count));
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) require(driver().cuGraphGetNodes(graph, nodes.data(), &count));
  get_edges(graph, nullptr, nullptr, count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  if (count > 0) get_edges(graph, from.data(), to.data(), count);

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

ProgramLaunch launch_in(const CUDA_KERNEL_NODE_PARAMS& call, const KernelFinder& find_kernel) {
  ProgramLaunch launch{find_kernel(call.func ? call.func : reinterpret_cast<CUfunction>(call.kern)), geometry_in(call)};
  launch.copy_arguments(call.kernelParams, call.extra);
  return launch;
}

ProgramLaunch launch_of(CUgraphNode node, const KernelFinder& find_kernel) {
  CUDA_KERNEL_NODE_PARAMS call{};
  require(driver().cuGraphKernelNodeGetParams(node, &call));
  ProgramLaunch launch = launch_in(call, find_kernel);
  for (const CUlaunchAttributeID id : {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}) {
    CUlaunchAttributeValue value{};
    if (driver().cuGraphKernelNodeGetAttribute(node, id, &value) == CUDA_SUCCESS) launch.note_attribute(id, value);
  }
  return launch;
}

std::optional<capture::Geometry> change_for(const ProgramLaunch& launch) {
  const capture::Proposal* proposal = capture::confirmed_proposal(*launch.kernel->record, launch.geometry);
  const bool can_change = proposal != nullptr && launch.is_plain() && rewriting_works() &&
                          function_for(*proposal, *launch.kernel) != nullptr;
  return can_change ? proposal->geometry_for(launch.geometry) : std::nullopt;
}

// With what `change_for` gave.
void set_change(CUDA_KERNEL_NODE_PARAMS& call, const ProgramLaunch& launch, const capture::Geometry& change) {
  set_geometry(call, change);
  const capture::Proposal& proposal = *capture::confirmed_proposal(*launch.kernel->record, launch.geometry);
  if (!proposal.bounds) return;
  call.func = function_for(proposal, *launch.kernel);
  call.kern = nullptr;
}

CUresult enqueue(const CUDA_MEMSET_NODE_PARAMS& fill) {
  const std::size_t pitch = fill.height > 1 ? fill.pitch : fill.width * fill.elementSize;
  if (fill.elementSize == 1) return driver().cuMemsetD2D8(fill.dst, pitch, fill.value, fill.width, fill.height);
  if (fill.elementSize == 2) return driver().cuMemsetD2D16(fill.dst, pitch, fill.value, fill.width, fill.height);
  return driver().cuMemsetD2D32(fill.dst, pitch, fill.value, fill.width, fill.height);
}

// Where the node was made, or else where its graph is launched.
capture::Site site_of_node(const ProgramLaunch& node, const ProgramState& program) {
  const auto made = program.node_sites.find({node.kernel->record, node.geometry});
  return made != program.node_sites.end() && made->second.function ? made->second
                                                                   : capture::site_of(node.kernel->outline);
}

void step(const ProgramLaunch& node, capture::Visit* visit, ProgramState& program, Undo& undo) {
  // What a later run prints is not shown.
  if (capture::orders().task == capture::Task::survey && node.kernel->calls("vprintf"))
    throw capture::Refusal("a kernel of its graph may print, which cannot be undone");
  const ProgramLaunch launch = undo.keep_for(node);
  if (launch.arguments != node.arguments)
    throw capture::Refusal("a kernel of its graph takes pinned memory, where it may wait for the host");
  if (visit) {
    visit->before([&] {
      auto held = hold(launch, program, visit->purpose().value_or(capture::Purpose::saving));
      held->launch.site = site_of_node(node, program);
      return held;
    });
  }
  const auto time_ns = launch.run(launch.geometry);
  if (!time_ns) throw capture::Refusal("the driver refuses a kernel of its graph alone");
  if (visit && visit->is_saving()) visit->after([&] { return *time_ns; });
}

}  // namespace

ProgramGraph::ProgramGraph(CUgraphExec runnable, CUgraph graph, const KernelFinder& find_kernel)
    : runnable_(runnable), nodes_(nodes_of(graph, find_kernel)) {
  change_kernels(graph, find_kernel);
}

std::vector<ProgramGraph::Node> ProgramGraph::nodes_of(CUgraph graph, const KernelFinder& find_kernel) {
  std::vector<Node> nodes;
  for (CUgraphNode node : in_order(graph)) {
    CUgraphNodeType type{};
    require(driver().cuGraphNodeGetType(node, &type));
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      nodes.push_back({node, KernelNode{launch_of(node, find_kernel)}});
    } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
      CUDA_MEMSET_NODE_PARAMS fill{};
      require(driver().cuGraphMemsetNodeGetParams(node, &fill));
      nodes.push_back({node, fill});
    } else if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
      CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST, .dstMemoryType = CU_MEMORYTYPE_HOST};
      require(driver().cuGraphMemcpyNodeGetParams(node, &copy));
      nodes.push_back({node, copy});
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      require(driver().cuGraphChildGraphNodeGetGraph(node, &child));
      for (Node& inner : nodes_of(child, find_kernel)) nodes.emplace_back(std::move(inner)).outer_handle = node;
    } else if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
      nodes.push_back({node, ConditionalNode{}});
    } else if (type != CU_GRAPH_NODE_TYPE_EMPTY && type != CU_GRAPH_NODE_TYPE_EVENT_RECORD &&
               type != CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
      nodes.push_back({node, OtherNode{}});
    }
  }
  return nodes;
}

// The program goes on naming the nodes of the graph that it began with.
void ProgramGraph::update(CUgraph graph, const KernelFinder& find_kernel) {
  const std::vector<Node> before = std::exchange(nodes_, nodes_of(graph, find_kernel));
  for (std::size_t i = 0; i < std::min(before.size(), nodes_.size()); ++i)
    nodes_[i] = {before[i].handle, nodes_[i].work, before[i].outer_handle, before[i].is_enabled};
  change_kernels(graph, find_kernel);
}

// The driver takes only the same nodes, in the same order.
void ProgramGraph::replace(CUgraphNode handle, std::vector<Node> nodes) {
  auto next = nodes.begin();
  for (Node& node : nodes_) {
    if (node.is_part_of(handle) && next != nodes.end()) node.work = std::move(next++->work);
  }
}

void ProgramGraph::update_child(CUgraphNode handle, CUgraph child, const KernelFinder& find_kernel) {
  replace(handle, nodes_of(child, find_kernel));
}

void ProgramGraph::set_enabled(CUgraphNode handle, bool is_enabled) {
  for (Node& node : nodes_) {
    if (node.is_part_of(handle)) node.is_enabled = is_enabled;
  }
}

void ProgramGraph::change_kernels(CUgraph graph, const KernelFinder& find_kernel) {
  const auto has_change = [](const Node& node) {
    const auto* kernel = std::get_if<KernelNode>(&node.work);
    return kernel && change_for(kernel->launch);
  };
  CUgraph clone = nullptr;
  if (std::ranges::none_of(nodes_, has_change) || driver().cuGraphClone(&clone, graph) != CUDA_SUCCESS) return;
  const std::unique_ptr<CUgraph_st, decltype(driver().cuGraphDestroy)> owned(clone, driver().cuGraphDestroy);
  for (const Node& node : nodes_of(clone, find_kernel)) {
    const auto* kernel = std::get_if<KernelNode>(&node.work);
    const auto change = kernel ? change_for(kernel->launch) : std::nullopt;
    if (!change) continue;
    CUDA_KERNEL_NODE_PARAMS call{};
    require(driver().cuGraphKernelNodeGetParams(node.handle, &call));
    set_change(call, kernel->launch, *change);
    // The driver's own copy of the arguments goes when the node is set.
    std::vector<void*> pointers = kernel->launch.pointers_to_arguments();
    call.kernelParams = pointers.data();
    call.extra = nullptr;
    if (driver().cuGraphKernelNodeSetParams(node.handle, &call) != CUDA_SUCCESS) return;
  }
  CUgraphExecUpdateResultInfo unused{};
  if (driver().cuGraphExecUpdate(runnable_, clone, &unused) != CUDA_SUCCESS) return;
  for (Node& node : nodes_) {
    if (auto* kernel = std::get_if<KernelNode>(&node.work)) kernel->change = change_for(kernel->launch);
  }
}

void ProgramGraph::update_kernel(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS call, const KernelFinder& find_kernel) {
  for (Node& node : nodes_) {
    auto* kernel = std::get_if<KernelNode>(&node.work);
    if (!kernel || node.handle != handle) continue;
    ProgramLaunch launch = launch_in(call, find_kernel);
    launch.is_cooperative = kernel->launch.is_cooperative;
    launch.cluster = kernel->launch.cluster;
    *kernel = {launch, change_for(launch)};
    if (!kernel->change) return;
    set_change(call, launch, *kernel->change);
    if (driver().cuGraphExecKernelNodeSetParams(runnable_, handle, &call) != CUDA_SUCCESS) kernel->change.reset();
  }
}

// Takes each node out of `waiting` once it was held. Copies to the host are left out, since they cannot be undone.
void ProgramGraph::step_through(Visits& waiting, ProgramState& program) const {
  if (std::ranges::any_of(nodes_, [](const Node& node) { return std::holds_alternative<ConditionalNode>(node.work); }))
    throw capture::Refusal("its graph has a conditional node");
  {
    const capture::Effort::Excused programs_own_work;
    wait_until_idle();
  }
  Undo undo(program);
  try {
    for (auto node = nodes_.begin(); !waiting.empty(); ++node) {
      if (!node->is_enabled) continue;
      if (const auto* kernel = std::get_if<KernelNode>(&node->work)) {
        step(kernel->launch, waiting.contains(&*node) ? waiting.at(&*node) : nullptr, program, undo);
        waiting.erase(&*node);
      } else if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&node->work)) {
        if (undo.keep_for(fill->dst)) require(enqueue(*fill));
      } else if (const auto* copy = std::get_if<CUDA_MEMCPY3D>(&node->work)) {
        const bool has_address =
            copy->dstMemoryType == CU_MEMORYTYPE_DEVICE || copy->dstMemoryType == CU_MEMORYTYPE_UNIFIED;
        if (has_address && undo.keep_for(copy->dstDevice)) require(driver().cuMemcpy3D(copy));
      } else {
        throw capture::Refusal("in its graph it comes after a node that is no kernel, copy or fill");
      }
      require(driver().cuCtxSynchronize());
    }
  } catch (const std::exception&) {
    undo.restore();
    throw;
  }
  undo.restore();
}

void ProgramGraph::prepare_launch(ProgramState& program, const std::optional<std::string>& refusal) const {
  std::deque<std::pair<const KernelNode*, capture::Visit>> visits;
  Visits waiting;
  for (const Node& node : nodes_) {
    const auto* kernel = std::get_if<KernelNode>(&node.work);
    if (!kernel || !node.is_enabled) continue;
    const ProgramLaunch& launch = kernel->launch;
    if (launch.kernel->allocates) note_heap_in_use(!refusal);
    capture::Visit& visit = visits.emplace_back(kernel, capture::Visit(*launch.kernel->record, launch.geometry)).second;
    if (visit.ticket().in_kernel == 1) visit.record().describe(launch.outline(), site_of_node(launch, program));
    if (visit.purpose() && capture::orders().task != capture::Task::apply) waiting[&node] = &visit;
  }
  try {
    const capture::Effort effort;
    if (!waiting.empty() && refusal) throw capture::PassingRefusal(*refusal);
    if (!waiting.empty()) step_through(waiting, program);
  } catch (const std::exception& error) {
    for (const auto& [node, visit] : waiting) visit->refuse(error);
  }
  const bool can_be_held = !refusal && !has_closed_gate();
  for (const auto& [kernel, visit] : visits) {
    if (kernel->change) visit.note_change();
    capture::Ticket ticket = visit.ticket();
    ticket.can_be_held = can_be_held;
    kernel->launch.kernel->times->expect(kernel->change.value_or(kernel->launch.geometry), ticket);
  }
}

}  // namespace warpsweep::cuda
