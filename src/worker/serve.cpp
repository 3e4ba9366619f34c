#include "worker/serve.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <utility>

#include "backends/compiling.h"
#include "backends/table.h"
#include "base/error.h"
#include "base/files.h"
#include "base/passing_fault.h"
#include "process/framing.h"
#include "process/protocol.h"
#include "worker/device_bench.h"

namespace warpsweep {
namespace {

using namespace protocol;

// With one queue, NVIDIA's driver makes a context in half the time. It reads this when it starts.
void choose_queues(const Request& first) {
  const auto* opening = std::get_if<OpenDevice>(&first);
  if (!opening || !opening->has_many_queues) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
}

class Server {
 public:
  void answer(const Request& request) {
    if (std::exchange(is_new_, false)) choose_queues(request);
    try {
      send(std::visit([this](const auto& each) { return this->handle(each); }, request));
    } catch (const StrayWrite& failure) {
      send(Failure{failure.status, failure.what(), true});
    } catch (const RowFailure& failure) {
      send(Failure{.status = failure.status,
                   .message = failure.what(),
                   .spoils_worker = failure.status == Status::fault || failure.status == Status::timeout,
                   .is_passing = failure.is_passing});
    } catch (const ToolKilled& error) {
      send(Failure{.message = error.what(), .is_passing = true});
    } catch (const NoDeviceError& error) {
      send(Failure{.message = error.what(), .is_machines_fault = true});
    } catch (const OutputError& error) {
      send(Failure{Status::fault, error.what(), false, std::holds_alternative<Compile>(request)});
    } catch (const std::bad_alloc&) {
      send(Failure{Status::skipped, "out of host memory", true});
    } catch (const std::exception& error) {
      send(Failure{Status::fault, error.what(), true});
    }
  }

 private:
  void send(const Reply& reply) {
    if (!socket_.write_all(framed(encode(reply)))) _exit(0);
  }

  static Reply handle(const ListDevices& request) { return list_devices(backend_named(request.backend)); }
  Reply handle(const Compile& request) {
    send(Phase::compiling);
    return compile(backend_of(request.target), request.program, request.target, request.scratch_prefix);
  }

  static Reply handle(const IdentifyToolchains& request) {
    return identify_toolchains(backend_of(request.target), request.target);
  }
  Reply handle(const Check& request) { return bench_->check(request.id, request.against); }
  Reply handle(const TakeSample& request) { return bench_->sample(request.id, request.cache, request.estimate_us); }
  Reply handle(const TimeSteps& request) { return bench_->time_steps(request.id); }
  Reply handle(const CountClusters& request) { return bench_->resident_clusters(request.id, request.step); }
  Reply handle(const ReadCounters& request) { return bench_->read_counters(request.id, request.cache, request.names); }
  Reply handle(const RunInstrumented& request) { return bench_->run_instrumented(request.id, request.layout); }
  Reply handle(const MeasurePower& request) { return bench_->watts(request.id, request.run_us); }
  Reply handle(const WatchCard& request) { return bench_->watch_card(request.duration_us); }
  Reply handle(const Summarize& request) { return bench_->summarize(request.id, request.buffers); }
  Reply handle(const auto& request) {
    carry_out(request);
    return Done{};
  }

  void carry_out(const OpenDevice& request) {
    info_ = request.device;
    device_ = open_device(info_, request.fixed_ranges);
  }
  void carry_out(const StartBench& request) {
    bench_ = std::make_unique<DeviceBench>(*device_, info_, request.support, request.options,
                                           [this](Phase phase) { send(phase); });
  }
  void carry_out(const AddModule& request) { bench_->add_module(request.key, request.binary); }
  void carry_out(const AddPlan& request) { bench_->add_plan(request.id, request.plan); }
  void carry_out(const Keep& request) { bench_->keep(request.id); }
  void carry_out(const RunUnchecked& request) { bench_->run_unchecked(request.id); }
  void carry_out(const Save& request) { bench_->save(request.id, request.folder); }
  void carry_out(const Forget& request) {
    for (const PlanId id : request.plans) bench_->forget_plan(id);
    for (const PlanId id : request.outputs) bench_->forget_output(id);
    for (const std::string& key : request.modules) bench_->forget_module(key);
    if (request.all_data) bench_->forget_data();
  }

  Descriptor socket_{worker_socket};
  bool is_new_ = true;
  DeviceInfo info_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<DeviceBench> bench_;
};

// A worker dies with its parent, leaves no core file, and is the first to go when memory runs out.
void become_expendable() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "warpsweep-work");
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  std::ofstream("/proc/self/oom_score_adj") << 1000;
}

}  // namespace

void serve() {
  become_expendable();
  fcntl(worker_socket, F_SETFD, FD_CLOEXEC);  // A compiler that outlived this process would hide its end.
  Server server;
  std::string received;
  std::array<char, 65536> chunk{};
  while (true) {
    // If the parent died before the signal was set up, a request may be waiting that would never end.
    pollfd socket{worker_socket, POLLIN, 0};
    poll(&socket, 1, -1);
    const ssize_t count = (socket.revents & POLLHUP) != 0 ? 0 : read(worker_socket, chunk.data(), chunk.size());
    if (count == 0 || (count < 0 && errno != EINTR)) _exit(0);
    if (count > 0) received.append(chunk.data(), count);
    while (const auto message = take_frame(received)) server.answer(decode_request(*message));
  }
}

}  // namespace warpsweep
