#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/cuda/capture/driver.h"
#include "backends/cuda/cubin.h"

namespace warpsweep::cuda {

// A module, as the driver loaded it.
struct ModuleCode {
  std::string cubin;
  std::vector<CubinSymbol> symbols;
  std::string digest;
  CUmodule handle = nullptr;  // Null until it is known.

  bool names(const std::string& symbol) const;
};

// How the program asked for a kernel. Drivers before CUDA 12.5 cannot tell it from the handle.
struct KernelOrigin {
  std::string symbol;
  CUlibrary library = nullptr;
};

// The code of a program's modules. The driver shows each cubin, but not to which handle it belongs.
class LoadedCode {
 public:
  // The driver calls these while it holds its own locks.
  void add(std::uint32_t id, std::string_view cubin);
  void remove(std::uint32_t id);

  static void begin_loading();
  void end_loading(CUmodule handle);  // What this thread has loaded since belongs to it.
  // Of the module or library that was made of `image`.
  void keep_ptx(const void* owner, const void* image);
  void note_origin(const void* handle, KernelOrigin origin);

  KernelOrigin origin_of(const void* handle) const;  // Empty where it was not seen.
  std::shared_ptr<const ModuleCode> module_of(CUmodule handle, const std::string& kernel) const;  // May be null.
  std::string ptx_of(const void* owner, unsigned architecture) const;  // As text or a fat binary. May be empty.

 private:
  mutable std::mutex mutex_;
  std::map<std::uint32_t, std::shared_ptr<ModuleCode>> modules_;  // The ids rise.
  std::map<const void*, std::string> copied_images_;
  std::map<const void*, std::string_view> images_;
  std::map<const void*, KernelOrigin> origins_;
};

}  // namespace warpsweep::cuda
