#pragma once

#include "plan/program.h"
#include "study/expression/scope.h"
#include "study/model/recipe.h"

namespace warpsweep {

// The source with those macros that can reach it, so that variants whose code is the same get the same key.
Program build_program(const CodeSpec& code, const NamedValues& macros, const Plan& plan, const DeviceInfo& device,
                      Scope& scope);

std::string macro_text(const std::string& name, const Value& value);  // Throws InputError.

// kernels/support/. A GPU waits for it at the start, so there it comes in parts that compile side by side.
std::vector<Program> support_programs(const DeviceInfo& device);

// WS_NVIDIA and the like, for code that uses one vendor's instructions.
NamedValues device_macros(const DeviceInfo& device);

bool can_cap_registers(const CodeSpec& code, const DeviceInfo& device);

}  // namespace warpsweep
