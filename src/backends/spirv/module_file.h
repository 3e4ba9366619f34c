#pragma once

#include "backends/spirv/module.h"

namespace warpsweep::spirv {

// A user's .spv file that has passed the validator. Nothing else may be shown to a library or a driver.
class ModuleFile {
 public:
  explicit ModuleFile(std::string_view bytes);  // Throws InputError.

  std::vector<std::string> entry_names() const;  // Of its compute shaders. There is at least one.

  // The module with that entry point alone, under a new name. "main" also stands for the only one. Throws InputError.
  Module entry(const std::string& name, const std::string& new_name) const;

  // There, `t0` and `u0` are two buffers, though its compilers give both the binding 0.
  bool is_from_hlsl() const { return is_from_hlsl_; }

 private:
  Module module_;
  bool is_from_hlsl_ = false;
};

}  // namespace warpsweep::spirv
