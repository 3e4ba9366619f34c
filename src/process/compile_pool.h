#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <thread>

#include "plan/bench.h"
#include "process/compile_cache.h"
#include "process/worker.h"

namespace warpsweep {

struct CompileOptions {
  std::size_t jobs = 0;  // 0 suits the machine and the device.
  Deadlines deadlines;
  bool uses_disk_cache = true;
  Wrapper wrapper;

  std::size_t jobs_on_this_machine(bool opens_a_card = false) const;
};

std::size_t default_jobs(bool opens_a_card);

// Compiles for one device in worker processes, each program once. Any thread may prefetch; one at a time may call the
// rest.
class CompilePool : public Compiler {
 public:
  CompilePool(DeviceInfo target, CompileOptions options);
  ~CompilePool() override;

  void prefetch(const Program& program) override {
    if (!host_) request(program, false);
  }
  Compiled get(const Program& program) override;
  void wait_until_idle() override;
  std::size_t jobs() const override { return options_.jobs; }
  bool is_busy_with(const Program& program) override;

  // Where a compiler would open a device that only one process may have, `host` compiles in place of the pool's own
  // workers, and only when asked for the result. Pass null to take that back.
  void share_device_with(std::function<Worker&()> host);
  void dismiss_workers();  // Frees their processes; new ones start if more is asked.

 private:
  struct Task {
    Program program;
    std::promise<Compiled> result;
  };

  std::shared_future<Compiled> request(const Program& program, bool is_urgent);
  void work(const std::stop_token& stop);
  Compiled compile_in(Worker& worker, const Program& program, const std::stop_token& stop);
  void compile(Task& task, const std::function<Worker&()>& live_worker, const std::stop_token& stop);

  DeviceInfo target_;
  CompileOptions options_;
  bool opens_device_;
  std::function<Worker&()> host_;
  std::string scratch_prefix_;
  std::optional<CompileCache> cache_;
  std::map<std::string, std::shared_future<Compiled>> results_;
  std::deque<std::string> result_order_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Task> waiting_;
  std::size_t unfinished_ = 0;
  std::vector<std::jthread> threads_;
  std::vector<std::jthread> dismissed_;
};

}  // namespace warpsweep
