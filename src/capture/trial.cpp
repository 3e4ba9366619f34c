#include "capture/trial.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <future>

namespace warpsweep::capture {
namespace {

// Sums in another order stay within this share of the value, or of the mean of those that differ.
template <class Real>
bool differ_by_rounding(const std::string& expected, const std::string& actual) {
  constexpr double tolerance = sizeof(Real) == 4 ? 0x1p-12 : 0x1p-36;
  const std::size_t whole = expected.size() / sizeof(Real) * sizeof(Real);
  const auto for_each_difference = [&](const auto& visit) {
    for (std::size_t at = 0; at < whole; at += sizeof(Real)) {
      if (std::memcmp(&expected[at], &actual[at], sizeof(Real)) == 0) continue;
      std::array<Real, 2> pair{};
      std::memcpy(pair.data(), &expected[at], sizeof(Real));
      std::memcpy(&pair[1], &actual[at], sizeof(Real));
      visit(pair[0], pair[1]);
    }
  };
  double sum = 0;
  double count = 0;
  for_each_difference([&](Real wanted, Real /*found*/) { sum += std::abs(wanted), ++count; });
  bool holds = std::isfinite(sum) && expected.compare(whole, sizeof(Real), actual, whole) == 0;
  for_each_difference([&](Real wanted, Real found) {
    // Integers pass for subnormal floats.
    holds &= (std::isnormal(wanted) || std::isnormal(found)) &&
             std::abs(wanted - found) <= tolerance * std::max<double>(std::abs(wanted), sum / count);
  });
  return holds;
}

// Ends the process unless it is destroyed in time. A kernel that hangs ends in no other way.
class Watchdog {
 public:
  explicit Watchdog(double limit_s)
      : watching_(std::async(std::launch::async, [limit_s, done = done_.get_future()] {
          if (done.wait_for(std::chrono::duration<double>(limit_s)) == std::future_status::timeout) std::raise(SIGKILL);
        })) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { done_.set_value(); }

 private:
  std::promise<void> done_;
  std::future<void> watching_;
};

class Trial {
 public:
  Trial(HeldLaunch& held, const PartOrders& part) : held_(held), part_(part) {
    for (std::size_t i = 0; i < held.launch.arguments.size(); ++i) {
      if (held.launch.arguments[i].has_data()) buffers_.push_back({i, held.fingerprint(i, Moment::before)});
    }
  }

  std::vector<TrialResult> run(const std::vector<std::optional<Geometry>>& others, bool is_timed) {
    const std::uint64_t first_ns = run_own();
    const bool is_telling = std::ranges::any_of(buffers_, [](const Buffer& each) { return each.wanted != each.start; });
    std::vector<TrialResult> results(others.size());
    {
      std::optional<Watchdog> watchdog;
      if (orders().task == Task::confirm) watchdog.emplace(20 + 200e-9 * static_cast<double>(first_ns));
      for (std::size_t i = 0; i < others.size(); ++i) {
        if (others[i]) results[i] = run_checked(others[i].value_or(Geometry{}), part_.candidates.at(i));
      }
    }
    if (is_timed && std::ranges::any_of(results, &TrialResult::agrees)) time_again(others, results, first_ns);
    for (TrialResult& result : results) {
      result.is_telling = is_telling;
      if (result.own_ns == 0) result.time_ns = 0;
    }
    return results;
  }

