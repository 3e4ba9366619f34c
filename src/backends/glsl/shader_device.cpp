#include "backends/glsl/shader_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/units.h"

namespace warpsweep::glsl {
namespace {

constexpr std::int64_t staging_bytes = 4 << 20;
constexpr std::int64_t block_alignment = 256;  // The most that either API may ask of a uniform block.

struct RangeMemory : Memory {
  explicit RangeMemory(Range part) : range(std::move(part)) {}
  std::unique_ptr<Memory> view(std::int64_t offset_bytes, std::int64_t bytes) override {
    return std::make_unique<RangeMemory>(Range{range.storage, range.offset + offset_bytes, bytes});
  }
  Range range;
};

struct PageableStorage : Storage {
  std::string data;
};

struct Pipelines : Module {
  std::map<std::pair<std::string, Shape>, std::shared_ptr<Pipeline>> by_entry;
};

Range part_of(Memory& memory, std::int64_t offset_bytes, std::int64_t bytes) {
  const Range& whole = dynamic_cast<RangeMemory&>(memory).range;
  return {whole.storage, whole.offset + offset_bytes, bytes};
}

void require_first_queue(std::size_t queue) {
  if (queue > 0) throw RowFailure(Status::skipped, "shaders run on one queue");
}

class ShaderDevice : public Device {
 public:
  ShaderDevice(std::unique_ptr<Driver> driver, DeviceInfo info)
      : driver_(std::move(driver)), info_(std::move(info)), staging_(driver_->make_storage(staging_bytes, true)) {}

  std::unique_ptr<Memory> allocate(std::int64_t bytes, Space space) override {
    if (space == Space::pageable) {
      const auto storage = std::make_shared<PageableStorage>();
      storage->data.resize(bytes);
      return std::make_unique<RangeMemory>(Range{storage, 0, bytes});
    }
    if (bytes > info_.max_buffer_bytes) {
      throw OutOfMemory(fmt::format("a buffer needs {}; one on this device holds {}",
                                    format_bytes(static_cast<double>(bytes)),
                                    format_bytes(static_cast<double>(info_.max_buffer_bytes))));
    }
    finish();  // Commands keep their memory alive.
    return std::make_unique<RangeMemory>(
        Range{driver_->make_storage(round_up(bytes, 16), space == Space::pinned), 0, bytes});
  }

  std::unique_ptr<Texture> make_texture(const Buffer& layout) override {
    finish();
    return std::make_unique<ImageTexture>(*this, driver_->make_image(layout));
  }

  std::unique_ptr<Module> load(const std::string& binary) override {
    auto module = std::make_unique<Pipelines>();
    for (const Spirv& code : modules_in(binary)) {
      const std::shared_ptr<Pipeline> pipeline = driver_->make_pipeline(code);
      module->by_entry[{pipeline->shader.name, pipeline->shader.work_group}] = pipeline;
    }
    return module;
  }

  void read(Memory& from, std::int64_t offset_bytes, std::span<char> to) override {
    for (std::int64_t done = 0; done < std::ssize(to); done += staging_bytes) {
      const std::int64_t bytes = std::min(staging_bytes, std::ssize(to) - done);
      add_copy(part_of(from, offset_bytes + done, bytes), {staging_, 0, bytes});
      finish();
      std::memcpy(&to[done], staging_->on_host, bytes);
    }
  }

  void write(Memory& to, std::int64_t offset_bytes, std::string_view from) override {
    for (std::int64_t done = 0; done < std::ssize(from); done += staging_bytes) {
      const std::int64_t bytes = std::min(staging_bytes, std::ssize(from) - done);
      std::memcpy(staging_->on_host, &from[done], bytes);
      add_copy({staging_, 0, bytes}, part_of(to, offset_bytes + done, bytes));
      finish();
    }
  }

  void launch(const DeviceLaunch& launch) override {
    require_first_queue(launch.queue);
    const auto pipeline = dynamic_cast<Pipelines&>(*launch.module).by_entry.at({launch.kernel, launch.work_group});
    std::vector<Bound> slots;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      if (const Slot& slot = pipeline->shader.slots.at(i); slot.is_used)
        slots.push_back(bind(slot, launch.arguments[i]));
    }
    commands_.push_back({Work::dispatch, [this, pipeline, slots, groups = launch.groups]() mutable {
                           for (Bound& bound : slots) {
                             if (!bound.range.storage) bound.range.storage = blocks_on_device_;
                           }
                           driver_->dispatch(*pipeline, slots, groups);
                         }});
  }

  void copy(Memory& from, Memory& to, std::int64_t offset_bytes, std::int64_t bytes, std::size_t queue) override {
    require_first_queue(queue);
    const Range source = part_of(from, offset_bytes, bytes);
    const Range target = part_of(to, offset_bytes, bytes);
    auto* const host_source = dynamic_cast<PageableStorage*>(source.storage.get());
    auto* const host_target = dynamic_cast<PageableStorage*>(target.storage.get());
    if (host_source && host_target) {
      host_target->data.replace(target.offset, bytes, host_source->data, source.offset, bytes);
    } else if (host_source) {
      write(to, offset_bytes, std::string_view(host_source->data).substr(source.offset, bytes));
    } else if (host_target) {
      read(from, offset_bytes, std::span(host_target->data).subspan(target.offset, bytes));
    } else {
      add_copy(source, target);
    }
  }

