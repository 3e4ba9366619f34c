#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/seam/device.h"
#include "backends/seam/language.h"
#include "backends/seam/shader_interface.h"
#include "backends/seam/toolchain.h"
#include "capture/recording.h"
#include "plan/machine_kernel.h"
#include "plan/plan.h"

namespace warpsweep {

// Of a variable in a program's environment.
struct Setting {
  std::string name;
  std::string value;
  bool is_list = false;  // The user's own value then follows it, after a colon. Otherwise that is replaced.
};

// Loads and launches binaries. Only workers call these, since each may load a vendor's driver.
struct Runtime {
  DeviceList (*list_devices)() = nullptr;
  // Buffers can later be placed within `fixed_ranges`, where the back end has addresses.
  std::unique_ptr<Device> (*open)(const DeviceInfo& device, const std::set<AddressRange>& fixed_ranges) = nullptr;
  // Corrects what another back end says of the same card. May be null.
  void (*correct_twin)(DeviceInfo& twin) = nullptr;
  // Holds that card at its full clock for as long as the process lasts. May be null.
  void (*keep_awake)(const DeviceInfo& twin) = nullptr;
};

// The program that --check runs a worker under. A back end without one has no tool.
struct Sanitizer {
  std::string tool;
  std::string cure;  // Where it is missing.
  std::string compiler_options;
  std::vector<std::vector<std::string>> passes;  // The arguments of each.
  bool is_simulator = false;                     // It brings a device of its own, and has one pass.
};

// One row of the table of back ends. Code elsewhere asks it what it can do, never which one it is.
struct Backend {
  std::string name;   // As in device ids and configs.
  std::string title;  // As in sentences and T1 files.
  Language language;
  std::vector<Toolchain> toolchains;  // In order of preference.
  Runtime runtime;
  Sanitizer sanitizer;
  std::vector<std::string> tool_folders;  // Where its programs are, if not on the PATH.
  std::string register_option;            // Before a number, it caps a thread's registers on NVIDIA's cards.

  bool takes_ptx = false;             // On NVIDIA's cards.
  bool takes_portable_files = false;  // Of another language, if they include warpsweep/portable.h.
  bool has_constant_symbols = false;
  bool has_addresses = false;  // Data may hold pointers, and a module has variables.
  bool has_grid_offsets = false;
  bool has_counters = false;
  bool has_kernel_stamps = false;
  bool launch_sets_shared_bytes = false;  // Otherwise dynamic shared memory goes to a parameter.
  bool wants_whole_groups = false;  // A program's grid is a multiple of its shape, so a kernel need not test its index.
  bool t1_size_counts_groups = false;  // Where a T1 file does not say.

  // Adds and drops arguments, so that they are the kernel's parameters. Throws RowFailure.
  void (*adapt_launch)(Launch& launch, Plan& plan, const CompiledKernel& kernel,
                       const CompiledProgram& program) = nullptr;
  // Says where the driver does not use the memory that the plan names, or hides a stray access. May be null.
  std::optional<std::string> (*memory_note)(const Plan& plan, const CompiledProgram& program,
                                            const DeviceInfo& device) = nullptr;
  // The code of one kernel, or of all where `symbol` is empty. None without the tools. May be null.
  std::optional<std::string> (*disassemble)(const std::string& binary, const std::string& symbol) = nullptr;
  // The same for any program with PTX, with the line of it that each instruction came from. Empty without the tools.
  // May be null.
  std::string (*disassemble_by_ptx_line)(const CompiledProgram& program, const std::string& architecture) = nullptr;
  // For instrumented copies of machine code. The first gives none without the tools. Both throw RowFailure, and may be
  // null.
  std::optional<MachineKernel> (*machine_kernel_of)(const std::string& binary, const std::string& symbol) = nullptr;
  std::string (*with_edit)(std::string binary, const MachineEdit& edit) = nullptr;
  // Those that assemble one kernel of a PTX file, with launch bounds unless `groups` is 0. May be null.
  std::string (*launch_bounds_options)(const std::string& symbol, std::int64_t threads, std::int64_t groups) = nullptr;
  // What a shader's first entry point takes. It needs no device. Throws RowFailure. Null for other languages.
  ShaderInterface (*reflect)(const Program& program) = nullptr;
  // What makes a program load this back end's capture library. Null where there is no such library.
  std::vector<Setting> (*capture_environment)(const std::string& library) = nullptr;
  // Why no program would load it on this machine, with the cure. May be null.
  std::optional<std::string> (*capture_obstacle)() = nullptr;
  // Works on kernel.ENDING and kernel.ptx, as that library left them. Throws InputError where it is of no use. May be
  // null.
  void (*complete_capture)(const capture::RecordedLaunch& launch, const std::filesystem::path& folder) = nullptr;
};

}  // namespace warpsweep
