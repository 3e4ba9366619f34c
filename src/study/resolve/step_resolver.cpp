#include "study/resolve/step_resolver.h"

#include <fmt/format.h>

#include "base/size_limits.h"
#include "base/text.h"
#include "study/resolve/argument_resolver.h"

namespace warpsweep {
namespace {

class StepResolver {
 public:
  StepResolver(const Recipe& recipe, const Shape& work_group, Scope& scope)
      : work_group_(work_group), scope_(scope), arguments_(recipe, scope, result.plan) {}

  void add(const std::vector<StepSpec>& steps) {
    for (const StepSpec& step : steps) located(step.where, [&] { add(step); });
  }

  ResolvedSteps result;

 private:
  void count_step() {
    if (++steps_seen_ > limits::steps) throw InputError(fmt::format("more steps than the limit of {}", limits::steps));
  }

  void add(const StepSpec& step) {
    if (!scope_.holds(step.when)) return;
    count_step();
    const std::int64_t queue = step.queue ? scope_.integer(*step.queue, 0) : 0;
    if (queue >= limits::queues)
      throw InputError(fmt::format("queue {} is past the limit of {} queues", queue, limits::queues));
    switch (step.kind) {
      case StepSpec::Kind::launch:
        result.plan.steps.emplace_back(launch(step.launch, queue));
        break;
      case StepSpec::Kind::transfer:
        result.plan.steps.emplace_back(transfer(step, queue));
        break;
      case StepSpec::Kind::join:
        result.plan.steps.emplace_back(Join{});
        break;
      case StepSpec::Kind::block:
        step.loop ? repeat(*step.loop, step.steps) : add(step.steps);
        break;
    }
  }

  void repeat(const Axis& loop, const std::vector<StepSpec>& body) {
    for (const Expression& expression : loop.values) {
      const Value values = scope_.evaluate(expression);
      for (const Value& value : values.is_list() ? values.list() : Value::List{values}) {
        count_step();
        scope_.set(loop.name, value);
        add(body);
      }
    }
  }

  Launch launch(const LaunchSpec& spec, std::size_t queue) {
    Launch launch{.kernel = spec.kernel ? trimmed(scope_.text(*spec.kernel)) : "",
                  .work_group = spec.work_group.empty() ? work_group_ : resolve_shape(spec.work_group, scope_),
                  .groups = resolve_shape(spec.grid, scope_),
                  .shared_bytes = spec.shared_bytes ? scope_.integer(*spec.shared_bytes, 0) : 0,
                  .arguments = arguments_.arguments(spec.arguments),
                  .queue = queue,
                  .is_cooperative = spec.cooperative && scope_.holds(spec.cooperative),
                  .cluster = resolve_shape(spec.cluster, scope_),
                  .waves = spec.waves ? scope_.integer(*spec.waves, 1) : 0};
    for (std::size_t axis = 0; axis < spec.global_offset.size(); ++axis)
      launch.global_offset.at(axis) = scope_.integer(spec.global_offset[axis], 0);
    if (launch.shared_bytes > limits::buffer_bytes)
      throw InputError("'shared_bytes' is larger than the limit on a buffer");
    for (const Argument& argument : launch.arguments) {
      if (argument.kind == Argument::Kind::buffer && result.plan.buffers[argument.buffer].space == Space::pageable) {
        throw InputError(fmt::format("a kernel cannot reach pageable memory; only copy '{}'", argument.name));
      }
    }
    if (launch.work_group.dimensions() > spec.grid.size() && !spec.grid_counts_groups) {
      result.skip_reason = fmt::format("the shape has {} dimensions, but the grid has {}",
                                       launch.work_group.dimensions(), spec.grid.size());
    }
    for (std::size_t axis = 0; axis < spec.grid.size() && !spec.grid_counts_groups; ++axis) {
      if (axis > 0 && launch.groups[axis] == 1 && launch.work_group[axis] > 1) {
        result.warning = fmt::format(
            "the grid's size along {} is 1 and was rounded up to the shape's, so most threads idle or repeat work",
            "xyz"[axis]);
      }
      launch.groups.sizes.at(axis) =
          round_up(ceil_div(launch.groups[axis], launch.work_group[axis]), launch.cluster[axis]);
    }
    return launch;
  }

  Transfer transfer(const StepSpec& step, std::size_t queue) {
    Transfer transfer{
        .from = arguments_.buffer_named(step.from), .to = arguments_.buffer_named(step.to), .queue = queue};
    const Buffer& from = result.plan.buffers[transfer.from];
    const Buffer& to = result.plan.buffers[transfer.to];
    const std::int64_t elements = std::min(from.bytes(), to.bytes()) / from.type.bytes();
    const std::int64_t offset = step.offset ? scope_.integer(*step.offset, 0) : 0;
    const std::int64_t count = step.count ? scope_.integer(*step.count, 1) : from.bytes() / from.type.bytes() - offset;
    if (count < 1 || offset > elements - count) {
      throw InputError(
          fmt::format("{} elements from index {} do not fit in both '{}' and '{}'", count, offset, from.name, to.name));
    }
    if (to.role == Role::input)
      throw InputError(fmt::format("'{}' is an input; to be copied to, it needs another role", to.name));
    if (transfer.from == transfer.to || (is_host(from.space) && is_host(to.space)) || from.space == Space::texture ||
        to.space == Space::texture) {
      throw InputError("a copy needs two buffers, neither a texture, and at least one on the device");
    }
    transfer.offset_bytes = offset * from.type.bytes();
    transfer.bytes = count * from.type.bytes();
    return transfer;
  }

  Shape work_group_;
  Scope& scope_;
  ArgumentResolver arguments_;
  std::size_t steps_seen_ = 0;
};

}  // namespace

Shape resolve_shape(const std::vector<Expression>& sizes, Scope& scope) {
  Shape shape;
  for (std::size_t i = 0; i < sizes.size(); ++i) shape.sizes.at(i) = scope.integer(sizes[i], 1);
  return shape;
}

ResolvedSteps resolve_steps(const Recipe& recipe, const std::vector<StepSpec>& steps, const Shape& work_group,
                            Scope& scope) {
  StepResolver resolver(recipe, work_group, scope);
  resolver.add(steps);
  if (resolver.result.plan.steps.empty() && !recipe.program)
    resolver.result.skip_reason = "no step applies to this variant";
  return std::move(resolver.result);
}

}  // namespace warpsweep
