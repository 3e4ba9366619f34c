#include "ptx/declarations.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "ptx/outline.h"

namespace warpsweep::ptx {
namespace {

std::optional<Shape> shape_after(std::string_view directive, Tokens directives) {
  Cursor cursor(Tokens(std::ranges::find(directives, directive), directives.end()));
  if (!cursor.skip(directive)) return std::nullopt;
  Shape shape;
  for (std::int64_t& size : shape.sizes) {
    const std::optional<std::uint64_t> written = literal_bits(cursor.take());
    if (!written || *written > std::numeric_limits<std::int64_t>::max()) return std::nullopt;
    size = static_cast<std::int64_t>(*written);
    if (!cursor.skip(",")) break;
  }
  return shape;
}

// Calls `visit` for each token of the kernel, and of the functions that it names.
void walk_from(const Function& kernel, const Outline& outline, const auto& visit) {
  std::map<std::string_view, Tokens> unvisited;
  for (const Function& function : outline.functions) {
    if (function.is_defined && !function.is_kernel) unvisited.emplace(function.name, function.body);
  }
  for (std::vector<Tokens> bodies{kernel.body}; !bodies.empty();) {
    const Tokens body = bodies.back();
    bodies.pop_back();
    for (const std::string_view token : body) {
      visit(token);
      if (const auto callee = unvisited.extract(token)) bodies.push_back(callee.mapped());
    }
  }
}

// The tokens that tie a kernel to its module. The compiler's own tables and strings never change.
std::set<std::string_view> ties_in(const Outline& outline) {
  std::set<std::string_view> ties{".callprototype", ".calltargets"};
  for (const Variable& variable : outline.variables) {
    const auto starts = [&](std::string_view start) { return variable.name.starts_with(start); };
    if (variable.space != Space::shared && !starts("__cudart") && !starts("$str") && !starts("__unnamed_"))
      ties.insert(variable.name);
  }
  for (const Function& function : outline.functions) {
    if (function.name != "vprintf" && function.name != "__assertfail") ties.insert(function.name);
  }
  for (const Function& function : outline.functions) {
    if (function.is_defined) ties.erase(function.name);
  }
  return ties;
}

Kernel describe_kernel(const Function& function, const Outline& outline, const std::set<std::string_view>& ties) {
  Kernel kernel{.name = std::string(function.name),
                .required_shape = shape_after(".reqntid", function.directives),
                .prints = false,
                .stands_alone = true};
  walk_from(function, outline, [&](std::string_view token) {
    kernel.prints |= token == "vprintf";
    kernel.stands_alone &= !ties.contains(token);
  });
  if (const std::optional<Shape> most = shape_after(".maxntid", function.directives)) {
    kernel.max_threads = most->total();
  }
  for (const Variable& parameter : function.parameters) {
    kernel.parameters.push_back({parameter.bytes, parameter.type.is_float(), parameter.is_array});
  }
  return kernel;
}

}  // namespace

Declarations read_declarations(std::string_view ptx) {
  const std::vector<std::string_view> tokens = tokenize(ptx);
  const Outline outline = read_outline(tokens);
  const std::set<std::string_view> ties = ties_in(outline);
  Declarations declarations;
  for (const Function& function : outline.functions) {
    if (function.is_kernel && function.is_defined)
      declarations.kernels.push_back(describe_kernel(function, outline, ties));
  }
  for (const Variable& variable : outline.variables) {
    if (variable.space == Space::constant)
      declarations.constants.push_back({std::string(variable.name), variable.bytes});
  }
  return declarations;
}

}  // namespace warpsweep::ptx
