#pragma once

#include <iosfwd>

#include "results/results.h"

namespace warpsweep {

std::string results_json(const Results& results);
std::string results_csv(const Results& results);
std::string devices_json(const DeviceList& list);

// Room for `rows_expected` is set aside at once. Throws InputError.
Results parse_results_json(std::istream& text, std::size_t rows_expected);

}  // namespace warpsweep