  void join(std::size_t /*queues*/) override {}
  void wait_until_started() override {}

  void finish() override {
    std::vector<Command> commands = std::exchange(commands_, {});
    if (commands.empty()) return;
    if (!blocks_.empty()) commands.insert(commands.begin(), upload_of(std::exchange(blocks_, {})));
    driver_->begin();
    // A copy of pageable memory ends a batch, so a timer may stop in a later one than it started in.
    if (std::ranges::count(commands, Work::start, &Command::work) > 0) driver_->clear_stamps();
    Work before = Work::copy;
    for (const auto& [work, issue] : commands) {
      // Dispatches would overlap. A stamp stands next to the work that it times.
      if (work != Work::stop && before != Work::start) driver_->barrier(work == Work::dispatch && before == work);
      issue();
      before = work;
    }
    driver_->run();
  }

  void close_gate(Module& /*support*/) override {}
  bool open_gate() override { return driver_->runs_without_gaps(); }

  void start_timer(std::size_t /*queues*/) override {
    commands_.push_back({Work::start, [this] { driver_->stamp(false); }});
  }
  void stop_timer(std::size_t /*queues*/) override {
    commands_.push_back({Work::stop, [this] { driver_->stamp(true); }});
  }
  double elapsed_us() override {
    finish();
    return driver_->stamped_us();
  }

 private:
  enum class Work { dispatch, copy, start, stop };
  struct Command {
    Work work;
    std::function<void()> issue;
  };

  struct ImageTexture : Texture {
    ImageTexture(ShaderDevice& owner, std::shared_ptr<Image> made) : device(owner), image(std::move(made)) {}
    void copy_from(Memory& texels, std::int64_t offset_bytes) override { copy(texels, offset_bytes, true); }
    void copy_to(Memory& texels, std::int64_t offset_bytes) override { copy(texels, offset_bytes, false); }
    void copy(Memory& texels, std::int64_t offset_bytes, bool is_inward) {
      device.commands_.push_back({Work::copy, [&driver = *device.driver_, held = image, is_inward,
                                               range = part_of(texels, offset_bytes, image->layout.bytes())] {
                                    driver.copy_texels(range, *held, is_inward);
                                  }});
    }

    ShaderDevice& device;
    std::shared_ptr<Image> image;
  };

  Command copying(const Range& from, const Range& to) {
    return {Work::copy, [=, this] { driver_->copy(from, to); }};
  }
  void add_copy(const Range& from, const Range& to) { commands_.push_back(copying(from, to)); }

  // All uniform blocks go to the device ahead of the commands, so that no timed dispatch waits for its own.
  Command upload_of(const std::string& blocks) {
    const std::int64_t bytes = std::ssize(blocks);
    if (!blocks_on_host_ || blocks_on_host_->bytes < bytes) {
      blocks_on_device_ = driver_->make_storage(round_up(2 * bytes, 1 << 16), false);
      blocks_on_host_ = driver_->make_storage(blocks_on_device_->bytes, true);
    }
    std::ranges::copy(blocks, blocks_on_host_->on_host);
    return copying({blocks_on_host_, 0, bytes}, {blocks_on_device_, 0, bytes});
  }

  Bound bind(const Slot& slot, const DeviceArgument& argument) {
    Bound bound{&slot};
    if (argument.memory) {
      Range& range = bound.range = dynamic_cast<RangeMemory&>(*argument.memory).range;
      // With the guard zone behind it, since a driver may drop an access outside the range.
      if (!slot.asks_length) range.bytes = std::min(range.storage->bytes - range.offset, info_.max_buffer_bytes);
      if (slot.kind == Slot::Kind::uniform) range.bytes = std::min(range.bytes, round_up(slot.bytes, 16));
    } else if (argument.texture) {
      bound.image = dynamic_cast<ImageTexture&>(*argument.texture).image;
      bound.sampler = bound.image->layout.sampler;
    } else if (slot.kind == Slot::Kind::uniform) {
      std::string block = argument.bytes;
      block.resize(round_up(slot.bytes, block_alignment));
      if (!blocks_.ends_with(block)) blocks_ += block;
      bound.range = {nullptr, std::ssize(blocks_) - std::ssize(block), round_up(slot.bytes, 16)};
    } else {
      bound.sampler = argument.sampler.value_or(Sampler{});
      bound.pushed = argument.bytes;
    }
    return bound;
  }

  std::unique_ptr<Driver> driver_;
  DeviceInfo info_;
  std::shared_ptr<Storage> staging_;
  std::vector<Command> commands_;
  std::string blocks_;
  std::shared_ptr<Storage> blocks_on_host_;
  std::shared_ptr<Storage> blocks_on_device_;
};

}  // namespace

std::unique_ptr<Device> device_over(std::unique_ptr<Driver> driver, const DeviceInfo& info) {
  return std::make_unique<ShaderDevice>(std::move(driver), info);
}

}  // namespace warpsweep::glsl
