#pragma once

#include <functional>
#include <variant>

#include "backends/cuda/capture/held_memory.h"
#include "capture/visit.h"

namespace warpsweep::cuda {

using KernelFinder = std::function<std::shared_ptr<const ProgramKernel>(CUfunction)>;

// A graph that the program can launch. It cannot be stopped between its nodes, so to hold one of them the library runs
// them itself, and then undoes that. For `apply`, the driver's documented updates change it; the program's own
// description of the graph stays as it is.
class ProgramGraph {
 public:
  // After the program has made `runnable` of the graph.
  ProgramGraph(CUgraphExec runnable, CUgraph graph, const KernelFinder& find_kernel);

  // After the program's own updates.
  void update(CUgraph graph, const KernelFinder& find_kernel);
  void update_kernel(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS call, const KernelFinder& find_kernel);
  void update_fill(CUgraphNode handle, const CUDA_MEMSET_NODE_PARAMS& fill) { replace(handle, {{handle, fill}}); }
  void update_copy(CUgraphNode handle, const CUDA_MEMCPY3D& copy) { replace(handle, {{handle, copy}}); }
  void update_child(CUgraphNode handle, CUgraph child, const KernelFinder& find_kernel);
  void set_enabled(CUgraphNode handle, bool is_enabled);

  // Counts its kernels and holds those that the orders ask for, before the graph's own launch.
  void prepare_launch(ProgramState& program, const std::optional<std::string>& refusal) const;

 private:
  struct KernelNode {
    ProgramLaunch launch;
    std::optional<capture::Geometry> change;
  };
  struct ConditionalNode {};  // The kernels that steer it cannot run outside their graph.
  struct OtherNode {};
  struct Node {
    CUgraphNode handle;
    std::variant<KernelNode, CUDA_MEMSET_NODE_PARAMS, CUDA_MEMCPY3D, ConditionalNode, OtherNode> work;
    CUgraphNode outer_handle = nullptr;  // Of the graph's own node, where this one lies in a child graph.
    bool is_enabled = true;

    bool is_part_of(CUgraphNode named) const { return handle == named || outer_handle == named; }
  };
  using Visits = std::map<const Node*, capture::Visit*>;

  static std::vector<Node> nodes_of(CUgraph graph, const KernelFinder& find_kernel);
  void replace(CUgraphNode handle, std::vector<Node> nodes);
  void change_kernels(CUgraph graph, const KernelFinder& find_kernel);
  void step_through(Visits& waiting, ProgramState& program) const;

  CUgraphExec runnable_;
  std::vector<Node> nodes_;  // Each after those that it waits for.
};

}  // namespace warpsweep::cuda
