#include "backends/opencl/capture/guard_tails.h"

#include <map>
#include <mutex>
#include <utility>

#include "capture/handovers.h"
#include "capture/held_launch.h"
#include "capture/kernel_record.h"

namespace warpsweep::opencl {
namespace {

constexpr std::size_t tail_bytes = 4096;

struct Guarded {
  cl_context context = nullptr;
  std::size_t bytes = 0;  // Before the tail.
  cl_mem_flags flags = 0;
  std::int64_t references = 1;  // The program's.
};

struct GuardedBuffers {
  std::mutex mutex;
  std::map<cl_mem, Guarded> all;
  std::uint64_t checked_launches = 0;
};

GuardedBuffers& guarded() {
  static auto& only = *new GuardedBuffers;  // A program may release while it exits.
  return only;
}

const std::string& whole_tail() {
  static const auto& only = *new std::string(tail_bytes, static_cast<char>(capture::spoiling_byte));
  return only;
}

cl_mem create_guarded(cl_context context, cl_mem_flags flags, std::size_t bytes, void* data, cl_int* status) {
  constexpr cl_mem_flags out_of_reach = CL_MEM_USE_HOST_PTR | CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY;
  constexpr std::size_t most_bytes = 1 << 30;  // It passes through the host.
  const bool copies = (flags & cl_mem_flags{CL_MEM_COPY_HOST_PTR}) != 0;
  if ((flags & out_of_reach) == 0 && bytes > 0 && bytes <= most_bytes && copies == (data != nullptr)) {
    std::string start = data ? std::string(static_cast<const char*>(data), bytes) : std::string(bytes, '\0');
    start += whole_tail();
    if (cl_mem made =
            below->clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, start.size(), start.data(), status)) {
      const std::scoped_lock lock(guarded().mutex);
      guarded().all[made] = {context, bytes, flags};
      return made;
    }
  }
  return below->clCreateBuffer(context, flags, bytes, data, status);
}

void count_reference(cl_mem buffer, std::int64_t change) {
  const std::scoped_lock lock(guarded().mutex);
  const auto found = guarded().all.find(buffer);
  if (found == guarded().all.end()) return;
  found->second.references += change;
  if (found->second.references == 0) guarded().all.erase(found);
}

cl_int describe_as_made(cl_mem buffer, cl_mem_info name, std::size_t room, void* value, std::size_t* bytes) {
  const cl_int status = below->clGetMemObjectInfo(buffer, name, room, value, bytes);
  const std::scoped_lock lock(guarded().mutex);
  const auto found = guarded().all.find(buffer);
  if (status != CL_SUCCESS || value == nullptr || found == guarded().all.end()) return status;
  if (name == CL_MEM_SIZE) *static_cast<std::size_t*>(value) = found->second.bytes;
  if (name == CL_MEM_FLAGS) *static_cast<cl_mem_flags*>(value) = found->second.flags;
  return status;
}

}  // namespace

void hook_guard_tails(cl_icd_dispatch& table) {
  table.clCreateBuffer = create_guarded;
  table.clGetMemObjectInfo = describe_as_made;
  table.clRetainMemObject = [](cl_mem buffer) {
    count_reference(buffer, 1);
    return below->clRetainMemObject(buffer);
  };
  table.clReleaseMemObject = [](cl_mem buffer) {
    count_reference(buffer, -1);
    return below->clReleaseMemObject(buffer);
  };
}

void check_guard_tails(cl_command_queue queue) {
  auto* const context = ask<cl_context>(below->clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  std::unique_lock lock(guarded().mutex);
  if (guarded().checked_launches == capture::launches_so_far()) return;
  guarded().checked_launches = capture::launches_so_far();
  std::map<cl_mem, Guarded> held = guarded().all;
  std::erase_if(held, [&](const auto& entry) {
    return entry.second.context != context || below->clRetainMemObject(entry.first) != CL_SUCCESS;
  });
  lock.unlock();  // A callback may release a buffer meanwhile.
  for (const auto& [buffer, facts] : held) {
    std::string tail = whole_tail();
    below->clEnqueueReadBuffer(queue, buffer, CL_TRUE, facts.bytes, tail.size(), tail.data(), 0, nullptr, nullptr);
    if (tail != whole_tail()) capture::report_overrun();
    below->clReleaseMemObject(buffer);
  }
}

}  // namespace warpsweep::opencl
