#pragma once

#include <map>

#include "backends/seam/backend.h"
#include "c_code/code.h"
#include "study/source/host_macros.h"
#include "study/source/kernel_source.h"

namespace warpsweep {

// Compiles a shader with no device, and with stand-ins for the macros that its host would define.
class ShaderProbe {
 public:
  enum class StandIn { number, type };
  static constexpr std::int64_t usual_side = 8;  // WG_X, where no shape is asked for.

  // `tokens` are the source's, without the macros that it defines. Throws InputError where no stand-in helps.
  ShaderProbe(const KernelSource& source, c_code::Code tokens, const Backend& backend, std::string function,
              HostMacros given);

  std::optional<ShaderInterface> reflect_if_valid(const Shape& shape) const;

  ShaderInterface own;
  std::map<std::string, StandIn> missing;

 private:
  ShaderInterface reflect(const std::optional<Shape>& shape) const;  // With none, in the source's own.
  bool add_culprit(const std::string& error);

  const KernelSource& source_;
  c_code::Code tokens_;
  const Backend& backend_;
  std::string function_;
  HostMacros given_;
  std::int64_t number_ = usual_side;
};

}  // namespace warpsweep
