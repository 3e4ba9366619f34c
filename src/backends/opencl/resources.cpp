#include "backends/opencl/resources.h"

#include <fmt/format.h>

#include "backends/opencl/image_layout.h"
#include "plan/status.h"

#include <array>

namespace warpsweep::opencl {
namespace {

// NVIDIA moves an ordinary host-allocated buffer to the card once a kernel uses it. Its own call keeps it on the host.
cl::Buffer nvidia_host_buffer(const cl::Context& context, std::int64_t bytes) {
  using Create = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  constexpr cl_bitfield location_host = 1;
  const cl::Platform platform(context.getInfo<CL_CONTEXT_DEVICES>().at(0).getInfo<CL_DEVICE_PLATFORM>());
  const auto create =
      reinterpret_cast<Create>(clGetExtensionFunctionAddressForPlatform(platform(), "clCreateBufferNV"));
  cl_int result = CL_INVALID_OPERATION;
  cl_mem buffer = create ? create(context(), CL_MEM_READ_WRITE, location_host, bytes, nullptr, &result) : nullptr;
  if (result != CL_SUCCESS) throw cl::Error(result, "clCreateBufferNV");
  return cl::Buffer(buffer);
}

cl::ImageFormat image_format(const Buffer& layout) {
  const cl_channel_order several = layout.type.lanes == 2 ? CL_RG : CL_RGBA;
  const cl_channel_order order = layout.type.lanes == 1 ? CL_R : several;
  const bool as_float = layout.sampler.as_float;
  switch (layout.type.scalar) {
    case Scalar::i8:
      return {order, as_float ? cl_channel_type{CL_SNORM_INT8} : CL_SIGNED_INT8};
    case Scalar::u8:
      return {order, as_float ? cl_channel_type{CL_UNORM_INT8} : CL_UNSIGNED_INT8};
    case Scalar::i16:
      return {order, as_float ? cl_channel_type{CL_SNORM_INT16} : CL_SIGNED_INT16};
    case Scalar::u16:
      return {order, as_float ? cl_channel_type{CL_UNORM_INT16} : CL_UNSIGNED_INT16};
    case Scalar::i32:
      return {order, CL_SIGNED_INT32};
    case Scalar::u32:
      return {order, CL_UNSIGNED_INT32};
    case Scalar::f16:
      return {order, CL_HALF_FLOAT};
    default:
      return {order, CL_FLOAT};
  }
}

// The bindings have no class for an image of any type.
struct AnyImage : cl::Image {
  explicit AnyImage(cl_mem image) : cl::Image(image) {}
};

std::shared_ptr<cl::Image> native_image(const cl::Context& context, const Buffer& buffer, const NativeLayout& layout) {
  const cl::Buffer backing =
      needs_buffer(layout) ? cl::Buffer(context, CL_MEM_READ_WRITE, buffer.bytes()) : cl::Buffer();
  const cl_image_format format = format_of(layout);
  const cl_image_desc description = description_of(layout, backing());
  cl_int result = CL_SUCCESS;
  auto image =
      std::make_shared<AnyImage>(clCreateImage(context(), CL_MEM_READ_WRITE, &format, &description, nullptr, &result));
  if (result != CL_SUCCESS) throw cl::Error(result, "clCreateImage");
  const std::size_t bytes = Shape{layout.extent}.total() * image->getImageInfo<CL_IMAGE_ELEMENT_SIZE>();
  if (std::cmp_equal(bytes, buffer.bytes())) return image;
  throw RowFailure(Status::compile_error, fmt::format("'{}' has {} bytes, but its 'native' layout has {}", buffer.name,
                                                      buffer.bytes(), bytes));
}

}  // namespace

std::unique_ptr<Memory> ClMemory::view(std::int64_t offset_bytes, std::int64_t bytes) {
  const cl_buffer_region region{static_cast<std::size_t>(offset_bytes), static_cast<std::size_t>(bytes)};
  auto part = std::make_unique<ClMemory>();
  part->backing = backing;
  part->buffer =
      checked([&] { return buffer.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region); });
  return part;
}

