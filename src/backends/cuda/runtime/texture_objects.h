// The arrays and texture objects of a captured launch. All of it throws RowFailure.
#pragma once

#include <optional>

#include "backends/cuda/array_layout.h"
#include "backends/seam/device.h"

namespace warpsweep::cuda {

class NativeArray : public Texture {
 public:
  NativeArray(const Buffer& buffer, const NativeLayout& layout, CUstream stream);

  void copy_from(Memory& texels, std::int64_t offset_bytes) override;
  void copy_to(Memory& texels, std::int64_t offset_bytes) override;
  // For a copy the driver may take a free texture handle, and keep it. So no copy is made before this, which comes once
  // the objects have their handles. Until then the texels stay where they are.
  void start_copying();
  const std::shared_ptr<void>& handle() const { return handle_; }  // Of an array, or of a mipmap.
  bool is_mipmap() const { return is_mipmap_; }

 private:
  void copy(CUdeviceptr texels, bool is_inward) const;

  std::vector<ArrayLevel> levels_;
  bool is_mipmap_;
  CUstream stream_;
  std::shared_ptr<void> handle_;
  bool is_copying_ = false;
  std::optional<CUdeviceptr> waiting_texels_;
};

// The objects that have fixed handles, for one plan at a time.
class FixedTextureObjects {
 public:
  void set(const std::vector<BoundTextureObject>& wanted);  // By rising handles.

 private:
  using Description = std::pair<TextureObject, std::shared_ptr<void>>;  // With its array.

  void make(const Description& description, bool is_mipmap);

  std::vector<Description> descriptions_;
  std::vector<std::shared_ptr<void>> objects_;  // With those that only fill the gaps between the handles.
};

}  // namespace warpsweep::cuda
