#pragma once

#include <array>

#include "backends/cuda/capture/loaded_code.h"
#include "capture/kernel_record.h"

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
  capture::KernelRecord* record = nullptr;
  bool shares_its_symbol = false;
};

// One launch, with a copy of its arguments.
struct ProgramLaunch {
  // From either of the two forms in which the driver takes them.
  void copy_arguments(void* const* pointers, void* const* extra);
  void note_attribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value);
  capture::RecordedLaunch outline() const;

  std::shared_ptr<const ProgramKernel> kernel;
  std::array<unsigned, 3> groups{};
  std::array<unsigned, 3> work_group{};
  unsigned shared_bytes = 0;
  std::vector<std::string> arguments;
  std::string refusal;
  bool is_cooperative = false;
  std::vector<std::int64_t> cluster;
};

// With the names that follow from a kernel's symbol, and the name of that card.
capture::RecordedLaunch named_launch(const std::string& symbol, const std::string& device);
void set_grid(capture::RecordedLaunch& launch, const std::array<unsigned, 3>& groups,
              const std::array<unsigned, 3>& work_group);

// The type of each parameter without its qualifiers. None for a kernel with a plain name.
std::vector<std::string> parameter_types(const std::string& symbol);

}  // namespace warpsweep::cuda
