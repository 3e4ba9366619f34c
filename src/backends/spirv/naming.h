#pragma once

#include "backends/spirv/module.h"

namespace warpsweep::spirv {

// A config goes by names, and a compiler may have left them out. Afterwards these all have one:
//   a binding                  binding_2, set_1_binding_2, or push for the push constants
//   a member of a uniform      binding_2_m0; that of a block's only member is the block's
//   any other member           m0; data where it is the only one
//   a specialisation constant  constant_3
void name_interface(Module& module);

std::string name_for_constant(std::uint32_t spec_id);

}  // namespace warpsweep::spirv