std::unique_ptr<ClMemory> allocate_memory(const cl::Context& context, const DeviceInfo& device, std::int64_t bytes,
                                          Space space) {
  auto memory = std::make_unique<ClMemory>();
  if (space == Space::pageable) {
    const auto storage = std::make_shared<std::vector<char>>(bytes);
    memory->backing = {storage, storage->data()};
  } else if (space == Space::managed) {
    void* const shared = clSVMAlloc(context(), CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0);
    if (!shared) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
    memory->backing = {
        shared, [owner = std::make_shared<cl::Context>(context)](void* address) { clSVMFree((*owner)(), address); }};
    memory->buffer = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, shared);
  } else if (space == Space::pinned && device.vendor == Vendor::nvidia) {
    memory->buffer = nvidia_host_buffer(context, bytes);
  } else {
    memory->buffer =
        cl::Buffer(context, CL_MEM_READ_WRITE | (space == Space::pinned ? CL_MEM_ALLOC_HOST_PTR : 0), bytes);
  }
  return memory;
}

ClTexture::ClTexture(cl::CommandQueue queue, Buffer layout) : queue_(std::move(queue)), layout_(std::move(layout)) {
  const cl::Context context = queue_.getInfo<CL_QUEUE_CONTEXT>();
  const cl_mem_flags access = layout_.is_surface ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
  if (layout_.native) {
    image_ = native_image(context, layout_, *layout_.native);
  } else if (layout_.depth > 1) {
    image_ = std::make_shared<cl::Image3D>(context, access, image_format(layout_), layout_.width,
                                           layout_.height / layout_.depth, layout_.depth);
  } else {
    image_ = std::make_shared<cl::Image2D>(context, access, image_format(layout_), layout_.width, layout_.height);
  }
}

void ClTexture::copy(Memory& texels, std::int64_t offset_bytes, bool is_inward) {
  using Sizes = std::array<std::size_t, 3>;
  const std::size_t height = layout_.height / layout_.depth;
  // These copies take no pitch, so padded rows go one by one.
  const bool is_padded = layout_.pitch_bytes != layout_.row_bytes();
  Sizes part{static_cast<std::size_t>(layout_.width), is_padded ? 1 : height,
             is_padded ? 1 : static_cast<std::size_t>(layout_.depth)};
  if (layout_.native) part = region_of(*layout_.native);
  for (std::size_t row = 0; row < height * layout_.depth; row += part[1] * part[2]) {
    const Sizes origin{0, row % height, row / height};
    const std::size_t offset = offset_bytes + row * layout_.pitch_bytes;
    checked([&] {
      return is_inward ? queue_.enqueueCopyBufferToImage(own(texels).buffer, image(), offset, origin, part)
                       : queue_.enqueueCopyImageToBuffer(image(), own(texels).buffer, origin, part, offset);
    });
  }
}

cl::Sampler make_sampler(const cl::Context& context, const Sampler& sampler) {
  constexpr std::array<cl_addressing_mode, 4> modes{CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                    CL_ADDRESS_MIRRORED_REPEAT};
  const cl_filter_mode filter = sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
  return {context, static_cast<cl_bool>(sampler.normalized), modes.at(static_cast<std::size_t>(sampler.address)),
          filter};
}

ClModule::ClModule(const cl::Context& context, const std::string& binary) {
  std::string_view code = binary;
  std::string options;
  if (code.starts_with(options_comment)) {
    const std::size_t line_end = code.find('\n');
    options = code.substr(options_comment.size(), line_end - options_comment.size());
    code.remove_prefix(line_end + 1);
  }
  program_ = {context, context.getInfo<CL_CONTEXT_DEVICES>(), cl::Program::Binaries{{code.begin(), code.end()}}};
  program_.build(options.c_str());
}

}  // namespace warpsweep::opencl
