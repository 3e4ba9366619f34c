#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/handle.h"
#include "plan/device_info.h"
#include "plan/plan.h"
#include "plan/status.h"

namespace warpsweep {

struct Memory : Handle {
  virtual std::unique_ptr<Memory> view(std::int64_t offset_bytes, std::int64_t bytes) = 0;
  virtual std::uint64_t address() const { return 0; }  // Only where the back end has addresses.
};
// Both copies are only enqueued, in the first queue. The memory has the layout that the texture was made for.
struct Texture : Handle {
  virtual void copy_from(Memory& texels, std::int64_t offset_bytes) = 0;
  virtual void copy_to(Memory& texels, std::int64_t offset_bytes) = 0;
};
struct Module : Handle {};

struct DeviceArgument {
  std::string bytes;
  std::vector<std::pair<std::int64_t, Memory*>> pointers;  // Addresses to put into `bytes`.
  Memory* memory = nullptr;
  Texture* texture = nullptr;
  std::optional<std::int64_t> shared_bytes;
  std::optional<Sampler> sampler;
  std::optional<TensorMap> tensor_map;  // Of `memory`, which has that layout.
  const Buffer* layout = nullptr;
};

struct DeviceLaunch {
  Module* module = nullptr;
  std::string kernel;
  Shape work_group;
  Shape groups;
  std::vector<DeviceArgument> arguments;
  std::int64_t shared_bytes = 0;
  std::size_t queue = 0;
  bool is_cooperative = false;
  Shape cluster;
  std::array<std::int64_t, 3> global_offset{};
};

struct BoundTextureObject {
  TextureObject object;
  Texture* array = nullptr;  // Null where it reads plain memory.
};

struct OutOfMemory : RowFailure {
  explicit OutOfMemory(const std::string& message) : RowFailure(Status::skipped, message) {}
};

// One open device. What it refuses throws a `skipped` RowFailure; after a `fault` the process is of no more use.
class Device : public Handle {
 public:
  virtual std::unique_ptr<Memory> allocate(std::int64_t bytes, Space space) = 0;
  virtual std::unique_ptr<Texture> make_texture(const Buffer& layout) = 0;
  virtual std::unique_ptr<Module> load(const std::string& binary) = 0;

  // Only where the back end has addresses.
  virtual std::unique_ptr<Memory> memory_at(std::int64_t /*address*/) { return nullptr; }
  virtual std::unique_ptr<Memory> variable_for(const Buffer& /*buffer*/, Module& /*module*/) { return nullptr; }
  virtual void set_texture_objects(const std::vector<BoundTextureObject>& /*objects*/) {}  // In place of the last.
  virtual std::int64_t resident_clusters(const DeviceLaunch& /*launch*/) { return 0; }

  // These wait for the first queue, and return when done.
  virtual void read(Memory& from, std::int64_t offset_bytes, std::span<char> to) = 0;
  virtual void write(Memory& to, std::int64_t offset_bytes, std::string_view from) = 0;

  // These only enqueue.
  virtual void launch(const DeviceLaunch& launch) = 0;
  virtual void copy(Memory& from, Memory& to, std::int64_t offset_bytes, std::int64_t bytes, std::size_t queue) = 0;
  virtual void join(std::size_t queues) = 0;

  virtual void wait_until_started() = 0;  // For the last launch, which some drivers compile first.
  virtual void finish() = 0;

  // Work enqueued behind a closed gate waits, and then runs with no gaps for the host to fill.
  virtual void close_gate(Module& support) = 0;
  virtual bool open_gate() = 0;  // False where the gate gave way before.

  // From then on the timer reads from the start of the first kernel or copy to the end of the last, without events.
  // Only where the back end has such stamps. Throws NoDeviceError.
  virtual void time_by_kernel_stamps() {}
  virtual void start_timer(std::size_t queues) = 0;
  virtual void stop_timer(std::size_t queues) = 0;
  virtual double elapsed_us() = 0;

  // Hardware counters by their vendor's names. Each pass calls `prepare`, then `run`.
  virtual std::vector<double> read_counters(const std::vector<std::string>& /*names*/,
                                            const std::function<void()>& /*prepare*/,
                                            const std::function<void()>& /*run*/) {
    throw RowFailure(Status::skipped, "this back end has no counters");
  }
};

}  // namespace warpsweep
