#include "process/worker.h"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "base/error.h"
#include "base/passing_fault.h"
#include "base/text.h"
#include "process/spare_cache.h"

namespace warpsweep {
namespace {

constexpr double preparing_s = 600;  // Filling and checking the largest buffers on a slow device.

std::vector<std::string> command_line(const Wrapper& wrapper) {
  // The link stays valid when a rebuild or an upgrade replaces the file during a sweep.
  std::vector<std::string> words = wrapper;
  words.insert(words.end(), {words.empty() ? "/proc/self/exe" : fmt::format("/proc/{}/exe", getpid()), "worker"});
  return words;
}

double limit_s(Phase phase, const Deadlines& deadlines) {
  switch (phase) {
    case Phase::compiling:
    case Phase::starting:
      return deadlines.compile_s;
    case Phase::running:
      return deadlines.run_s;
    case Phase::sampling:
      return 2 * deadlines.run_s + 5;  // A warming run, the timed one, and resets or the flush.
    default:
      return preparing_s;
  }
}

}  // namespace

Worker::Worker(Deadlines deadlines, const Wrapper& wrapper)
    : deadlines_(deadlines),
      spare_cache_(spare_cache()),
      process_(command_line(wrapper), spare_cache_),
      is_wrapped_(!wrapper.empty()) {
  if (is_wrapped_) process_.keep_all_output();
}

std::string Worker::finish() {
  if (std::exchange(is_alive_, false)) process_.let_finish(deadlines_.run_s);
  return take_output();
}

void Worker::end() {
  is_alive_ = false;
  process_.kill();
}

void Worker::release() {
  end();
  process_.wait();
}

protocol::Reply Worker::receive(const std::stop_token& stop) {
  for (Phase phase = Phase::preparing;;) {
    std::string message;
    const ChildProcess::Outcome outcome = process_.receive(message, limit_s(phase, deadlines_), stop);
    if (outcome != ChildProcess::Outcome::message) fail(outcome, phase);
    protocol::Reply reply = protocol::decode_reply(message);
    if (const auto* failure = std::get_if<protocol::Failure>(&reply)) {
      if (failure->status == Status::fault || failure->status == Status::compile_error)
        throw_if_passing(failure->message, failure->is_passing);
      if (failure->is_machines_fault) throw NoDeviceError(failure->message);
      // A wrapper still has its findings to print.
      if (failure->spoils_worker && is_wrapped_) process_.let_finish(deadlines_.run_s);
      if (failure->spoils_worker) end();
      throw RowFailure(failure->status, failure->message);
    }
    if (!std::holds_alternative<Phase>(reply)) return reply;
    phase = std::get<Phase>(reply);
  }
}

void Worker::fail(ChildProcess::Outcome outcome, Phase phase) {
  is_alive_ = false;
  const int status = process_.wait();
  if (outcome == ChildProcess::Outcome::timed_out) {
    if (phase == Phase::preparing)
      throw RowFailure(Status::timeout, fmt::format("the device did not answer for {:g} s", preparing_s));
    throw RowFailure(
        Status::timeout,
        phase == Phase::compiling || phase == Phase::starting
            ? fmt::format("still compiling after {:g} s; --compile-timeout sets the limit", deadlines_.compile_s)
            : fmt::format("still running after {:g} s; --timeout sets the limit", deadlines_.run_s));
  }
  const bool was_compiling = phase == Phase::compiling;
  const std::string message = trimmed(fmt::format("the {} crashed: {}\n{}", was_compiling ? "compiler" : "worker",
                                                  describe_end(status), take_output()));
  throw_if_passing(message, was_killed_from_outside(status));
  throw RowFailure(was_compiling ? Status::compile_error : Status::fault, message);
}

// A driver whose cache is full seldom says so: it reports a failed build, or aborts.
void Worker::throw_if_passing(std::string message, bool is_passing) {
  constexpr std::int64_t room_to_compile_bytes = 4 << 20;
  if (const auto cause = why_unwritable(spare_cache_.value_or(cache_folder()), room_to_compile_bytes)) {
    make_spare_cache();
    message = fmt::format("the cache cannot be written ({}), which may be the cause of this: {}", *cause, message);
    is_passing = true;
  }
  if (!is_passing && !tells_of_full_disk(message)) return;
  end();
  throw PassingFault(message);
}

}  // namespace warpsweep
