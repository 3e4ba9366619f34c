#pragma once

#include <atomic>
#include <filesystem>
#include <optional>

#include "plan/device_info.h"
#include "plan/program.h"

namespace warpsweep {

// Compiled programs on disk. Runs may share it: entries appear whole, and a damaged one counts as missing.
class CompileCache {
 public:
  CompileCache(std::filesystem::path folder, const DeviceInfo& target, std::uintmax_t limit_bytes = 256U << 20U);

  std::optional<CompiledProgram> find(const Program& program) const;
  void store(const Program& program, const CompiledProgram& compiled);
  void trim() const;  // Drops the least recently used entries past the limit.

 private:
  std::filesystem::path entry_path(const Program& program) const;

  std::filesystem::path folder_;
  std::string target_identity_;
  std::uintmax_t limit_bytes_;
  std::atomic<bool> has_grown_ = false;
};

}  // namespace warpsweep
