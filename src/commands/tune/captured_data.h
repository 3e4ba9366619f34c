#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "plan/element_type.h"

// Gives types to the bytes that a program passed.
namespace warpsweep {

// An argument's keys: a number where the bytes are one of that type, and otherwise a struct of their bits.
nlohmann::ordered_json value_keys(const std::vector<std::uint8_t>& bytes, const std::optional<ElementType>& type);

// Changes about one value in a thousand, but not many more than `most`. Other links to the file keep their data.
void add_flaws(const std::filesystem::path& file, Scalar scalar, std::uint64_t most);

// Whether some of the floats are infinite or NaN, and all the others zero.
bool has_only_non_numbers(const std::filesystem::path& file, Scalar scalar);

// Whether most of the floats that differ do so only in their last places. It looks at the first many of them.
bool differ_mostly_in_last_places(const std::filesystem::path& before, const std::filesystem::path& after,
                                  Scalar scalar);

// Empty at the end of the file. A last part of a word is filled up with zeros.
std::vector<std::uint64_t> next_words(std::ifstream& file);

}  // namespace warpsweep
