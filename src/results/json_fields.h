#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/results.h"

namespace warpsweep {

constexpr std::int64_t results_format_version = 1;

// The parts of results.json. What is not known is null. Reading throws nlohmann's exceptions or InputError.
nlohmann::ordered_json json_of(const Row& row);
nlohmann::ordered_json json_of(const Verdict& verdict);
nlohmann::ordered_json json_of(const DeviceInfo& device);
nlohmann::ordered_json setup_json_of(const Results& results);  // All but the rows and verdicts.

Row row_from(const nlohmann::ordered_json& json);
Verdict verdict_from(const nlohmann::ordered_json& json);
Results setup_from(const nlohmann::ordered_json& json);

// Bytes that are not UTF-8, as in a compiler's message, become U+FFFD.
std::string dump(const nlohmann::ordered_json& json, int indent = -1);

}  // namespace warpsweep
