#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/shape.h"

namespace warpsweep::ptx {

struct Parameter {
  std::uint64_t bytes;
  bool is_float;
  bool is_aggregate;  // .b8 name[N]
};

struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
  std::optional<std::int64_t> max_threads;  // .maxntid, the product
  std::optional<Shape> required_shape;      // .reqntid
  bool prints;                              // Calls vprintf, itself or through other functions.
  // It uses no variable of its module, and no function by address or from elsewhere. So another module may hold it.
  bool stands_alone;
};

// A module-level .const variable.
struct Constant {
  std::string name;
  std::uint64_t bytes;
};

struct Declarations {
  std::vector<Kernel> kernels;
  std::vector<Constant> constants;
};

// What a PTX module declares. Text that makes no sense is passed over.
Declarations read_declarations(std::string_view ptx);

}  // namespace warpsweep::ptx
