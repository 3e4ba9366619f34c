#include "backends/opencl/capture/user_events.h"

#include <map>
#include <mutex>

namespace warpsweep::opencl {
namespace {

struct OpenEvents {
  std::mutex mutex;
  std::map<cl_event, int> references;  // The program's own. The driver's count includes those of waiting commands.
};

OpenEvents& open_events() {
  static OpenEvents& only = *new OpenEvents;  // A program may launch while it exits.
  return only;
}

void add_references(cl_event event, int more) {
  const std::scoped_lock lock(open_events().mutex);
  const auto found = open_events().references.find(event);
  if (found == open_events().references.end()) return;
  found->second += more;
  if (found->second == 0) open_events().references.erase(found);
}

}  // namespace

void hook_user_events(cl_icd_dispatch& table) {
  table.clCreateUserEvent = [](cl_context context, cl_int* status) {
    cl_event event = below->clCreateUserEvent(context, status);
    const std::scoped_lock lock(open_events().mutex);
    if (event) open_events().references[event] = 1;
    return event;
  };
  table.clSetUserEventStatus = [](cl_event event, cl_int status) {
    if (status <= CL_COMPLETE) {
      const std::scoped_lock lock(open_events().mutex);
      open_events().references.erase(event);
    }
    return below->clSetUserEventStatus(event, status);
  };
  table.clRetainEvent = [](cl_event event) {
    add_references(event, 1);
    return below->clRetainEvent(event);
  };
  table.clReleaseEvent = [](cl_event event) {
    add_references(event, -1);
    return below->clReleaseEvent(event);
  };
}

bool has_open_user_event() {
  const std::scoped_lock lock(open_events().mutex);
  return !open_events().references.empty();
}

}  // namespace warpsweep::opencl
