#pragma once

#include <set>
#include <variant>

#include "backends/cuda/capture/launch_saver.h"

namespace warpsweep::cuda {

using KernelFinder = std::function<std::shared_ptr<const ProgramKernel>(CUfunction)>;

// A graph cannot be stopped between its nodes. To save one, the library runs them itself, and then undoes that.
class ProgramGraph {
 public:
  ProgramGraph(CUgraph graph, const KernelFinder& find_kernel);

  void mark_changed() { is_changed_ = true; }
  // Counts its kernels and saves the chosen ones, before the graph's own launch. True where there were any.
  bool prepare_launch(const ProgramState& program, const std::string& refusal) const;

 private:
  struct OtherNode {};
  using Node = std::variant<ProgramLaunch, CUDA_MEMSET_NODE_PARAMS, CUDA_MEMCPY3D, OtherNode>;

  void add_nodes(CUgraph graph, const KernelFinder& find_kernel);
  void step_through(std::set<const Node*>& chosen, const ProgramState& program, Snapshot& undo) const;

  std::vector<Node> nodes_;  // Each after those that it waits for.
  bool is_changed_ = false;
};

}  // namespace warpsweep::cuda
