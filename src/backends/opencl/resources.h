#pragma once

#include <map>

#include "backends/opencl/api.h"
#include "backends/seam/device.h"

namespace warpsweep::opencl {

struct ClMemory : Memory {
  std::unique_ptr<Memory> view(std::int64_t offset_bytes, std::int64_t bytes) override;

  std::shared_ptr<void> backing;  // Managed or pageable memory. It must outlive the buffer.
  cl::Buffer buffer;              // Null for pageable memory.
};

inline ClMemory& own(Memory& memory) { return dynamic_cast<ClMemory&>(memory); }

std::unique_ptr<ClMemory> allocate_memory(const cl::Context& context, const DeviceInfo& device, std::int64_t bytes,
                                          Space space);

class ClTexture : public Texture {
 public:
  ClTexture(cl::CommandQueue queue, Buffer layout);

  void copy_from(Memory& texels, std::int64_t offset_bytes) override { copy(texels, offset_bytes, true); }
  void copy_to(Memory& texels, std::int64_t offset_bytes) override { copy(texels, offset_bytes, false); }
  const cl::Image& image() const { return *image_; }

 private:
  void copy(Memory& texels, std::int64_t offset_bytes, bool is_inward);

  cl::CommandQueue queue_;
  Buffer layout_;
  std::shared_ptr<cl::Image> image_;
};

cl::Sampler make_sampler(const cl::Context& context, const Sampler& sampler);

class ClModule : public Module {
 public:
  ClModule(const cl::Context& context, const std::string& binary);

  cl::Kernel& kernel(const std::string& name) {
    return kernels_.try_emplace(name, program_, name.c_str()).first->second;
  }

 private:
  cl::Program program_;
  std::map<std::string, cl::Kernel> kernels_;
};

}  // namespace warpsweep::opencl
