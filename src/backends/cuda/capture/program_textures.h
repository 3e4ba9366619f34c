#pragma once

#include <map>

#include "backends/cuda/array_layout.h"
#include "backends/cuda/capture/device_memory.h"
#include "backends/cuda/capture/launch.h"
#include "capture/held_launch.h"

namespace warpsweep::cuda {

// One of the program's arrays or mipmaps, with a copy of its texels. It throws capture::Refusal.
class HeldArray {
 public:
  explicit HeldArray(const CUDA_RESOURCE_DESC& resource);

  const NativeLayout& layout() const { return layout_; }
  std::string channel_type() const;  // As C writes it.

  Extent texels(capture::Moment moment);  // In plain memory.
  void restore() const { copy(before_, true); }

 private:
  void copy(const OwnMemory& texels, bool is_inward) const;

  CUDA_RESOURCE_DESC resource_;
  NativeLayout layout_;
  OwnMemory before_;
  std::optional<OwnMemory> now_;
};

// The texture and surface objects that the program has made.
class ProgramTextures {
 public:
  struct Object {
    TextureObject recorded;  // Without the name of its array.
    CUDA_RESOURCE_DESC resource;

    void* array() const;  // Or mipmap. Null where it reads plain memory.
  };

  // Without `reading` it is a surface. `view` may be null too.
  void add(CUtexObject handle, const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC* reading,
           const CUDA_RESOURCE_VIEW_DESC* view);
  void remove(CUtexObject handle);
  void note_level(void* array, void* mipmap) { mipmaps_[array] = mipmap; }
  void remove_array(void* array);  // Or mipmap. A program need not destroy the objects first.

  // A handle is a small number, and may lie anywhere in the data. So a kernel with instructions for textures gets those
  // whose handles are among its arguments, and all the others as far as they are small. By rising handles.
  std::vector<Object> within_reach_of(const ProgramLaunch& launch) const;

 private:
  std::map<std::pair<unsigned long long, CUtexObject>, Object> objects_;  // By their contexts' ids too.
  std::map<void*, void*> mipmaps_;
};

}  // namespace warpsweep::cuda
