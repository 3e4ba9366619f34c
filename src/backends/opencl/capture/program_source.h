#pragma once

#include "capture/store.h"

namespace warpsweep::opencl {

using capture::ProgramSource;

// Reads its headers now. `embedded` are those that the program hands to the compiler itself, by their names.
ProgramSource source_as_of_now(std::string text, std::string options,
                               const std::map<std::string, std::string>& embedded = {});

ProgramSource source_of_linked(const std::vector<std::shared_ptr<const ProgramSource>>& parts,
                               const std::string& options);

}  // namespace warpsweep::opencl
