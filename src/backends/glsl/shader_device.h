#pragma once

#include <functional>

#include "backends/glsl/reflection.h"
#include "backends/seam/device.h"

namespace warpsweep::glsl {

struct Storage : Handle {
  std::int64_t bytes = 0;
  char* on_host = nullptr;  // Where it is mapped.
};

struct Range {
  std::shared_ptr<Storage> storage;
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

struct Image : Handle {
  Buffer layout;
  Shape extent() const { return {{layout.width, layout.height / layout.depth, layout.depth}}; }
};

struct Pipeline : Handle {
  ShaderInterface shader;
};

// What one slot of a dispatch gets.
struct Bound {
  const Slot* slot = nullptr;
  Range range;
  std::shared_ptr<Image> image;
  Sampler sampler;
  std::string pushed;
};

// What a graphics API must do for a device. Its objects are derived from those above.
class Driver : public Handle {
 public:
  virtual std::shared_ptr<Storage> make_storage(std::int64_t bytes, bool is_on_host) = 0;
  virtual std::shared_ptr<Image> make_image(const Buffer& layout) = 0;
  virtual std::shared_ptr<Pipeline> make_pipeline(const Spirv& module) = 0;

  // Commands stand between these two. `run` returns when they are done.
  virtual void begin() = 0;
  virtual void run() = 0;

  virtual void barrier(bool is_between_dispatches) = 0;
  virtual void dispatch(Pipeline& pipeline, const std::vector<Bound>& slots, const Shape& groups) = 0;
  virtual void copy(const Range& from, const Range& to) = 0;
  virtual void copy_texels(const Range& texels, Image& image, bool is_inward) = 0;
  virtual void clear_stamps() {}
  virtual void stamp(bool is_end) = 0;

  virtual double stamped_us() = 0;
  virtual bool runs_without_gaps() const = 0;  // The device starts on the commands only when it has them all.
};

// It collects commands, and hands them to the driver together when their result is needed.
std::unique_ptr<Device> device_over(std::unique_ptr<Driver> driver, const DeviceInfo& info);

}  // namespace warpsweep::glsl