  // One failure keeps no other buffer from being restored.
  void restore(bool all) {
    std::exception_ptr failure;
    for (const Buffer& buffer : buffers_) {
      try {
        if (all || buffer.is_dirty) held_.restore(buffer.index);
      } catch (const Refusal&) {
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

 private:
  struct Buffer {
    std::size_t index;
    Fingerprint start;
    Fingerprint wanted;
    std::string wanted_data;  // Only where rounding may change it.
    bool is_spoiled = false;
    bool is_dirty = false;
  };

  std::string data_of(const Buffer& buffer) {
    std::string data(held_.launch.arguments[buffer.index].bytes, '\0');
    held_.read(buffer.index, Moment::now, 0, data);
    return data;
  }

  std::uint64_t run_own() {
    for (Buffer& buffer : buffers_) {
      buffer.is_dirty = buffer.is_spoiled =
          std::ranges::count(part_.pure_outputs, buffer.index) > 0 && held_.spoil(buffer.index);
      if (buffer.is_spoiled) buffer.start = held_.fingerprint(buffer.index, Moment::now);
    }
    const std::uint64_t time_ns = held_.run(held_.launch.geometry).value_or(0);
    for (Buffer& buffer : buffers_) {
      buffer.wanted = held_.fingerprint(buffer.index, Moment::now);
      buffer.is_dirty |= buffer.wanted != buffer.start;
      if (buffer.is_dirty && std::ranges::count(part_.summed_outputs, buffer.index) > 0)
        buffer.wanted_data = data_of(buffer);
    }
    return time_ns;
  }

  bool is_right(Buffer& buffer) {
    if (held_.fingerprint(buffer.index, Moment::now) == buffer.wanted) return true;
    buffer.is_dirty = true;
    if (buffer.wanted_data.empty()) return false;
    const auto compare = part_.rounding_bytes == sizeof(float) ? differ_by_rounding<float> : differ_by_rounding<double>;
    return compare(buffer.wanted_data, data_of(buffer));
  }

  std::optional<std::uint64_t> run_once(const Geometry& geometry, const Proposal& proposal) {
    return proposal.changes_code() ? held_.run_other_code(geometry, proposal) : held_.run(geometry);
  }

  TrialResult run_checked(const Geometry& geometry, const Proposal& proposal) {
    for (const Buffer& buffer : buffers_) {
      if (buffer.is_spoiled) {
        held_.spoil(buffer.index);
      } else if (buffer.is_dirty) {
        held_.restore(buffer.index);
      }
    }
    const auto time_ns = run_once(geometry, proposal);
    if (!time_ns) return {TrialResult::Outcome::refused};
    // All are looked at, since each that it changed must be restored.
    const auto right = std::ranges::count_if(buffers_, [&](Buffer& buffer) { return is_right(buffer); });
    return {.outcome = right == std::ssize(buffers_) ? TrialResult::Outcome::agrees : TrialResult::Outcome::differs,
            .time_ns = *time_ns};
  }

  // Comparing empties the cache, which the program's own launches may well find full. The shortest time counts.
  void time_again(const std::vector<std::optional<Geometry>>& others, std::vector<TrialResult>& results,
                  std::uint64_t own_ns) {
    const auto shorten = [&](std::uint64_t& time_ns, const Geometry& geometry, const Proposal& proposal) {
      for (const Buffer& buffer : buffers_) {
        if (buffer.is_dirty && !buffer.is_spoiled) held_.restore(buffer.index);
      }
      time_ns = std::min(time_ns, run_once(geometry, proposal).value_or(time_ns));
    };
    const int rounds = own_ns < 1'000'000 ? 3 : int{own_ns < 100'000'000};
    for (int round = 0; round < rounds; ++round) {
      shorten(own_ns, held_.launch.geometry, {});
      for (std::size_t i = 0; i < others.size(); ++i) {
        if (results[i].agrees()) shorten(results[i].time_ns, others[i].value_or(Geometry{}), part_.candidates.at(i));
      }
    }
    for (TrialResult& result : results) result.own_ns = own_ns;
    // A shape that has a race may have strayed only now.
    for (Buffer& buffer : buffers_)
      buffer.is_dirty = buffer.is_dirty || held_.fingerprint(buffer.index, Moment::now) != buffer.start;
  }

  HeldLaunch& held_;
  const PartOrders& part_;
  std::vector<Buffer> buffers_;
};

}  // namespace

std::vector<TrialResult> try_geometries(HeldLaunch& held, const PartOrders& part,
                                        const std::vector<std::optional<Geometry>>& others, bool is_timed,
                                        bool& is_open) {
  Trial trial(held, part);
  is_open = true;
  try {
    std::vector<TrialResult> results = trial.run(others, is_timed);
    trial.restore(false);
    if (!held.is_as_before()) std::raise(SIGKILL);  // `tune` then runs the program again, with no trials.
    is_open = false;
    return results;
  } catch (const std::exception&) {
    trial.restore(true);  // After a fault this fails too.
    is_open = false;
    throw;
  }
}

}  // namespace warpsweep::capture
