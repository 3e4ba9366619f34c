#pragma once

#include "base/scratch_folder.h"
#include "process/compile_pool.h"

namespace warpsweep {

// Builds whole programs side by side, each once and into a folder of its own. One thread at a time may call it.
class Builder : public Compiler {
 public:
  explicit Builder(const CompileOptions& options);

  void prefetch(const Program& program) override;
  Compiled get(const Program& program) override;
  void wait_until_idle() override;
  std::size_t jobs() const override { return threads_.size(); }

 private:
  Compiled build(const Program& program, const std::stop_token& stop) const;
  void work(const std::stop_token& stop);

  using Task = std::packaged_task<Compiled(const std::stop_token&)>;
  double timeout_s_;
  ScratchFolder folder_;
  std::map<std::string, std::shared_future<Compiled>> results_;
  std::mutex mutex_;
  std::condition_variable_any has_task_;
  std::deque<Task> waiting_;
  std::vector<std::jthread> threads_;
};

}  // namespace warpsweep
