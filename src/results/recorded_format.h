#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/results.h"

namespace warpsweep {

// Of the device in another tuner's file.
constexpr const char* recorded_backend = "recorded";
constexpr const char* unnamed_recording = "recorded";  // The study of a file that names no kernel.

// A T4 file or a Kernel Tuner cache, as results with verdicts. None where it is neither. Throws InputError.
std::optional<Results> recorded_results(const nlohmann::ordered_json& json);

// Of those files: Python writes NaN and Infinity, and Kernel Tuner closes its cache only when it ends well.
std::string as_strict_json(std::string text);

}  // namespace warpsweep
