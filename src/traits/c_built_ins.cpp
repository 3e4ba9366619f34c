#include "base/text.h"
#include "traits/c_flow.h"

namespace warpsweep::flow {
namespace {

Name index_along(Flow& flow, const std::string& function, std::size_t axis) {
  const auto index = [&](Index kind) { return Flow::index(kind, axis); };
  const auto times_size = [&](Index kind) {
    return flow.compute(Op::multiply, {index(kind), index(Index::group_size)});
  };
  if (function == "get_global_id") return flow.compute(Op::add, {times_size(Index::group), index(Index::thread)});
  if (function == "get_global_size") return times_size(Index::group_count);
  if (function == "get_local_id") return flow.compute(Op::copy, {index(Index::thread)});
  if (function == "get_group_id") return flow.compute(Op::copy, {index(Index::group)});
  return flow.compute(Op::copy, {index(function == "get_num_groups" ? Index::group_count : Index::group_size)});
}

Name index_along_any(Flow& flow, const std::string& function) {
  return flow.compute(Op::other,
                      {index_along(flow, function, 0), index_along(flow, function, 1), index_along(flow, function, 2)});
}

std::optional<Name> call_for_index(Flow& flow, const std::string& function, Name axis) {
  if (function == "get_global_linear_id") return index_along_any(flow, "get_global_id");
  if (function == "get_local_linear_id" ||
      (function.starts_with("get_") && function.find("sub_group") != std::string::npos))
    return index_along_any(flow, "get_local_id");
  if (!is_any(function,
              "get_global_id get_global_size get_local_id get_local_size get_enqueued_local_size get_group_id "
              "get_num_groups"))
    return std::nullopt;
  const auto number = flow.numbers.find(axis);
  if (number == flow.numbers.end()) return index_along_any(flow, function);
  return number->second < 3 ? index_along(flow, function, number->second) : flow.fresh();
}

}  // namespace

Name call_built_in(Flow& flow, const std::string& function, const std::vector<Name>& arguments) {
  const auto argument = [&](std::size_t i) { return i < arguments.size() ? arguments[i] : Flow::nothing; };
  KernelTraits& traits = flow.traits;
  const bool is_asynchronous = function.starts_with("async_work_group");
  traits.uses_warps |= function.find("sub_group") != std::string::npos || is_any(function, "asm __asm__");
  traits.has_barrier |= function == "barrier" || function.starts_with("work_group_") || is_asynchronous;
  traits.has_shared_memory |= is_asynchronous;
  traits.prints |= function == "printf";
  traits.acts_elsewhere |= is_any(function, "enqueue_kernel write_pipe read_pipe asm __asm__");
  flow.hides_accesses |= is_asynchronous;
  if (const auto index = call_for_index(flow, function, argument(0))) return *index;
  if (function.starts_with("atomic_") || function.starts_with("atom_")) {
    if (function.starts_with("atomic_work_item_fence")) return flow.fresh();
    const Name old = flow.compute(Op::atomic, {argument(0), argument(1)});
    if (function.ends_with("xchg") && traits.atomic_float_bytes > 0)
      flow.mark_last(traits.atomic_float_bytes == 4 ? Bits::f32 : Bits::f64);
    return old;
  }
  if (function.starts_with("vload")) return flow.compute(Op::load, {flow.compute(Op::add, {argument(0), argument(1)})});
  if (function.starts_with("vstore"))
    return flow.compute(Op::store, {flow.compute(Op::add, {argument(1), argument(2)}), argument(0)});
  if (function.starts_with("read_image") && !arguments.empty())
    return flow.compute(
        Op::load, {flow.compute(Op::add, {argument(0), argument(std::min<std::size_t>(arguments.size() - 1, 2))})});
  if (function.starts_with("write_image"))
    return flow.compute(Op::store, {flow.compute(Op::add, {argument(0), argument(1)}), argument(2)});
  // These return a second result through their last argument.
  if (is_any(function, "sincos modf fract frexp lgamma_r remquo") && !arguments.empty())
    flow.compute(Op::store, {arguments.back(), argument(0)});
  if (is_any(function, "mul24 mad24")) {
    const Name product = flow.compute(Op::multiply, {argument(0), argument(1)});
    return function == "mul24" ? product : flow.compute(Op::add, {product, argument(2)});
  }
  return flow.compute(Op::other, arguments);
}

}  // namespace warpsweep::flow
