#include "worker/plan_runner.h"

#include <algorithm>

namespace warpsweep {

PlanRunner::PlanRunner(Device& device, const Plan& plan, Module* module, std::vector<GuardedBuffer*> buffers)
    : device_(device), plan_(plan), module_(module), buffers_(std::move(buffers)) {
  std::vector<BoundTextureObject> objects;
  for (const TextureObject& object : plan.texture_objects) {
    const auto array = std::ranges::find(plan.buffers, object.array, &Buffer::name);
    objects.push_back(
        {object, array == plan.buffers.end() ? nullptr : buffers_[array - plan.buffers.begin()]->texture()});
  }
  if (!plan.holds_expected_files) device.set_texture_objects(objects);
}

void PlanRunner::reset() {
  for (GuardedBuffer* buffer : buffers_) {
    if (buffer->description().is_reset_every_run()) buffer->refill();
  }
  // Other variants share the module, and may have left other data in its variables.
  for (GuardedBuffer* buffer : buffers_) {
    const Buffer& description = buffer->description();
    if (module_ && !description.variable.empty())
      device_.copy(buffer->memory(), *device_.variable_for(description, *module_), 0, description.bytes(), 0);
  }
}

void PlanRunner::collect() {
  for (GuardedBuffer* buffer : buffers_) {
    const Buffer& description = buffer->description();
    if (module_ && !description.variable.empty())
      device_.copy(*device_.variable_for(description, *module_), buffer->memory(), 0, description.bytes(), 0);
    buffer->collect();
  }
}

void PlanRunner::poison(Pattern pattern) {
  for (GuardedBuffer* buffer : buffers_) {
    if (buffer->description().fill.kind == Fill::Kind::none) buffer->poison(pattern);
    for (const bool is_after : {false, true}) buffer->set_guard(is_after, pattern);
  }
}

DeviceArgument PlanRunner::device_argument(const Argument& argument) const {
  if (argument.kind == Argument::Kind::shared) return {.shared_bytes = argument.shared_bytes};
  if (argument.kind == Argument::Kind::sampler) return {.sampler = argument.sampler};
  if (argument.kind == Argument::Kind::buffer) {
    GuardedBuffer& buffer = *buffers_[argument.buffer];
    if (buffer.texture()) return {.texture = buffer.texture()};
    if (argument.part) return {.memory = &buffer.part(*argument.part), .layout = &buffer.description()};
    return {.memory = &buffer.passed_memory(), .tensor_map = argument.tensor_map, .layout = &buffer.description()};
  }
  DeviceArgument value{.bytes = argument.bytes};
  for (const PointerField& field : argument.pointers)
    value.pointers.emplace_back(field.offset, &buffers_[field.buffer]->passed_memory());
  return value;
}

DeviceLaunch PlanRunner::device_launch(const Launch& launch) const {
  DeviceLaunch call{
      module_,      launch.kernel,         launch.work_group, launch.groups,       {}, launch.shared_bytes,
      launch.queue, launch.is_cooperative, launch.cluster,    launch.global_offset};
  for (const Argument& argument : launch.arguments) call.arguments.push_back(device_argument(argument));
  return call;
}

std::int64_t PlanRunner::resident_clusters(std::size_t step) const {
  return device_.resident_clusters(device_launch(std::get<Launch>(plan_.steps.at(step))));
}

void PlanRunner::enqueue(const Step& step, std::size_t queues) {
  if (const auto* launch = std::get_if<Launch>(&step)) {
    device_.launch(device_launch(*launch));
  } else if (const auto* transfer = std::get_if<Transfer>(&step)) {
    device_.copy(buffers_[transfer->from]->memory(), buffers_[transfer->to]->memory(), transfer->offset_bytes,
                 transfer->bytes, transfer->queue);
  } else {
    device_.join(queues);
  }
}

void PlanRunner::enqueue() {
  const std::size_t queues = plan_.queues();
  for (const Step& step : plan_.steps) enqueue(step, queues);
}

void PlanRunner::run_first(const PhaseListener& announce) {
  device_.finish();
  const std::size_t queues = plan_.queues();
  for (const Step& step : plan_.steps) {
    announce(Phase::starting);
    enqueue(step, queues);
    device_.wait_until_started();
    announce(Phase::running);
    device_.finish();
  }
  announce(Phase::preparing);
  collect();
}

void PlanRunner::run(const PhaseListener& announce) {
  device_.finish();
  announce(Phase::running);
  enqueue();
  device_.finish();
  announce(Phase::preparing);
  collect();
}

std::vector<double> PlanRunner::time_steps_us() {
  reset();
  const std::size_t queues = plan_.queues();
  std::vector<double> times_us;
  for (const Step& step : plan_.steps) {
    device_.start_timer(queues);
    enqueue(step, queues);
    device_.stop_timer(queues);
    times_us.push_back(device_.elapsed_us());
  }
  return times_us;
}

}  // namespace warpsweep
