#include "capture/python_site.h"

#include <dlfcn.h>

#include <atomic>
#include <future>
#include <thread>

#include "capture/words.h"

namespace warpsweep::capture {
namespace {

// The interpreter's functions by their names, so that no version of Python is needed to build this.
template <class Result = void*, class... Arguments>
Result python(const char* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, function))(arguments...);
}

struct Release {
  void operator()(void* object) const { python<void>("Py_DecRef", object); }
};
using Object = std::unique_ptr<void, Release>;

std::string text_at(const Object& owner, const char* attribute) {
  const Object text(python("PyObject_GetAttrString", owner.get(), attribute));
  const Object bytes(text ? python("PyUnicode_EncodeFSDefault", text.get()) : nullptr);
  return bytes ? python<const char*>("PyBytes_AsString", bytes.get()) : "";
}

// The innermost first.
std::vector<Site> frames_of(void* thread) {
  std::vector<Site> sites;
  for (Object frame(python("PyThreadState_GetFrame", thread)); frame;
       frame.reset(python("PyFrame_GetBack", frame.get()))) {
    const Object code(python("PyFrame_GetCode", frame.get()));
    sites.push_back(
        {text_at(code, "co_filename"), python<int>("PyFrame_GetLineNumber", frame.get()), text_at(code, "co_name")});
  }
  return sites;
}

// PyTorch's backward pass and JAX's compiler run on threads of their own, while the thread that asked for them waits.
std::vector<Site> frames_of_waiting_thread() {
  std::vector<std::vector<Site>> waiting;
  for (void* thread = python("PyInterpreterState_ThreadHead", python("PyInterpreterState_Main")); thread;
       thread = python("PyThreadState_Next", thread)) {
    std::vector<Site> frames = frames_of(thread);
    if (!frames.empty() && holds_any(frames.front().file.value_or(""), {"/torch/autograd/", "/jax/_src/compiler"}))
      waiting.push_back(std::move(frames));
  }
  return waiting.size() == 1 ? waiting.front() : std::vector<Site>();
}

// Not in an installed package, the standard library, or code that one of them generated.
bool is_users_frame(const Site& frame) {
  const std::string file = frame.file.value_or("");
  return !file.empty() && !file.starts_with('<') &&
         !holds_any(file, {"-packages/", "/lib/python3", "/lib64/python3", "torchinductor"});
}

// With the interpreter's lock. `thread` is null where the launching thread has never run Python.
std::optional<Site> users_frame(void* thread) {
  std::array<void*, 3> error{};  // One that is on its way must stay so.
  python<void>("PyErr_Fetch", error.data(), &error[1], &error[2]);
  // A collection could free device memory, and would wait for this launch.
  const bool was_collecting = dlsym(RTLD_DEFAULT, "PyGC_Disable") != nullptr && python<int>("PyGC_Disable") != 0;
  std::vector<Site> frames = thread ? frames_of(thread) : std::vector<Site>();
  if (std::ranges::none_of(frames, is_users_frame)) frames = frames_of_waiting_thread();
  if (was_collecting) python<int>("PyGC_Enable");
  python<void>("PyErr_Restore", error[0], error[1], error[2]);
  const auto found = std::ranges::find_if(frames, is_users_frame);
  return found == frames.end() ? std::nullopt : std::optional(*found);
}

// The lock's holder may be waiting for this very launch. So another thread asks for the lock, and is given up on.
std::optional<Site> users_frame_by_proxy(void* thread) {
  constexpr std::chrono::milliseconds patience(100);
  static std::atomic<bool> is_asking = false;
  if (is_asking.exchange(true)) return std::nullopt;
  const auto is_taken = std::make_shared<std::atomic<bool>>();  // By the one who comes first.
  std::promise<std::optional<Site>> promise;
  auto answer = promise.get_future();
  std::thread([thread, is_taken, promise = std::move(promise)]() mutable {
    const int before = python<int>("PyGILState_Ensure");
    const auto site = is_taken->exchange(true) ? std::nullopt : users_frame(thread);
    python<void>("PyGILState_Release", before);
    is_asking = false;
    promise.set_value(site);
  }).detach();
  if (answer.wait_for(patience) != std::future_status::ready && !is_taken->exchange(true)) return std::nullopt;
  return answer.get();
}

}  // namespace

std::optional<Site> python_site() {
  const bool has_python = dlsym(RTLD_DEFAULT, "PyFrame_GetBack") != nullptr;  // Of 3.9 or later.
  if (!has_python || python<int>("Py_IsInitialized") == 0) return std::nullopt;
  void* const thread = python("PyGILState_GetThisThreadState");
  return thread && python<int>("PyGILState_Check") != 0 ? users_frame(thread) : users_frame_by_proxy(thread);
}

}  // namespace warpsweep::capture
