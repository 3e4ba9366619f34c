#pragma once

#include <nlohmann/json_fwd.hpp>

#include "commands/tune/captured_arguments.h"
#include "commands/tune/freedom.h"
#include "commands/tune/kernel_code.h"
#include "plan/element_type.h"
#include "plan/program.h"

namespace warpsweep {

// What `tune` knows better than a config's defaults.
struct SweepSettings {
  bool varies_threads = false;  // Where the kernel strides over its grid. That takes a parameter.
  bool is_exact = false;        // Every right shape gives the same bits.
  bool is_warm = false;         // The data fits in the cache, where the program's own launches will find it.
};

// A saved launch as a config. Its files lie in a folder, and its configs beside that.
class CapturedConfig {
 public:
  // Puts the data into the folder. Throws InputError where the launch can prove nothing.
  CapturedConfig(const capture::Store& store, capture::RecordedLaunch launch, KernelCode code,
                 std::filesystem::path folder);

  const capture::RecordedLaunch& launch() const { return launch_; }
  const KernelCode& code() const { return code_; }
  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path path() const { return folder_.string() + ".json"; }
  // The launch changed nothing but roundings, or gave no numbers. So it starts from random values, and its own shape is
  // the reference.
  bool has_other_start() const { return arguments_.has_other_start(); }
  bool restart_floats() { return arguments_.restart_floats(); }

  auto outputs() const { return arguments_.outputs(); }
  bool has_typedefs() const { return code_.is_source && arguments_.has_unknown_types(); }
  void take_types(const CompiledKernel& kernel) { arguments_.take_types(kernel); }

  void write(const Freedom& freedom, SweepSettings settings) const;

  // Other code for the kernel, in the folder.
  struct CodeFile {
    std::string name;
    std::string options;
    bool has_same_ptx = false;
  };
  CodeFile keep(const std::string& name, std::string_view bytes) const;
  CodeFile keep(const capture::Rebuild& rebuild) const;
  std::string relative(const std::string& file) const { return folder_.filename() / file; }  // To the configs.

  struct Rival {
    std::string name;
    capture::Geometry geometry;
    std::optional<CodeFile> code;  // None for the program's own.
  };
  void write_one_launch(const Rival& launch, const std::filesystem::path& path) const;
  // The first is their reference.
  void write_rivals(const std::vector<Rival>& rivals, bool is_warm, const std::filesystem::path& path) const;
  // Where a config may lie in another folder. The files of this one are linked there.
  std::filesystem::path place_in(const std::filesystem::path& other) const;

 private:
  nlohmann::ordered_json kernel_keys(const std::optional<CodeFile>& other = std::nullopt) const;
  nlohmann::ordered_json keys_of(const Rival& rival) const;
  nlohmann::ordered_json config_with(const nlohmann::ordered_json& grid_keys) const;

  capture::RecordedLaunch launch_;
  KernelCode code_;
  std::filesystem::path folder_;
  CapturedArguments arguments_;
};

}  // namespace warpsweep
