#include "backends/cuda/runtime/resources.h"

#include <fmt/format.h>

#include <array>
#include <utility>
#include "backends/cuda/array_layout.h"

namespace warpsweep::cuda {
namespace {

CUarray_format array_format(Scalar scalar) {
  switch (scalar) {
    case Scalar::i8:
      return CU_AD_FORMAT_SIGNED_INT8;
    case Scalar::u8:
      return CU_AD_FORMAT_UNSIGNED_INT8;
    case Scalar::i16:
      return CU_AD_FORMAT_SIGNED_INT16;
    case Scalar::u16:
      return CU_AD_FORMAT_UNSIGNED_INT16;
    case Scalar::i32:
      return CU_AD_FORMAT_SIGNED_INT32;
    case Scalar::u32:
      return CU_AD_FORMAT_UNSIGNED_INT32;
    case Scalar::f16:
      return CU_AD_FORMAT_HALF;
    default:
      return CU_AD_FORMAT_FLOAT;
  }
}

CUDA_TEXTURE_DESC texture_reading(const Buffer& layout) {
  constexpr std::array modes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_WRAP,
                             CU_TR_ADDRESS_MODE_MIRROR};
  const Sampler& sampler = layout.sampler;
  CUDA_TEXTURE_DESC reading{};
  for (CUaddress_mode& mode : reading.addressMode) mode = modes.at(static_cast<std::size_t>(sampler.address));
  reading.filterMode = sampler.linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  if (sampler.normalized) reading.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (!sampler.as_float && !is_float(layout.type.scalar)) reading.flags |= CU_TRSF_READ_AS_INTEGER;
  return reading;
}

}  // namespace

CudaMemory::CudaMemory(std::int64_t bytes, Space space) {
  if (space == Space::pageable) {
    pageable_.resize(bytes);
    address_ = reinterpret_cast<CUdeviceptr>(pageable_.data());
  } else if (space == Space::pinned) {
    check(api().cuMemHostAlloc(&pinned_, bytes, CU_MEMHOSTALLOC_DEVICEMAP), "cuMemHostAlloc");
    address_ = reinterpret_cast<CUdeviceptr>(pinned_);
  } else if (space == Space::managed) {
    check(api().cuMemAllocManaged(&address_, bytes, CU_MEM_ATTACH_GLOBAL), "cuMemAllocManaged");
  } else {
    check(api().cuMemAlloc(&address_, bytes), "cuMemAlloc");
  }
  owns_device_memory_ = space != Space::pageable && space != Space::pinned;
}

CudaMemory::~CudaMemory() {
  if (owns_device_memory_) api().cuMemFree(address_);
  if (pinned_) api().cuMemFreeHost(pinned_);
}

std::unique_ptr<Memory> CudaMemory::view(std::int64_t offset_bytes, std::int64_t /*bytes*/) {
  return std::make_unique<CudaMemory>(address_ + offset_bytes);
}

CudaTexture::CudaTexture(Buffer layout, CUstream stream) : layout_(std::move(layout)), stream_(stream) {
  CUDA_ARRAY3D_DESCRIPTOR shape{.Format = array_format(layout_.type.scalar)};
  shape.Width = layout_.width;
  shape.Height = layout_.height / layout_.depth;
  shape.Depth = layout_.depth > 1 ? layout_.depth : 0;
  shape.NumChannels = layout_.type.lanes;
  shape.Flags = layout_.is_surface ? CUDA_ARRAY3D_SURFACE_LDST : 0;
  CUarray array = nullptr;
  check(api().cuArray3DCreate(&array, &shape), "cuArray3DCreate");
  array_.reset(array);

  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  resource.res.array.hArray = array;
  const CUDA_TEXTURE_DESC reading = texture_reading(layout_);
  layout_.is_surface ? check(api().cuSurfObjectCreate(&object_, &resource), "cuSurfObjectCreate")
                     : check(api().cuTexObjectCreate(&object_, &resource, &reading, nullptr), "cuTexObjectCreate");
}

void CudaTexture::copy(CUdeviceptr texels, bool is_inward) {
  ArrayLevel whole;
  std::tie(whole.row_bytes, whole.rows, whole.slices) =
      std::tuple(layout_.row_bytes(), layout_.height / layout_.depth, layout_.depth);
  CUDA_MEMCPY3D copy = whole.copy(array_.get(), texels, is_inward);
  copy.srcPitch = copy.dstPitch = layout_.pitch_bytes;
  check(api().cuMemcpy3DAsync(&copy, stream_), "cuMemcpy3DAsync");
}

CudaModule::CudaModule(const std::string& cubin) {
  check(api().cuModuleLoadData(&handle_, cubin.data()), "cuModuleLoadData");
}

CUfunction CudaModule::function(const std::string& symbol, std::int64_t dynamic_shared_bytes) {
  Function& function = functions_[symbol];
  if (!function.handle)
    check(api().cuModuleGetFunction(&function.handle, handle_, symbol.c_str()), "cuModuleGetFunction");
  if (dynamic_shared_bytes > function.allowed_shared_bytes) {
    check(api().cuFuncSetAttribute(function.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   static_cast<int>(dynamic_shared_bytes)),
          "cuFuncSetAttribute");
    function.allowed_shared_bytes = dynamic_shared_bytes;
  }
  return function.handle;
}

CUdeviceptr CudaModule::variable_for(const Buffer& buffer) const {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  const CUresult result = api().cuModuleGetGlobal(&address, &bytes, handle_, buffer.variable.c_str());
  if (result != CUDA_ERROR_NOT_FOUND) check(result, "cuModuleGetGlobal");
  if (std::cmp_greater_equal(bytes, buffer.bytes())) return address;
  throw RowFailure(Status::compile_error,
                   fmt::format("the kernel's file has no variable '{}' that holds the {} bytes of '{}'",
                               buffer.variable, buffer.bytes(), buffer.name));
}

void Stream::wait_for(const Stream& other) const {
  other.mark_.record(other.handle_);
  check(api().cuStreamWaitEvent(handle_, other.mark_.handle(), 0), "cuStreamWaitEvent");
}

}  // namespace warpsweep::cuda
