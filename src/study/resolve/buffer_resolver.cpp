#include "study/resolve/buffer_resolver.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/size_limits.h"
#include "base/units.h"
#include "study/expression/operators.h"
#include "study/model/memory_names.h"
#include "study/resolve/data_file.h"

namespace warpsweep {
namespace {

Fill random_fill(Scalar scalar, const Value& low, const Value& high) {
  if (!apply_comparison(Operator::less, low, high)) throw InputError("LOW must be less than HIGH");
  if (is_float(scalar)) return {Fill::Kind::random, encode(scalar, low), encode(scalar, high)};
  return {Fill::Kind::random, encode(scalar, low), encode(scalar, Value(whole_number(high) - 1))};
}

// Floats are positive, so that sums do not cancel; integers are small, so that products do not overflow.
Fill default_random_fill(Scalar scalar) {
  const std::int64_t integer_bound = scalar == Scalar::i8 ? 128 : 256;
  return random_fill(scalar, Value(std::int64_t{0}), Value(is_float(scalar) ? 1 : integer_bound));
}

Fill resolve_fill(const FillSpec& spec, const Buffer& buffer, Scope& scope, const Folder& folder) {
  const Scalar scalar = buffer.type.scalar;
  const auto& operands = spec.operands;
  switch (spec.kind) {
    case Fill::Kind::constant:
      return {spec.kind, resolve_bits(operands[0], scalar, scope)};
    case Fill::Kind::file:
      return fill_from_file(folder.path / scope.text(operands[0]), buffer);
    case Fill::Kind::random:
      return operands.empty() ? default_random_fill(scalar)
                              : random_fill(scalar, scope.evaluate(operands[0]), scope.evaluate(operands[1]));
    default:
      // An iota of integers may wrap round. Otherwise the last index must fit.
      if (spec.kind == Fill::Kind::permutation || is_float(scalar)) encode(scalar, Value(buffer.scalars() - 1));
      return {spec.kind};
  }
}

void resolve_layout(const ArgumentSpec& spec, Scope& scope, Buffer& buffer) {
  Shape extent;
  for (std::size_t i = 0; i < spec.extent.size(); ++i) extent.sizes.at(i) = scope.integer(spec.extent[i], 1);
  const auto check_size = [&](std::int64_t count, std::int64_t each_bytes) {
    if (count <= limits::buffer_bytes / each_bytes) return;
    throw InputError(fmt::format("'{}', with {} elements, is larger than the limit of {}", spec.name, extent.text(),
                                 format_bytes(limits::buffer_bytes)));
  };
  check_size(extent.total(), buffer.type.bytes());
  buffer.width = extent[0];
  buffer.height = extent[1] * extent[2];
  buffer.depth = extent[2];
  buffer.pitch_bytes = spec.pitch ? scope.integer(*spec.pitch, buffer.row_bytes()) : buffer.row_bytes();
  check_size(buffer.height, buffer.pitch_bytes);
  if (buffer.pitch_bytes % bytes_of(buffer.type.scalar) != 0) {
    throw InputError(fmt::format("a pitch of {} bytes misaligns rows of {}", buffer.pitch_bytes, buffer.type.name()));
  }
}

void check_space(const Buffer& buffer) {
  if (buffer.space == Space::private_) throw InputError("an argument cannot be in private memory");
  if (buffer.space == Space::constant && buffer.role != Role::input)
    throw InputError(fmt::format("kernels only read constant memory, so '{}' must be an input", buffer.name));
  const Scalar scalar = buffer.type.scalar;
  if (buffer.space != Space::texture || is_float(scalar)) return;
  if (buffer.sampler.as_float && bytes_of(scalar) > 2) throw InputError("'as_float' takes integers of 8 or 16 bits");
  if (buffer.sampler.linear && !buffer.sampler.as_float)
    throw InputError("a linear filter on integers needs \"as_float\": true");
}

}  // namespace

ElementType resolve_type(const ArgumentSpec& spec, Scope& scope) {
  return located(spec.type.where(), [&] { return parse_element_type(scope.text(spec.type)); });
}

Space resolve_space(const ArgumentSpec& spec, Scope& scope) {
  if (!spec.space) return Space::global;
  const Expression& space = *spec.space;
  return located(space.where(), [&] { return parse_space(scope.text(space)); });
}

std::uint64_t resolve_bits(const Expression& expression, Scalar scalar, Scope& scope) {
  return located(expression.where(), [&] { return encode(scalar, scope.evaluate(expression)); });
}

Buffer resolve_buffer(const ArgumentSpec& spec, Scope& scope, const Folder& folder) {
  Buffer buffer{.name = spec.name,
                .type = resolve_type(spec, scope),
                .role = spec.role,
                .space = resolve_space(spec, scope),
                .reduce = spec.reduce,
                .sampler = spec.sampler,
                .variable = spec.variable,
                .order = spec.order,
                .has_row_table = spec.has_row_table,
                .native = spec.native,
                .integers = spec.integers};
  buffer.is_surface = buffer.space == Space::texture && buffer.role != Role::input;
  if (spec.address) buffer.placement = {*spec.address};
  located(spec.where, [&] {
    resolve_layout(spec, scope, buffer);
    check_space(buffer);
  });
  if (spec.fill) {
    const FillSpec& fill = *spec.fill;
    buffer.fill = located(fill.where, [&] { return resolve_fill(fill, buffer, scope, folder); });
  } else if (!spec.value.empty()) {  // A scalar in constant memory.
    if (spec.value.size() > 1) throw LocatedError(spec.where, "a value in constant memory takes one number");
    buffer.fill = {Fill::Kind::constant, resolve_bits(spec.value.front(), buffer.type.scalar, scope)};
  } else if (buffer.role == Role::input || buffer.role == Role::inout) {
    buffer.fill = default_random_fill(buffer.type.scalar);
    buffer.fill.is_default = true;
  }
  return buffer;
}

void add_guards_to_placements(std::vector<Buffer>& buffers) {
  constexpr std::int64_t widest_guard = 1 << 20;
  std::vector<Buffer*> placed;
  for (Buffer& buffer : buffers) {
    if (buffer.placement) placed.push_back(&buffer);
  }
  const auto start_of = [](const Buffer* buffer) { return buffer->placement.value_or(Placement{}).address; };
  std::ranges::sort(placed, {}, start_of);
  const bool has_pinned = std::ranges::count(placed, Space::pinned, &Buffer::space) > 0;
  const auto gap_before = [&](std::size_t i) {
    if (i == 0 || i == placed.size()) return 2 * widest_guard;
    const std::int64_t gap = start_of(placed[i]) - start_of(placed[i - 1]) - placed[i - 1]->bytes();
    if (gap < 0) throw InputError(fmt::format("'{}' overlaps '{}'", placed[i - 1]->name, placed[i]->name));
    return std::min(gap, 2 * widest_guard);
  };
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const std::int64_t start = start_of(placed[i]);
    const std::int64_t step = bytes_of(placed[i]->type.scalar);
    if (start % step != 0) throw InputError(fmt::format("the address of '{}' misaligns its type", placed[i]->name));
    const auto half_of = [&](std::int64_t gap) { return gap / 2 / step * step; };
    const std::int64_t end = start + placed[i]->bytes();
    // The next block of addresses may be the driver's own, as it is below a memory pool. The next page may be in
    // another kind of memory.
    const std::int64_t unit = has_pinned ? address_page : address_block;
    placed[i]->placement = {
        start,
        {std::max(start - half_of(gap_before(i)), start / unit * unit),
         std::min(end + half_of(gap_before(i + 1)), round_up(end, unit)), placed[i]->space == Space::pinned}};
  }
}

}  // namespace warpsweep
