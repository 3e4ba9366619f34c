#include "process/compile_pool.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "backends/compiling.h"
#include "backends/table.h"
#include "base/error.h"
#include "base/scratch_folder.h"

namespace warpsweep {

std::size_t default_jobs(bool opens_a_card) {
  cpu_set_t allowed;
  const std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // A context takes the card's memory, and is made one at a time.
  return std::min<std::size_t>(cores, opens_a_card ? 8 : 32);
}

std::size_t CompileOptions::jobs_on_this_machine(bool opens_a_card) const {
  return jobs > 0 ? jobs : default_jobs(opens_a_card);
}

CompilePool::CompilePool(DeviceInfo target, CompileOptions options)
    : target_(std::move(target)),
      options_(std::move(options)),
      opens_device_(compiling_opens_device(backend_of(target_), target_)) {
  options_.jobs = options_.jobs_on_this_machine(opens_device_ && target_.is_gpu);
  if (opens_device_ && target_.is_exclusive) options_.jobs = 1;
  scratch_prefix_ = fmt::format("warpsweep-{}-{}-", getpid(), std::random_device()());
  if (options_.uses_disk_cache) cache_.emplace(cache_folder() / "kernels", target_);
}

CompilePool::~CompilePool() {
  dismiss_workers();
  dismissed_.clear();
  remove_scratch_folders(scratch_prefix_);
  if (cache_) cache_->trim();
}

void CompilePool::share_device_with(std::function<Worker&()> host) {
  if (opens_device_ && target_.is_exclusive) host_ = std::move(host);
}

void CompilePool::dismiss_workers() {
  for (std::jthread& thread : threads_) {
    thread.request_stop();
    dismissed_.push_back(std::move(thread));
  }
  threads_.clear();
}

std::shared_future<CompilePool::Compiled> CompilePool::request(const Program& program, bool is_urgent) {
  constexpr std::size_t most_results = 1024;
  const std::scoped_lock lock(mutex_);
  if (!results_.contains(program.key)) {
    results_[program.key] = waiting_.emplace_back(Task{program}).result.get_future();
    result_order_.push_back(program.key);
    if (result_order_.size() > most_results) {
      results_.erase(result_order_.front());
      result_order_.pop_front();
    }
    if (host_) {
      compile(waiting_.back(), host_, {});
      waiting_.pop_back();
      return results_.at(program.key);
    }
    const std::size_t tasks_per_worker =
        opens_device_ && target_.is_gpu ? backend_of(target_).toolchains.front().compiles_per_opening : 1;
    if (++unfinished_ > threads_.size() * tasks_per_worker && threads_.size() < options_.jobs)
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    changed_.notify_all();
  }
  const auto queued = std::ranges::find_if(waiting_, [&](const Task& task) { return task.program.key == program.key; });
  if (is_urgent && queued != waiting_.end()) waiting_.splice(waiting_.begin(), waiting_, queued);
  return results_.at(program.key);
}

CompilePool::Compiled CompilePool::get(const Program& program) {
  try {
    return request(program, true).get();
  } catch (const PassingFault&) {
    const std::scoped_lock lock(mutex_);
    results_.erase(program.key);  // Other variants may share this compile.
    throw;
  }
}

bool CompilePool::is_busy_with(const Program& program) {
  const std::scoped_lock lock(mutex_);
  const auto result = results_.find(program.key);
  return result != results_.end() && result->second.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

void CompilePool::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unfinished_ == 0; });
}

void CompilePool::work(const std::stop_token& stop) {
  std::optional<Worker> worker;  // It dies with the thread that started it.
  const auto live_worker = [&]() -> Worker& {
    return worker && worker->is_alive() ? *worker : worker.emplace(options_.deadlines, options_.wrapper);
  };
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    compile(task, live_worker, stop);
    lock.lock();
    --unfinished_;
    changed_.notify_all();
  }
  lock.unlock();
}

CompilePool::Compiled CompilePool::compile_in(Worker& worker, const Program& program, const std::stop_token& stop) {
  worker.take_output();
  worker.send(protocol::Compile{program, target_, scratch_prefix_});
  return std::make_shared<CompiledProgram>(std::get<CompiledProgram>(worker.receive(stop)));
}

void CompilePool::compile(Task& task, const std::function<Worker&()>& live_worker, const std::stop_token& stop) {
  Compiled compiled;
  try {
    if (auto cached = cache_ ? cache_->find(task.program) : std::nullopt) {
      return task.result.set_value(std::make_shared<CompiledProgram>(std::move(*cached)));
    }
    compiled = retrying([&] { return compile_in(live_worker(), task.program, stop); });
  } catch (...) {
    return task.result.set_exception(std::current_exception());
  }
  task.result.set_value(compiled);
  if (cache_) cache_->store(task.program, *compiled);
}

}  // namespace warpsweep
