#pragma once

#include "results/row.h"

namespace warpsweep {

// Version 0.1 saved a doubt's cause, a passing fault and a search's stop as words alone. This fills in their fields.
void recover_fields_from_words(Row& row);

}  // namespace warpsweep
