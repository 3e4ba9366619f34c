// An OpenCL layer: the loader passes a program's calls through it. It times every launch, and saves the chosen ones.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "backends/opencl/capture/launch_saver.h"
#include "backends/opencl/capture/platform_order.h"

namespace warpsweep::opencl {
namespace {

struct KernelState {
  std::vector<SetArgument> arguments;
  cl_command_queue queue = nullptr;  // For which the record was found.
  capture::KernelRecord* record = nullptr;
};

struct State {
  std::mutex mutex;
  std::unordered_map<cl_kernel, KernelState> kernels;
  std::deque<std::pair<cl_event, capture::KernelRecord*>> running;
  std::atomic<int> open_user_events = 0;
  pid_t process = getpid();
};

State& state() {
  static State& only = *new State;  // A program may launch while it exits.
  return only;
}

// True once the launch has ended.
bool take_time(const std::pair<cl_event, capture::KernelRecord*>& launch) {
  const auto [event, record] = launch;
  cl_int status = CL_COMPLETE;
  below->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  if (status > CL_COMPLETE) return false;
  cl_ulong start_ns = 0;
  cl_ulong end_ns = 0;
  if (below->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns, nullptr) == 0 &&
      below->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, nullptr) == 0)
    record->add_time(end_ns - start_ns);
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

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     void (*callback)(cl_program, void*), void* data) {
  const std::string all = std::string(options ? options : "").append(argument_info_option);
  return below->clBuildProgram(program, count, devices, all.c_str(), callback, data);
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

cl_int enqueue_timed(const EnqueuedLaunch& launch, capture::KernelRecord& record, cl_event* event) {
  cl_event own = nullptr;
  const cl_int status = below->clEnqueueNDRangeKernel(
      launch.queue, launch.kernel, launch.global_size.size(), launch.offset.data(), launch.global_size.data(),
      launch.work_group.data(), launch.waits_for.size(), launch.waits_for.data(), &own);
  if (status != CL_SUCCESS) return status;
  if (event) below->clRetainEvent(*event = own);
  const std::scoped_lock lock(state().mutex);
  state().running.emplace_back(own, &record);
  return status;
}

cl_int enqueue_saved(const EnqueuedLaunch& launch, const KernelState& kernel, cl_event* event) {
  capture::RecordedLaunch recorded = outline_of(launch);
  if (state().open_user_events > 0) recorded.refusal = "it may wait for an event that the program sets later";
  LaunchSaver saver(launch, *kernel.record, recorded);
  capture::attempt(recorded, [&] { saver.save_before(kernel.arguments); });
  const cl_int status = enqueue_timed(launch, *kernel.record, event);
  if (status != CL_SUCCESS) recorded.refusal = "the driver refused the launch, with error " + std::to_string(status);
  capture::attempt(recorded, [&] { saver.save_after(); });
  kernel.record->record_chosen(recorded);
  take_times();
  return status;
}

cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
               const std::size_t* global_size, const std::size_t* work_group, cl_uint event_count,
               const cl_event* events, cl_event* event) {
  if (dimensions < 1 || dimensions > 3 || !global_size || (event_count > 0 && !events)) {
    return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global_size, work_group, event_count,
                                         events, event);
  }
  const auto sizes = [&](const std::size_t* first) { return std::span(first, first ? dimensions : 0); };
  const EnqueuedLaunch launch{
      queue, kernel, sizes(offset), sizes(global_size), sizes(work_group), {events, event_count}};
  // Registered after the driver's own, so that it runs before them.
  [[maybe_unused]] static const int registered = std::atexit(take_times);
  std::unique_lock lock(state().mutex);
  KernelState& known = state().kernels[kernel];
  if (!known.record || known.queue != queue) known.record = &record_of(launch);
  known.queue = queue;
  capture::KernelRecord& record = *known.record;
  const auto [is_first, is_chosen] = record.count_launch(sizes(work_group));
  const KernelState snapshot = is_chosen ? known : KernelState();
  constexpr std::size_t most_running = 1024;
  const bool has_many = state().running.size() >= most_running;
  lock.unlock();
  if (has_many) take_times();
  if (is_first) record.record_first(outline_of(launch));
  return is_chosen ? enqueue_saved(launch, snapshot, event) : enqueue_timed(launch, record, event);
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
  table.clGetPlatformIDs = list_platforms;
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = create_queue_with;
  table.clBuildProgram = build_program;
  table.clCreateKernelsInProgram = create_kernels;
  table.clEnqueueNDRangeKernel = enqueue;
  table.clFinish = then_take_times<&cl_icd_dispatch::clFinish>;
  table.clWaitForEvents = then_take_times<&cl_icd_dispatch::clWaitForEvents>;
  table.clEnqueueReadBuffer = then_take_times<&cl_icd_dispatch::clEnqueueReadBuffer>;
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
  table.clCreateUserEvent = [](cl_context context, cl_int* status) {
    ++state().open_user_events;
    return below->clCreateUserEvent(context, status);
  };
  table.clSetUserEventStatus = [](cl_event event, cl_int status) {
    --state().open_user_events;
    return below->clSetUserEventStatus(event, status);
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
