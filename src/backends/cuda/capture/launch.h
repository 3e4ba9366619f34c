#pragma once

#include <array>
#include <set>
#include <tuple>

#include "backends/cuda/capture/kernel_times.h"
#include "backends/cuda/capture/loaded_code.h"

namespace warpsweep::cuda {

// A kernel of the program, as far as it is the same in all its launches.
struct ProgramKernel {
  // `handle` is a function, or a library's kernel.
  ProgramKernel(CUfunction handle, LoadedCode& loaded);

  CUfunction function = nullptr;
  CUmodule module = nullptr;
  const void* image_owner = nullptr;
  std::shared_ptr<const ModuleCode> code;  // May be null.
  capture::RecordedLaunch outline;
  std::vector<ParameterPlace> parameters;
  capture::KernelRecord* record = nullptr;
  TimeQueue* times = nullptr;
  bool allocates = false;               // Or frees.
  mutable std::optional<bool> is_gate;  // The library's lock guards it.

  bool calls(const std::string& name) const {  // One of the driver's functions.
    return code && code->names(name) && Cubin(code->cubin).externs_of(outline.symbol).contains(name);
  }
};

// One launch, with a copy of its arguments.
struct ProgramLaunch {
  // From either of the two forms in which the driver takes them.
  void copy_arguments(void* const* pointers, void* const* extra);
  void note_attribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value);
  capture::RecordedLaunch outline() const;
  std::vector<void*> pointers_to_arguments() const;
  std::multiset<CUdeviceptr> words() const;  // Of its arguments. Any of them may be a pointer or a handle.
  bool is_plain() const { return !is_cooperative && cluster.empty(); }
  // Launches it with those sizes, waits, and gives its time in nanoseconds. None where the driver refuses them.
  std::optional<std::uint64_t> run(const capture::Geometry& sizes) const { return run(sizes, kernel->function); }
  std::optional<std::uint64_t> run(const capture::Geometry& sizes, CUfunction function) const;

  std::shared_ptr<const ProgramKernel> kernel;
  capture::Geometry geometry;
  std::vector<std::string> arguments;
  std::vector<std::size_t> offsets;
  bool is_cooperative = false;
  std::vector<std::int64_t> cluster;
};

// With the names that follow from a kernel's symbol, and the name of that card.
capture::RecordedLaunch named_launch(const std::string& symbol, const std::string& device);

// The driver's structs for a launch all give the sizes the same names.
capture::Geometry geometry_in(const auto& call) {
  return capture::geometry_of({call.gridDimX, call.gridDimY, call.gridDimZ},
                              {call.blockDimX, call.blockDimY, call.blockDimZ}, call.sharedMemBytes);
}

void set_geometry(auto& call, const capture::Geometry& geometry) {
  const capture::Sizes groups = geometry.groups().value_or(capture::Sizes{});
  const capture::Sizes work_group = geometry.work_group.value_or(capture::Sizes{});
  std::tie(call.gridDimX, call.gridDimY, call.gridDimZ) = std::tuple_cat(groups);
  std::tie(call.blockDimX, call.blockDimY, call.blockDimZ) = std::tuple_cat(work_group);
  call.sharedMemBytes = geometry.shared_bytes;
}

// The type of each parameter without its qualifiers. None for a kernel with a plain name.
std::vector<std::string> parameter_types(const std::string& symbol);

}  // namespace warpsweep::cuda
