#pragma once

#include <spirv-tools/optimizer.hpp>

#include "backends/spirv/module.h"

// What SPIRV-Tools does for us, by the rules of the first Vulkan that takes the module's version.
namespace warpsweep::spirv {

// Takes any words. Throws InputError with the first rule that they break.
void validate(const Words& words);

// These need a valid module.
Module transformed(const Module& module, void (*add_passes)(spvtools::Optimizer&));
std::string disassembled(const Words& words);

}  // namespace warpsweep::spirv
