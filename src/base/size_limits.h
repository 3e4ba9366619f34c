#pragma once

#include <cstddef>
#include <cstdint>

// What a config may ask for, set far above real use. docs/config.md lists them.
namespace warpsweep::limits {

constexpr std::size_t config_bytes = 4U << 20U;
constexpr std::size_t source_bytes = 16U << 20U;
constexpr std::size_t compiled_bytes = 256U << 20U;
constexpr std::size_t nesting = 64;
constexpr std::size_t expression_depth = 200;
constexpr std::uint64_t operations = 20'000'000;
constexpr std::size_t list_items = 1'000'000;
constexpr std::size_t text_bytes = 65'536;
constexpr std::size_t names = 1000;
constexpr std::size_t steps = 100'000;
constexpr std::int64_t queues = 32;
constexpr std::uint64_t combinations_tried = 200'000'000;
constexpr std::size_t variants = 1'000'000;
constexpr std::int64_t buffer_bytes = std::int64_t{1} << 48U;

}  // namespace warpsweep::limits
