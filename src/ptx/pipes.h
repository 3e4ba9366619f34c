#pragma once

#include "counting/code.h"
#include "ptx/listing.h"

namespace warpsweep::ptx {

using counting::Pipe;
using counting::PipeLoad;

// What the assembler will probably make of it.
PipeLoad estimated_load(const Statement& statement);

// What each instruction of the listing became, over all its executions. From `nvdisasm --print-line-info-ptx`, for
// sm_90 where `capability` is 90. None where that has no lines of this listing.
std::optional<std::vector<PipeLoad>> executed_by_machine_code(const Listing& listing,
                                                              const std::vector<counting::BlockCount>& counts,
                                                              const std::string& disassembly, int capability);

}  // namespace warpsweep::ptx
