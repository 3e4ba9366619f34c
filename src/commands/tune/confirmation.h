#pragma once

#include "commands/tune/part.h"

namespace warpsweep {

// To try every candidate in the program. None where there is no candidate.
std::optional<capture::Orders> orders_to_confirm(const std::vector<Part>& parts, const capture::SavingRule& rule);

// To run the program with the part's best candidate.
capture::PartOrders orders_to_apply(const Part& part, const std::vector<const Part*>& siblings);

}  // namespace warpsweep
