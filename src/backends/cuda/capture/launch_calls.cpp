#include <span>
#include <utility>

#include "backends/cuda/capture/bounded_kernels.h"
#include "backends/cuda/capture/calls.h"
#include "backends/cuda/capture/device_heap.h"
#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/gates.h"
#include "backends/cuda/capture/handover_calls.h"
#include "backends/cuda/capture/hook_calls.h"
#include "backends/cuda/capture/rewriting.h"
#include "backends/cuda/capture/windows.h"
#include "capture/effort.h"
#include "capture/handovers.h"

namespace warpsweep::cuda {
namespace {

// From the start of a launch's call to its end.
struct OpenLaunch {
  capture::Visit visit;
  std::shared_ptr<const ProgramKernel> kernel;
  capture::Geometry as_run;
  std::optional<CUstream> gates_stream;  // Where it may be a gate.
  std::unique_lock<std::mutex> lock;     // Only then, or while it is saved.
};
thread_local OpenLaunch* open_launch = nullptr;

void hold_for(capture::Visit& visit, const ProgramLaunch& launch) {
  if (const auto refusal = refusal_while_capturing()) return visit.refuse(capture::PassingRefusal(*refusal));
  const capture::Effort effort;
  visit.before([&] {
    {
      const capture::Effort::Excused programs_own_work;
      wait_until_idle();
    }
    return hold(launch, watcher(), visit.purpose().value_or(capture::Purpose::saving));
  });
}

// If the visit has one. Gives the sizes that will run.
capture::Geometry make_change(const Call& call, const capture::Visit& visit, const ProgramLaunch& launch) {
  const auto& change = visit.change();
  if (!change || !launch.is_plain() || !rewriting_works()) return launch.geometry;
  Rewrite wanted{*change};
  if (visit.proposal().bounds) {
    wanted.function = swapping_works() ? function_for(visit.proposal(), *launch.kernel) : nullptr;
    if (!wanted.function) return launch.geometry;
  }
  rewrite(call.data, wanted);
  visit.note_change();
  return *change;
}

// `describe` adds the attributes, and the arguments if they are asked for.
void launch(const Call& call, CUfunction function, const auto& sizes, const auto& describe) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const bool is_per_thread = !sizes.hStream && std::string_view(call.data.functionName).ends_with("_ptsz");
  CUstream stream = is_per_thread ? CU_STREAM_PER_THREAD : sizes.hStream;
  if (capturing_streams > 0) driver().cuStreamIsCapturing(stream, &status);
  ProgramLaunch launch{call.kernel(function), geometry_in(sizes)};
  last_launched = launch.kernel->record;
  if (status != CU_STREAM_CAPTURE_STATUS_NONE) return note_node_site(*launch.kernel, launch.geometry);
  if (ignores_launches) return launch.kernel->times->expect(launch.geometry, ticket_of_ignored_launch());
  capture::Visit visit(*launch.kernel->record, launch.geometry);
  if (visit.ticket().in_kernel == 1)
    visit.record().describe(launch.outline(), capture::site_of(launch.kernel->outline));
  if (visit.ticket().in_band == 1 && has_pool(watcher().allocations)) visit.learn_from_first_launch();
  const bool is_looked_at = capturing_streams == 0 && may_be_gate(launch);
  describe(launch, is_looked_at || visit.purpose() || capture::records_handovers());
  if (capture::records_handovers()) note_pinned_arguments(launch);
  if (launch.kernel->allocates) note_heap_in_use(capturing_streams == 0);
  if (visit.purpose() && launch.kernel->is_gate != true) hold_for(visit, launch);
  const bool is_watched = is_looked_at && before_possible_gate(launch, watcher().allocations, stream);
  const capture::Geometry as_run = make_change(call, visit, launch);
  capture::Ticket ticket = visit.ticket();
  ticket.can_be_held = capturing_streams == 0 && !has_closed_gate();
  launch.kernel->times->expect(as_run, ticket);
  open_launch = new OpenLaunch{std::move(visit), std::move(launch.kernel), as_run,
                               is_watched ? std::optional(stream) : std::nullopt};
  if (is_watched || open_launch->visit.is_saving()) open_launch->lock = std::move(call.lock);
}

void launch_plainly(const Call& call) {
  const auto& given = call.as<cuLaunchKernel_params>();
  launch(call, given.f, given, [&](ProgramLaunch& made, bool with_arguments) {
    if (with_arguments) made.copy_arguments(given.kernelParams, given.extra);
  });
}

void launch_cooperatively(const Call& call) {
  const auto& given = call.as<cuLaunchCooperativeKernel_params>();
  launch(call, given.f, given, [&](ProgramLaunch& made, bool with_arguments) {
    if (with_arguments) made.copy_arguments(given.kernelParams, nullptr);
    made.note_attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1});
  });
}

void launch_with_attributes(const Call& call) {
  const auto& given = call.as<cuLaunchKernelEx_params>();
  launch(call, given.f, *given.config, [&](ProgramLaunch& made, bool with_arguments) {
    if (with_arguments) made.copy_arguments(given.kernelParams, given.extra);
    for (const CUlaunchAttribute& each : std::span(given.config->attrs, given.config->numAttrs))
      made.note_attribute(each.id, each.value);
  });
}

}  // namespace

std::vector<Handler> launch_handlers() {
  return {
      {{"cuLaunchKernel"}, launch_plainly, nullptr, true},
      {{"cuLaunchKernelEx"}, launch_with_attributes, nullptr, true},
      {{"cuLaunchCooperativeKernel"}, launch_cooperatively, nullptr, true},
  };
}

void end_launch(CUresult result) {
  const std::unique_ptr<OpenLaunch> owned(std::exchange(open_launch, nullptr));
  if (!owned) return;
  OpenLaunch& launch = *owned;
  if (result != CUDA_SUCCESS) {
    launch.kernel->times->forget_last(launch.as_run);
    return launch.visit.record().uncount(launch.visit.ticket());
  }
  if (launch.gates_stream && after_possible_gate(*launch.kernel, *launch.gates_stream) && launch.visit.is_saving()) {
    launch.visit.let_go();
    launch.visit.refuse(capture::Refusal("it may wait for the host, which a replay does not have"));
  }
  if (!launch.visit.is_saving()) return;
  const capture::Effort effort;
  launch.visit.after([&] {
    wait_until_idle();
    return launch.visit.ticket().tally->latest_ns;
  });
}

}  // namespace warpsweep::cuda
