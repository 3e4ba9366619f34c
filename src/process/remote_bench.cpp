#include "process/remote_bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "base/error.h"

namespace warpsweep {

RemoteBench::RemoteBench(DeviceInfo device, BenchOptions options, CompileOptions worker_options, CompilePool& compiler,
                         std::vector<Program> support, std::unique_ptr<Worker> worker,
                         std::set<AddressRange> fixed_ranges)
    : device_(std::move(device)),
      options_(options),
      worker_options_(std::move(worker_options)),
      compiler_(compiler),
      support_(std::move(support)),
      worker_(std::move(worker)),
      fixed_ranges_(std::move(fixed_ranges)) {
  open();
  compiler_.share_device_with([this]() -> Worker& {
    reach(State::open);
    return *worker_;
  });
  for (const Program& part : support_) compiler_.prefetch(part);
}

// Does not wait, so that the context is made while the kernels compile.
void RemoteBench::open() {
  if (!worker_ || !worker_->is_alive()) {
    worker_.reset();  // First, or the old one's memory would still be taken.
    worker_ = std::make_unique<Worker>(worker_options_.deadlines, worker_options_.wrapper);
  }
  worker_->send(protocol::OpenDevice{device_, fixed_ranges_, has_many_queues_});
  state_ = State::opening;
  modules_.clear();
  plans_.clear();
  outputs_.clear();
}

void RemoteBench::advance_to(State wanted) {
  if (!worker_->is_alive()) open();
  if (state_ == State::opening) {
    worker_->receive();
    state_ = State::open;
  }
  if (state_ >= wanted) return;
  protocol::StartBench request{{}, options_};
  for (const Program& part : support_) {
    for (const CompiledKernel& kernel : request.support.emplace_back(*compiler_.get(part)).kernels)
      request.options.support_threads =
          std::min(request.options.support_threads, kernel.max_threads.value_or(device_.max_threads));
  }
  worker_->ask(request);
  state_ = State::started;
}

void RemoteBench::reach(State wanted) {
  try {
    retrying([&] { advance_to(wanted); });
  } catch (const RowFailure& failure) {
    worker_->end();
    throw NoDeviceError(fmt::format("{} ({}) cannot be used: {}", device_.id, device_.name, failure.what()));
  }
}

void RemoteBench::start() { reach(State::started); }

bool RemoteBench::plan_next_worker_for(const Plan& plan) {
  std::set<AddressRange> needed = plan.fixed_ranges();
  const auto is_in_the_way = [&](const AddressRange& held) {
    const AddressRange pages{held.start / address_page * address_page, round_up(held.end, address_page)};
    return !needed.contains(held) && std::ranges::any_of(needed, [&](const AddressRange& range) {
      return range.is_on_host != held.is_on_host && range.overlaps(pages);
    });
  };
  const bool lacks_addresses =
      std::erase_if(fixed_ranges_, is_in_the_way) > 0 || !std::ranges::includes(fixed_ranges_, needed);
  const bool lacks_queues = plan.queues() > 1 && device_.vendor == Vendor::nvidia && !has_many_queues_;
  fixed_ranges_.merge(needed);
  has_many_queues_ |= lacks_queues;
  return lacks_addresses || lacks_queues;
}

void RemoteBench::load(const Job& job) {
  if (plan_next_worker_for(job.plan)) {
    worker_->end();
    throw PassingFault("the worker was opened without the addresses or queues that it needs");
  }
  start();
  worker_->limit_runs_to(run_limit_s(job));
  const std::string& key = job.plan.program_key;
  if (job.program && !modules_.contains(key)) {
    worker_->ask(protocol::AddModule{key, job.program->binary});
    modules_.insert(key);
  }
  if (plans_.insert(job.id).second) worker_->ask(protocol::AddPlan{job.id, job.plan});
}

// A loop may never end on values that the user did not choose, and that is not worth a long wait.
double RemoteBench::run_limit_s(const Job& job) const {
  const double usual_s = worker_options_.deadlines.run_s;
  return job.plan.is_second_look ? std::min(usual_s, 2 + 10 * last_check_s_) : usual_s;
}

void RemoteBench::hold_output(const Job& job) {
  start();
  if (outputs_.contains(job.id)) return;
  ask_once(job, protocol::Keep{job.id});
  outputs_.insert(job.id);
}

void RemoteBench::keep(const Job& job) {
  retrying([&] { hold_output(job); });
  kept_.try_emplace(job.id, job);
}

Agreement RemoteBench::check(const Job& job, const std::vector<PlanId>& against) {
  auto agreement = retrying([&] {
    for (const PlanId id : against) hold_output(kept_.at(id));
    const double start_s = monotonic_s();
    auto answer = ask_once<Agreement>(job, protocol::Check{job.id, against});
    if (!job.plan.is_second_look) last_check_s_ = monotonic_s() - start_s;
    return answer;
  });
  if (!agreement.match) {
    outputs_.insert(job.id);
    kept_.try_emplace(job.id, job);
  }
  return agreement;
}

void RemoteBench::run_in_one_worker(const std::vector<const Job*>& jobs) {
  retrying([&] {
    for (const Job* job : jobs) ask_once(*job, protocol::RunUnchecked{job->id});
  });
}

// Requests go out ahead of the answers, so that the device does not wait for the main process between samples.
std::vector<RemoteBench::SampleResult> RemoteBench::sample(const std::vector<SampleOrder>& orders, Cache cache) {
  std::vector<SampleResult> results;
  std::size_t sent = 0;
  const auto next_sample = [&] {
    if (!worker_->is_alive() || sent <= results.size()) {
      sent = results.size();
      load(*orders[sent].job);
    }
    for (; sent < orders.size() && plans_.contains(orders[sent].job->id); ++sent)
      worker_->send(protocol::TakeSample{orders[sent].job->id, cache, orders[sent].estimate_us});
    return std::get<Sample>(worker_->receive());
  };
  while (results.size() < orders.size()) {
    try {
      results.emplace_back(retrying(next_sample));
    } catch (const RowFailure& failure) {
      results.emplace_back(failure);
    }
  }
  return results;
}

std::optional<CardState> RemoteBench::card_state() {
  if (device_.vendor != Vendor::nvidia || (card_state_ && monotonic_s() - watched_at_s_ < 0.1)) return card_state_;
  start();
  try {
    constexpr std::uint32_t over_two_time_slices_us = 5000;
    card_state_ = worker_->ask<CardState>(protocol::WatchCard{over_two_time_slices_us});
  } catch (const RowFailure&) {
    card_state_.reset();
  }
  watched_at_s_ = monotonic_s();
  return card_state_;
}

std::vector<double> RemoteBench::read_counters(const Job& job, Cache cache, const std::vector<std::string>& names) {
  if (device_.is_exclusive) worker_->release();
  if (!counting_)
    counting_ =
        std::make_unique<RemoteBench>(device_, BenchOptions{options_.seed}, worker_options_, compiler_, support_);
  // On an exclusive device it must be gone before the next timing, also after a failure.
  const std::unique_ptr<RemoteBench> leaving = device_.is_exclusive ? std::move(counting_) : nullptr;
  return (leaving ? leaving : counting_)
      ->ask_about<std::vector<double>>(job, protocol::ReadCounters{job.id, cache, names});
}

void RemoteBench::forget(const protocol::Forget& request) {
  if (state_ != State::started || !worker_->is_alive()) return;
  try {
    worker_->ask(request);
  } catch (const RowFailure&) {
    worker_->end();  // Its successor holds nothing.
  }
}

void RemoteBench::forget_plans_except(const std::vector<const Job*>& jobs) {
  if (counting_) counting_->forget_data();
  std::set<PlanId> plans;
  std::set<std::string> modules;
  for (const Job* job : jobs) {
    plans.insert(plans_.extract(job->id));
    modules.insert(modules_.extract(job->plan.program_key));
  }
  // Loading a module can take as long as compiling it, and the next problem often needs the same ones.
  constexpr std::size_t spare_modules = 64;
  if (modules_.size() <= spare_modules) modules.merge(modules_);
  forget({.plans = {plans_.begin(), plans_.end()}, .modules = {modules_.begin(), modules_.end()}});
  plans_ = std::move(plans);
  modules_ = std::move(modules);
}

void RemoteBench::forget_output(PlanId id) {
  kept_.erase(id);
  if (outputs_.erase(id) > 0) forget({.outputs = {id}});
}

void RemoteBench::forget_data() {
  forget_plans_except({});
  kept_.clear();
  outputs_.clear();
  forget({.all_data = true});
}

}  // namespace warpsweep
