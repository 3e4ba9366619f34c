#pragma once

#include "commands/tune/captured_config.h"
#include "commands/tune/choice.h"
#include "commands/tune/out_folder.h"
#include "commands/tune/program_runs.h"
#include "process/device_finder.h"
#include "triton/records.h"

namespace warpsweep {

struct CaptureRequest {
  UserProgram program;
  capture::SavingRule rule;
  std::filesystem::path out;
  std::vector<Shape> shapes;  // To try. Empty for the usual ones.
};

// One saved launch, and the classes for which it stands.
struct SavedLaunch {
  CapturedConfig config;
  std::size_t band = 0;
  double time_us = 0;
  Freedom freedom;
  std::vector<LaunchClass> classes;  // The costliest first.

  const capture::RecordedLaunch& launch() const { return config.launch(); }
  KernelTraits traits() const { return config.code().traits.value_or(KernelTraits{}); }
  std::string name() const { return config.folder().filename(); }  // Of its study.
  std::size_t affordable_trials() const;  // How many shapes or rivals a study of it has time for.
};

struct CapturedKernel {
  KernelProfile profile;
  std::string name;                    // The kernel's, with a number after it where that is taken.
  std::vector<SavedLaunch> saved;      // The costliest first.
  bool is_wanted = true;               // By --kernel.
  std::optional<std::string> refusal;  // Why none was saved. It continues "It was not saved: ...".
  std::optional<std::int64_t> registers;
  std::optional<double> occupancy;
  std::optional<triton::Kernel> triton;  // What the hook knows of it, if Triton built it.
};

// The steps that `capture` and `tune` share. Throws InputError or OutputError before the program starts.
class Capturer {
 public:
  Capturer(CaptureRequest request, bool may_repeat, triton::Search search = {});

  ProgramRuns& runs() { return runs_; }
  OutFolder& out() { return out_; }

  // Runs the program, and saves the launches that seem to matter.
  const EndedRun& survey();
  std::optional<capture::Orders> orders_to_save() const;
  capture::KnownBinaries known_binaries() const { return store_.known_binaries(); }
  // However the program ended, what is saved becomes configs. The costliest kernel comes first.
  std::vector<CapturedKernel> make_configs(DeviceFinder& finder);

 private:
  Holdings holdings() const;
  std::string why_unsaved(const KernelProfile& kernel, bool is_chosen) const;
  SavedLaunch publish(const capture::Entry& entry, const CapturedKernel& kernel,
                      const std::filesystem::path& folder) const;

  CaptureRequest request_;
  OutFolder out_;
  capture::Store store_;
  ProgramRuns runs_;
  EndedRun survey_;
};

capture::Pattern kernel_pattern(const std::string& text);  // Of --kernel. Throws InputError.

// The device of the same name, or else the best one of the same back end.
DeviceInfo device_like(const capture::RecordedLaunch& launch, DeviceFinder& finder);

}  // namespace warpsweep
