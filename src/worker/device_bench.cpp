#include "worker/device_bench.h"

#include <algorithm>
#include <cmath>

namespace warpsweep {

DeviceBench::DeviceBench(Device& device, DeviceInfo info, std::vector<CompiledProgram> support,
                         const BenchOptions& options, PhaseListener announce)
    : device_(device),
      info_(std::move(info)),
      announce_(std::move(announce)),
      support_(device, info_, std::move(support), options.support_threads),
      pool_(support_, info_, options.seed, options.has_guards),
      verifier_(support_, announce_),
      stopwatch_(support_, options.reads_kernel_stamps) {
  if (options.reads_kernel_stamps) device.time_by_kernel_stamps();
  if (options.measures_energy) power_meter_.emplace(info_);
}

void DeviceBench::add_module(const std::string& key, const std::string& binary) {
  announce_(Phase::compiling);
  modules_[key] = device_.load(binary);
}

void DeviceBench::forget_plan(PlanId id) {
  plans_.erase(id);
  have_run_.erase(id);
}

void DeviceBench::forget_data() {
  verifier_.clear();
  pool_.clear();
}

// It holds on to its plan and module, since a kept output may have to be run again after both were forgotten.
Runnable DeviceBench::runnable(PlanId id) {
  const std::shared_ptr<const Plan> plan = plans_.at(id);
  const std::shared_ptr<Module> module = plan->program_key.empty() ? nullptr : modules_.at(plan->program_key);
  return {plan,
          [this, plan, module] { return PlanRunner(device_, *plan, module.get(), pool_.acquire(plan->buffers)); }};
}

PlanRunner DeviceBench::after_a_run(PlanId id) {
  PlanRunner ready = runner(id);
  verifier_.run_unchecked(ready);
  have_run_.insert(id);
  return ready;
}

void DeviceBench::keep(PlanId id) { verifier_.keep(id, runnable(id)); }

Agreement DeviceBench::check(PlanId id, const std::vector<PlanId>& against) {
  have_run_.insert(id);
  return verifier_.check(id, runnable(id), against);
}

void DeviceBench::run_unchecked(PlanId id) { after_a_run(id); }

PlanRunner DeviceBench::ready_for_timing(PlanId id) {
  PlanRunner ready = have_run_.contains(id) ? runner(id) : after_a_run(id);
  announce_(Phase::sampling);
  return ready;
}

Sample DeviceBench::sample(PlanId id, Cache cache, std::optional<double> estimate_us) {
  PlanRunner ready = ready_for_timing(id);
  return stopwatch_.sample(ready, cache, estimate_us);
}

double DeviceBench::watts(PlanId id, double run_us) {
  PlanRunner ready = ready_for_timing(id);
  // Long enough that the pause after each burst does not count.
  const auto runs = static_cast<std::int64_t>(std::clamp(20'000 / std::max(run_us, 5.0), 1.0, 2000.0));
  if (!power_meter_) power_meter_.emplace(info_);
  return power_meter_->watts_during([&] {
    announce_(Phase::sampling);
    for (std::int64_t run = 0; run < runs; ++run) {
      ready.reset();
      device_.join(ready.plan().queues());
      ready.enqueue();
      device_.join(ready.plan().queues());
    }
    device_.finish();
  });
}

std::vector<double> DeviceBench::time_steps(PlanId id) { return ready_for_timing(id).time_steps_us(); }

std::vector<double> DeviceBench::read_counters(PlanId id, Cache cache, const std::vector<std::string>& names) {
  PlanRunner ready = after_a_run(id);
  const auto prepare = [&] {
    ready.reset();
    if (cache == Cache::cold) support_.evict_cache();
    device_.finish();
  };
  return device_.read_counters(names, prepare, [&] {
    ready.enqueue();
    device_.finish();
  });
}

std::string DeviceBench::run_instrumented(PlanId id, const FindingsLayout& layout) {
  PlanRunner ready = runner(id);
  Memory& memory = ready.buffers().back()->memory();
  support_.fill({&memory, Scalar::u32, 0, layout.fixed_bytes / 4}, {Fill::Kind::constant}, 0);
  if (!layout.start.empty()) device_.write(memory, 0, layout.start);
  ready.reset();
  ready.run_first(announce_);
  const auto logged = static_cast<std::int64_t>(support_.read_bits({&memory, Scalar::u32, 0, 1}, 0));
  std::string findings(layout.fixed_bytes + layout.record_bytes * std::min(logged, layout.most_records), '\0');
  device_.read(memory, 0, findings);
  return findings;
}

std::vector<Metric> DeviceBench::summarize(PlanId id, const std::vector<std::string>& buffers) {
  const PlanRunner ready = after_a_run(id);
  std::vector<Metric> figures;
  for (GuardedBuffer* buffer : ready.buffers()) {
    const std::string& name = buffer->description().name;
    if (std::ranges::find(buffers, name) == buffers.end()) continue;
    const Region region = buffer->region();
    double least = INFINITY;
    double greatest = -least;
    double sum = 0;
    for (const std::uint64_t bits : support_.read_bits(region, 0, region.scalars)) {
      const bool is_unwritten = buffer->description().fill.kind == Fill::Kind::none && bytes_of(region.scalar) >= 4 &&
                                bits == buffer->poison_bits(Pattern::first);
      const double number = is_unwritten ? NAN : static_cast<double>(decode(region.scalar, bits));
      least = std::min(least, number);
      greatest = std::max(greatest, number);
      sum += number;
    }
    if (!std::isfinite(sum)) continue;
    figures.insert(figures.end(), {{name + ".min", least},
                                   {name + ".mean", sum / static_cast<double>(region.scalars)},
                                   {name + ".max", greatest}});
  }
  return figures;
}

void DeviceBench::save(PlanId id, const std::filesystem::path& folder) {
  PlanRunner ready = runner(id);
  ready.reset();
  for (GuardedBuffer* buffer : ready.buffers()) {
    if (buffer->description().role == Role::inout) buffer->save(folder / (buffer->description().name + ".before.npy"));
  }
  verifier_.run_unchecked(ready);
  for (GuardedBuffer* buffer : ready.buffers()) {
    if (buffer->description().role != Role::scratch) buffer->save(folder / (buffer->description().name + ".npy"));
  }
}

}  // namespace warpsweep
