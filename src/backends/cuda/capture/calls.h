// The program's calls of the driver, and what the library does at each.
#pragma once

#include <atomic>
#include <mutex>

#include "backends/cuda/capture/cupti_api.h"
#include "backends/cuda/capture/graph.h"
#include "backends/cuda/capture/idle_device.h"
#include "capture/launch_site.h"

namespace warpsweep::cuda {

struct Watcher : ProgramState {
  std::mutex mutex;  // It stays locked while a launch is held, so that other threads wait.
  std::map<std::pair<CUcontext, CUfunction>, std::shared_ptr<const ProgramKernel>> kernels;
  std::atomic<bool> has_unloaded = false;  // A new kernel may then have the handle of an old one.
  std::map<CUgraphExec, ProgramGraph> graphs;
};

inline Watcher& watcher() {
  static Watcher& only = *new Watcher;
  return only;
}

// One call of the program's, before or after the driver has worked on it.
struct Call {
  const CUpti_CallbackData& data;
  std::unique_lock<std::mutex>& lock;

  // The variants of a call that share a handler all begin with the same parameters.
  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(data.functionParams);
  }

  // Its name without "Async", and without the endings of versions.
  std::string_view stem() const {
    const std::string_view name = data.functionName;
    return name.substr(0, std::min(name.find('_'), name.find("Async")));
  }

  std::shared_ptr<const ProgramKernel> kernel(CUfunction handle) const {
    if (watcher().has_unloaded.exchange(false)) watcher().kernels.clear();
    auto& known = watcher().kernels[{data.context, handle}];
    if (known) return known;
    // Where the driver cannot name it. Only a launch's call has the symbol, and only within a context.
    if (driver().cuFuncGetName == nullptr && data.context != nullptr && stem().starts_with("cuLaunch") &&
        data.symbolName != nullptr)
      watcher().loaded.note_origin(handle, {data.symbolName, watcher().loaded.origin_of(handle).library});
    known = std::make_shared<ProgramKernel>(handle, watcher().loaded);
    return known;
  }
};

struct Handler {
  std::vector<std::string_view> names;  // Without the endings of versions and of streams per thread.
  void (*before)(const Call&) = nullptr;
  void (*after_success)(const Call&) = nullptr;
  bool gives_work = false;  // To the device.
  void (*after_failure)(const Call&) = nullptr;
};

inline std::optional<std::string> refusal_while_capturing() {
  if (capturing_streams == 0) return std::nullopt;
  return "a graph was being recorded at the time; try another --launch";
}

inline void note_node_site(const ProgramKernel& kernel, const capture::Geometry& geometry) {
  const auto [entry, is_new] = watcher().node_sites.try_emplace({kernel.record, geometry});
  if (is_new) entry->second = capture::site_of(kernel.outline);
}

std::vector<Handler> launch_handlers();
std::vector<Handler> graph_handlers();
std::vector<Handler> memory_handlers();
std::vector<Handler> handover_handlers();

void end_launch(CUresult result);  // After any call that gives work. It does nothing unless that was a launch.

}  // namespace warpsweep::cuda
