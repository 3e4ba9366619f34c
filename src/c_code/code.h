#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpsweep::c_code {

// C, as a row of tokens. The file may be broken anywhere, so every helper takes any index and unbalanced brackets.
using Tokens = std::vector<std::string>;
using Code = std::span<const std::string>;

Tokens c_tokens(std::string_view text);

const std::string& at(Code code, std::size_t i);  // Empty outside the code.
Code between(Code code, std::size_t first, std::size_t end);
bool has(Code code, std::string_view token);
std::size_t position(Code code, std::string_view token);  // The code's size where there is none.

// The bracket that closes the one at `open`, which may be a template's '<'.
std::size_t closing(Code code, std::size_t open);
Code inside(Code code, std::size_t open);

// The first of `stops` outside brackets, or a closing bracket that was not opened.
std::size_t next_stop(Code code, std::size_t start, std::string_view stops);
std::vector<Code> split_at(Code code, std::string_view separators);
std::vector<Code> split_declarations(Code code);  // At commas, but not those of a template's arguments.

// The value of an integer expression without names.
std::optional<std::int64_t> constant_value(Code code);

}  // namespace warpsweep::c_code
