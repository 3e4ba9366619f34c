// An OpenCL layer: the loader passes a program's calls through it. It times every launch, and follows the orders.
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "backends/opencl/capture/arguments.h"
#include "backends/opencl/capture/held_buffers.h"
#include "backends/opencl/capture/platform_order.h"
#include "backends/opencl/capture/read_calls.h"
#include "backends/opencl/capture/rebuilt_kernel.h"
#include "backends/opencl/capture/user_events.h"
#include "capture/launch_site.h"
#include "capture/visit.h"

namespace warpsweep::opencl {
namespace {

struct KernelState {
  std::vector<SetArgument> arguments;
  cl_command_queue queue = nullptr;  // For which the record was found.
  capture::KernelRecord* record = nullptr;
  // A trial or a change sets the kernel's arguments for a moment, and another thread may launch it too.
  std::shared_ptr<std::recursive_mutex> launching = std::make_shared<std::recursive_mutex>();
};

struct State {
  std::mutex mutex;
  std::unordered_map<cl_kernel, KernelState> kernels;
  std::deque<std::pair<cl_event, capture::Ticket>> running;
  pid_t process = getpid();
};

State& state() {
  static State& only = *new State;  // A program may launch while it exits.
  return only;
}

cl_int set_event_callback(cl_event event, cl_int kind, void (*function)(cl_event, cl_int, void*), void* data) {
  using Callback = std::pair<decltype(function), void*>;
  const auto relay = [](cl_event ended, cl_int status, void* given) {
    const std::unique_ptr<Callback> callback(static_cast<Callback*>(given));
    const bool was_in_callback = std::exchange(is_in_callback, true);
    callback->first(ended, status, callback->second);
    is_in_callback = was_in_callback;
  };
  auto* const callback = new Callback(function, data);
  const cl_int status = below->clSetEventCallback(event, kind, function ? +relay : nullptr, callback);
  if (status != CL_SUCCESS) delete callback;
  return status;
}

// True once the launch has ended.
bool take_time(const std::pair<cl_event, capture::Ticket>& launch) {
  const auto& [event, ticket] = launch;
  if (ask<cl_int>(below->clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE) return false;
  if (const auto time_ns = time_ns_of(event)) ticket.add_time(*time_ns);
  below->clReleaseEvent(event);
  return true;
}

// Callbacks would not do: a driver may call them after the program has ended.
void take_times() {
  if (state().process != getpid()) return;  // A forked child has no driver.
  const std::scoped_lock lock(state().mutex);
  while (!state().running.empty() && take_time(state().running.front())) state().running.pop_front();
}

template <auto Function, class... Arguments>
cl_int then_take_times(Arguments... arguments) {
  const cl_int status = (below->*Function)(arguments...);
  take_times();
  return status;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* status) {
  return below->clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
}

cl_command_queue create_queue_with(cl_context context, cl_device_id device, const cl_queue_properties* given,
                                   cl_int* status) {
  std::vector<cl_queue_properties> properties{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  for (; given && given[0] != 0; given += 2) {
    if (given[0] == CL_QUEUE_PROPERTIES) {
      properties[1] |= given[1];
    } else {
      properties.insert(properties.end(), given, given + 2);
    }
  }
  properties.push_back(0);
  return below->clCreateCommandQueueWithProperties(context, device, properties.data(), status);
}

// A new kernel may have the address of one that was released.
cl_kernel start_afresh(cl_kernel kernel, cl_kernel model = nullptr) {
  const std::scoped_lock lock(state().mutex);
  state().kernels[kernel] = model ? state().kernels[model] : KernelState();
  return kernel;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint made = 0;
  const cl_int status = below->clCreateKernelsInProgram(program, room, kernels, &made);
  if (count) *count = made;
  for (cl_uint i = 0; i < made && kernels && status == CL_SUCCESS; ++i) start_afresh(kernels[i]);
  return status;
}

cl_int note_argument(cl_int status, cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value,
                     bool is_svm) {
  if (status != CL_SUCCESS) return status;
  const std::scoped_lock lock(state().mutex);
  std::vector<SetArgument>& arguments = state().kernels[kernel].arguments;
  arguments.resize(std::max<std::size_t>(arguments.size(), index + 1));
  const auto* first = static_cast<const std::uint8_t*>(value);
  arguments[index].value.assign(first, first + (value ? bytes : 0));
  arguments[index].bytes = bytes;
  arguments[index].is_svm = is_svm;
  return status;
}

// Calls of extensions go from the program straight to the driver, and the kernel names which.
cl_int set_unified_pointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  auto* const context = ask<cl_context>(below->clGetKernelInfo, kernel, CL_KERNEL_CONTEXT);
  std::vector<cl_device_id> devices(ask<cl_uint>(below->clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES));
  if (devices.empty()) return CL_INVALID_KERNEL;
  below->clGetContextInfo(context, CL_CONTEXT_DEVICES, std::span(devices).size_bytes(),
                          static_cast<void*>(devices.data()), nullptr);
  auto* const platform = ask<cl_platform_id>(below->clGetDeviceInfo, devices.front(), CL_DEVICE_PLATFORM);
  auto* const set = reinterpret_cast<decltype(&set_unified_pointer)>(
      below->clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgMemPointerINTEL"));
  return set ? note_argument(set(kernel, index, pointer), kernel, index, 0, nullptr, true) : CL_INVALID_OPERATION;
}

void* find_extension(cl_platform_id platform, const char* name) {
  void* const own = below->clGetExtensionFunctionAddressForPlatform(platform, name);
  const std::string_view found = own ? name : "";
  if (found == "clCommandNDRangeKernelKHR")
    capture::report_problem("the program asks for command buffers, whose launches cannot be seen");
  return found == "clSetKernelArgMemPointerINTEL" ? reinterpret_cast<void*>(set_unified_pointer) : own;
}

std::vector<SetArgument> arguments_of(cl_kernel kernel) {
  const std::scoped_lock lock(state().mutex);
  return state().kernels[kernel].arguments;
}

void hold_for(capture::Visit& visit, const EnqueuedLaunch& launch, capture::Purpose purpose) {
  if (has_open_user_event())
    return visit.refuse(capture::PassingRefusal("it may wait for an event that the program sets later"));
  if (is_in_callback) return visit.refuse(capture::PassingRefusal("the program launches it from a callback"));
  const capture::Effort effort;
  visit.before([&] { return hold(launch, arguments_of(launch.kernel), purpose); });
}

void finish_saving(capture::Visit& visit, const EnqueuedLaunch& launch, cl_event event) {
  const capture::Effort effort;
  visit.after([&] {
    require(below->clFinish(launch.queue));
    take_times();
    return time_ns_of(event).value_or(0);
  });
}

cl_int enqueue_changed(const EnqueuedLaunch& launch, const capture::Geometry& sizes, const capture::Proposal& proposal,
                       cl_event* event) {
  const std::vector<SetArgument> arguments = arguments_of(launch.kernel);
  return proposal.rebuild ? enqueue_rebuilt(launch, *proposal.rebuild, sizes, arguments, event)
                          : launch.enqueue(sizes, arguments, event);
}

cl_int enqueue_visited(const EnqueuedLaunch& launch, capture::KernelRecord& record, cl_event* event) {
  capture::Visit visit(record, launch.geometry);
  if (visit.ticket().in_kernel == 1) record.describe(launch.outline(), capture::site_of({}));
  if (const auto purpose = visit.purpose()) hold_for(visit, launch, *purpose);
  cl_event own = nullptr;
  if (const auto& change = visit.change();
      change && enqueue_changed(launch, *change, visit.proposal(), &own) == CL_SUCCESS) {
    visit.note_change();
  } else if (const cl_int status = launch.enqueue(launch.geometry, {}, &own); status != CL_SUCCESS) {
    record.uncount(visit.ticket());
    return status;
  }
  if (event) below->clRetainEvent(*event = own);
  if (visit.is_saving()) below->clRetainEvent(own);
  {
    const std::scoped_lock lock(state().mutex);
    state().running.emplace_back(own, visit.ticket());
  }
  if (!visit.is_saving()) return CL_SUCCESS;
  finish_saving(visit, launch, own);
  below->clReleaseEvent(own);
  return CL_SUCCESS;
}

cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
               const std::size_t* global_size, const std::size_t* work_group, cl_uint event_count,
               const cl_event* events, cl_event* event) {
  if (dimensions < 1 || dimensions > 3 || !global_size || (event_count > 0 && !events)) {
    return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global_size, work_group, event_count,
                                         events, event);
  }
  EnqueuedLaunch launch{queue, kernel, offset, {.dimensions = dimensions}, {events, event_count}};
  std::copy_n(global_size, dimensions, launch.geometry.threads.begin());
  if (work_group)
    std::copy_n(work_group, dimensions, launch.geometry.work_group.emplace(capture::Sizes{1, 1, 1}).begin());
  // Registered after the driver's own, so that it runs before them.
  [[maybe_unused]] static const int registered = std::atexit(take_times);
  std::unique_lock lock(state().mutex);
  KernelState& known = state().kernels[kernel];
  if (!known.record || known.queue != queue) known.record = &launch.record();
  known.queue = queue;
  capture::KernelRecord& record = *known.record;
  const auto launching = record.parts.empty() ? nullptr : known.launching;
  constexpr std::size_t most_running = 1024;
  const bool has_many = state().running.size() >= most_running;
  lock.unlock();
  if (has_many) take_times();
  const auto turn = launching ? std::unique_lock(*launching) : std::unique_lock<std::recursive_mutex>();
  return enqueue_visited(launch, record, event);
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  cl_uint all_count = 0;
  const cl_int result = below->clGetPlatformIDs(room, platforms, count);
  if (result != CL_SUCCESS || !platforms || below->clGetPlatformIDs(0, nullptr, &all_count) != CL_SUCCESS)
    return result;
  std::vector<cl_platform_id> all(all_count);
  below->clGetPlatformIDs(all_count, all.data(), nullptr);
  restore_order(all);
  std::copy_n(all.begin(), std::min(room, all_count), platforms);
  return result;
}

// The loader passes on whatever is left null.
cl_icd_dispatch hooks() {
  cl_icd_dispatch table{};
  hook_programs(table);
  hook_objects(table);
  hook_user_events(table);
  table.clGetPlatformIDs = list_platforms;
  table.clGetExtensionFunctionAddressForPlatform = find_extension;
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = create_queue_with;
  table.clCreateKernelsInProgram = create_kernels;
  table.clEnqueueNDRangeKernel = enqueue;
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint event_count, const cl_event* events,
                           cl_event* event) {
    constexpr std::size_t one = 1;
    return enqueue(queue, kernel, 1, nullptr, &one, &one, event_count, events, event);
  };
  table.clSetEventCallback = set_event_callback;
  table.clFinish = then_take_times<&cl_icd_dispatch::clFinish>;
  table.clWaitForEvents = then_take_times<&cl_icd_dispatch::clWaitForEvents>;
  table.clEnqueueReadBuffer = then_take_times<&cl_icd_dispatch::clEnqueueReadBuffer>;
  if (capture::orders().task == capture::Task::hand_over) hook_reads(table);
  table.clReleaseCommandQueue = then_take_times<&cl_icd_dispatch::clReleaseCommandQueue>;
  table.clCreateKernel = [](cl_program program, const char* name, cl_int* status) {
    return start_afresh(below->clCreateKernel(program, name, status));
  };
  table.clCloneKernel = [](cl_kernel model, cl_int* status) {
    return start_afresh(below->clCloneKernel(model, status), model);
  };
  table.clSetKernelArg = [](cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
    return note_argument(below->clSetKernelArg(kernel, index, bytes, value), kernel, index, bytes, value, false);
  };
  table.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint index, const void* pointer) {
    return note_argument(below->clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index, 0, nullptr, true);
  };
  return table;
}

}  // namespace
}  // namespace warpsweep::opencl

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): the loader's names.
extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, std::size_t room, void* value,
                                                     std::size_t* bytes) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && room < sizeof version)) return CL_INVALID_VALUE;
  if (value) std::memcpy(value, &version, sizeof version);
  if (bytes) *bytes = sizeof version;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* next, cl_uint* own_count,
                                                  const cl_icd_dispatch** own) {
  static const cl_icd_dispatch table = warpsweep::opencl::hooks();
  warpsweep::opencl::below = next;
  *own_count = std::min<cl_uint>(count, sizeof table / sizeof(void*));
  *own = &table;
  return CL_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
