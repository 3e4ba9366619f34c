// The arrays and texture objects of a captured launch. All of it throws RowFailure.
#pragma once

#include <map>
#include <optional>

#include "backends/cuda/array_layout.h"
#include "backends/cuda/runtime/resources.h"
#include "backends/seam/device.h"

namespace warpsweep::cuda {

class NativeArray : public Texture {
 public:
  NativeArray(const Buffer& buffer, const NativeLayout& layout, CUstream stream);

  void copy_from(Memory& texels, std::int64_t offset_bytes) override { copy(texels.address() + offset_bytes, true); }
  void copy_to(Memory& texels, std::int64_t offset_bytes) override { copy(texels.address() + offset_bytes, false); }
  const std::shared_ptr<void>& handle() const { return handle_; }  // Of an array, or of a mipmap.
  bool is_mipmap() const { return is_mipmap_; }

 private:
  void copy(CUdeviceptr texels, bool is_inward) const;

  std::vector<ArrayLevel> levels_;
  bool is_mipmap_;
  CUstream stream_;
  std::shared_ptr<void> handle_;
};

// The objects that have fixed handles, for one plan at a time.
class FixedTextureObjects {
 public:
  // The driver takes free handles for its own copies, and keeps them. So this comes before any work.
  void reserve(CUtexObject last_handle = 64);
  void set(const std::vector<BoundTextureObject>& wanted);  // By rising handles.

 private:
  using Description = std::pair<TextureObject, std::shared_ptr<void>>;  // With its array.

  void make(const Description& description, bool is_mipmap);

  std::vector<Description> descriptions_;
  std::optional<CudaMemory> blank_;
  std::map<CUtexObject, std::shared_ptr<void>> objects_;  // Most only hold their handles.
};

}  // namespace warpsweep::cuda
