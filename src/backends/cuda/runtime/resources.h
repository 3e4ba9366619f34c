#pragma once

#include <map>

#include "backends/cuda/runtime/driver_api.h"
#include "backends/seam/device.h"

namespace warpsweep::cuda {

// With unified addressing, one kind of address serves device and host memory alike.
class CudaMemory : public Memory {
 public:
  CudaMemory(std::int64_t bytes, Space space);
  explicit CudaMemory(CUdeviceptr borrowed) : address_(borrowed) {}
  ~CudaMemory() override;

  std::unique_ptr<Memory> view(std::int64_t offset_bytes, std::int64_t bytes) override;
  std::uint64_t address() const override { return address_; }
  void* pinned() const { return pinned_; }

 private:
  CUdeviceptr address_ = 0;
  bool owns_device_memory_ = false;
  void* pinned_ = nullptr;
  std::vector<char> pageable_;
};

class CudaTexture : public Texture {
 public:
  CudaTexture(Buffer layout, CUstream stream);
  ~CudaTexture() override { (layout_.is_surface ? api().cuSurfObjectDestroy : api().cuTexObjectDestroy)(object_); }

  void copy_from(Memory& texels, std::int64_t offset_bytes) override { copy(texels.address() + offset_bytes, true); }
  void copy_to(Memory& texels, std::int64_t offset_bytes) override { copy(texels.address() + offset_bytes, false); }
  CUtexObject object() const { return object_; }

 private:
  void copy(CUdeviceptr texels, bool is_inward);

  Buffer layout_;
  CUstream stream_;
  std::unique_ptr<CUarray_st, decltype(DriverApi::cuArrayDestroy)> array_{nullptr, api().cuArrayDestroy};
  CUtexObject object_ = 0;
};

class CudaModule : public Module {
 public:
  explicit CudaModule(const std::string& cubin);
  ~CudaModule() override { api().cuModuleUnload(handle_); }

  CUfunction function(const std::string& symbol, std::int64_t dynamic_shared_bytes);
  CUdeviceptr variable_for(const Buffer& buffer) const;

 private:
  struct Function {
    CUfunction handle = nullptr;
    std::int64_t allowed_shared_bytes = 0;
  };

  CUmodule handle_ = nullptr;
  std::map<std::string, Function> functions_;
};

class Event : public Handle {
 public:
  explicit Event(unsigned flags) { check(api().cuEventCreate(&handle_, flags), "cuEventCreate"); }
  ~Event() override { api().cuEventDestroy(handle_); }

  void record(CUstream stream) const { check(api().cuEventRecord(handle_, stream), "cuEventRecord"); }
  CUevent handle() const { return handle_; }

 private:
  CUevent handle_ = nullptr;
};

class Stream : public Handle {
 public:
  Stream() { check(api().cuStreamCreate(&handle_, CU_STREAM_NON_BLOCKING), "cuStreamCreate"); }
  ~Stream() override { api().cuStreamDestroy(handle_); }

  void wait_for(const Stream& other) const;
  void finish() const { check(api().cuStreamSynchronize(handle_), "cuStreamSynchronize"); }
  CUstream handle() const { return handle_; }

 private:
  CUstream handle_ = nullptr;
  Event mark_{CU_EVENT_DISABLE_TIMING};
};

}  // namespace warpsweep::cuda
