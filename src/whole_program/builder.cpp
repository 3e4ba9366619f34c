#include "whole_program/builder.h"

#include "base/error.h"
#include "whole_program/execution.h"

namespace warpsweep {

Builder::Builder(const CompileOptions& options) : timeout_s_(options.deadlines.compile_s) {
  while (threads_.size() < options.jobs_on_this_machine())
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

void Builder::prefetch(const Program& program) {
  if (results_.contains(program.key)) return;
  Task task([this, program](const std::stop_token& stop) { return build(program, stop); });
  results_.emplace(program.key, task.get_future());
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(task));
  has_task_.notify_one();
}

Compiler::Compiled Builder::get(const Program& program) {
  prefetch(program);
  return results_.at(program.key).get();
}

void Builder::wait_until_idle() {
  for (const auto& [key, result] : results_) result.wait();
}

Compiler::Compiled Builder::build(const Program& program, const std::stop_token& stop) const {
  CompiledProgram built{.binary = absolute(folder_.path() / program.key)};
  reported_as<OutputError>([&] { return std::filesystem::create_directory(built.binary); });
  if (!program.build.words.empty()) {
    execute(in_folder(program.build, built.binary), Status::compile_error, timeout_s_, stop);
    built.compiler = std::filesystem::path(program.build.words.front()).filename();
  }
  return std::make_shared<const CompiledProgram>(std::move(built));
}

void Builder::work(const std::stop_token& stop) {
  for (std::unique_lock lock(mutex_);
       has_task_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested(); lock.lock()) {
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task(stop);
  }
}

}  // namespace warpsweep
