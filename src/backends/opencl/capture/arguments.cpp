#include "backends/opencl/capture/arguments.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace warpsweep::opencl {
namespace {

using capture::RecordedArgument;
using Kind = RecordedArgument::Kind;

struct MadeObjects {
  std::mutex mutex;
  std::unordered_map<void*, Kind> kinds;
};

MadeObjects& made_objects() {
  static MadeObjects& only = *new MadeObjects;  // A program may launch while it exits.
  return only;
}

template <auto Function, Kind Made, class Object, class... Arguments>
Object noting_object(Arguments... arguments) {
  Object object = (below->*Function)(arguments...);
  const std::scoped_lock lock(made_objects().mutex);
  if (object) made_objects().kinds[object] = Made;
  return object;
}

void* handle_in(const SetArgument& set) {
  void* handle = nullptr;
  if (set.value.size() == sizeof handle) std::memcpy(static_cast<void*>(&handle), set.value.data(), sizeof handle);
  return handle;
}

Kind kind_by_value(const SetArgument& set) {
  if (set.value.empty()) return Kind::shared;
  const std::scoped_lock lock(made_objects().mutex);
  const auto found = made_objects().kinds.find(handle_in(set));
  return found == made_objects().kinds.end() ? Kind::value : found->second;
}

std::size_t size_of(cl_mem object, cl_mem_info what) {
  return ask<std::size_t>(below->clGetMemObjectInfo, object, what);
}

std::string channel_type_of(cl_channel_type format) {
  const auto is_any = [&](auto... formats) { return ((std::cmp_equal(format, formats)) || ...); };
  if (is_any(CL_FLOAT, CL_HALF_FLOAT)) return format == CL_FLOAT ? "float" : "half";
  if (is_any(CL_SIGNED_INT32, CL_UNSIGNED_INT32)) return "uint";
  return is_any(CL_SNORM_INT16, CL_UNORM_INT16, CL_SIGNED_INT16, CL_UNSIGNED_INT16) ? "ushort" : "uchar";
}

void describe_image(RecordedArgument& argument, cl_mem image) {
  const auto size = [&](cl_image_info what) {
    return std::max<std::int64_t>(ask<std::int64_t>(below->clGetImageInfo, image, what), 1);
  };
  const auto format = ask<cl_image_format>(below->clGetImageInfo, image, CL_IMAGE_FORMAT);
  NativeLayout layout{ask<cl_mem_object_type>(below->clGetMemObjectInfo, image, CL_MEM_TYPE),
                      format.image_channel_data_type,
                      format.image_channel_order,
                      {size(CL_IMAGE_WIDTH), 1, 1}};
  if (layout.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY) layout.extent[1] = size(CL_IMAGE_ARRAY_SIZE);
  if (layout.kind <= CL_MEM_OBJECT_IMAGE2D_ARRAY) layout.extent[1] = size(CL_IMAGE_HEIGHT);
  if (layout.kind == CL_MEM_OBJECT_IMAGE2D_ARRAY) layout.extent[2] = size(CL_IMAGE_ARRAY_SIZE);
  if (layout.kind == CL_MEM_OBJECT_IMAGE3D) layout.extent[2] = size(CL_IMAGE_DEPTH);
  argument.layout = layout;
  argument.type = channel_type_of(format.image_channel_data_type);
  argument.bytes = capture::product_of(layout.extent) * size(CL_IMAGE_ELEMENT_SIZE);
}

// One that names no addressing may not leave the image, so any will do.
Sampler sampler_of(cl_sampler sampler) {
  const auto answer = [&](cl_sampler_info what) { return ask<cl_uint>(below->clGetSamplerInfo, sampler, what); };
  const std::map<cl_addressing_mode, Address> modes{{CL_ADDRESS_CLAMP, Address::border},
                                                    {CL_ADDRESS_REPEAT, Address::wrap},
                                                    {CL_ADDRESS_MIRRORED_REPEAT, Address::mirror}};
  const auto mode = modes.find(answer(CL_SAMPLER_ADDRESSING_MODE));
  return {.linear = answer(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR,
          .normalized = answer(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
          .address = mode == modes.end() ? Address::clamp : mode->second};
}

RecordedArgument outline_of(cl_kernel kernel, cl_uint index, const SetArgument& set) {
  const auto number = [&](cl_kernel_arg_info what) {
    return ask<cl_uint>(below->clGetKernelArgInfo, kernel, index, what);
  };
  const auto text = [&](cl_kernel_arg_info what) {
    return ask<std::string>(below->clGetKernelArgInfo, kernel, index, what);
  };
  const cl_uint space = number(CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const std::string type = text(CL_KERNEL_ARG_TYPE_NAME);
  RecordedArgument argument{Kind::value, text(CL_KERNEL_ARG_NAME), type.substr(0, type.find('*')), set.bytes,
                            set.value};
  if (argument.name.empty()) argument.name = "arg" + std::to_string(index);
  const auto refusal = [&](const std::string& what) {
    return capture::Refusal("its argument '" + argument.name + "' is " + what);
  };
  if (set.is_svm) throw refusal("shared virtual memory");
  if (type == "queue_t" || (ask<cl_ulong>(below->clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER) &
                            cl_ulong{CL_KERNEL_ARG_TYPE_PIPE}) != 0)
    throw refusal("a pipe or a queue, whose contents the host cannot read");
  if (space == 0) {
    argument.kind = kind_by_value(set);
  } else if (type == "sampler_t") {
    argument.kind = Kind::sampler;
  } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    argument.kind = Kind::shared;
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE || type.starts_with("image1d") || type.starts_with("image2d") ||
             type.starts_with("image3d")) {
    argument.kind = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? Kind::constant_buffer : Kind::buffer;
    if (!handle_in(set)) argument.kind = Kind::null;
  }
  return argument;
}

// Sub-buffers that overlap become parts of one more buffer.
void join_overlaps(DescribedArguments& all) {
  std::multimap<std::pair<cl_mem, std::size_t>, std::size_t> by_place;  // In the buffers that they were made from.
  for (std::size_t i = 0; i < all.recorded.size(); ++i) {
    if (!all.recorded[i].has_data() || all.recorded[i].layout) continue;
    cl_mem buffer = all.storage[i].object;
    auto* const parent = ask<cl_mem>(below->clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    by_place.emplace(std::pair(parent ? parent : buffer, size_of(buffer, CL_MEM_OFFSET)), i);
  }
  for (auto first = by_place.begin(), next = first; first != by_place.end(); first = next) {
    const auto [root, start] = first->first;
    std::size_t end = start + 1;
    for (; next != by_place.end() && next->first.first == root && next->first.second < end; ++next)
      end = std::max(end, next->first.second + all.recorded[next->second].bytes);
    if (next == std::next(first)) continue;
    RecordedArgument whole{.kind = Kind::buffer,
                           .name = all.recorded[first->second].name + "_and_others",
                           .type = all.recorded[first->second].type,
                           .bytes = end - start,
                           .is_passed = false};
    for (const auto& [place, index] : std::ranges::subrange(first, next)) {
      RecordedArgument& part = all.recorded[index];
      if (part.type != whole.type) whole.type = "uchar";
      std::tie(part.kind, part.first_use, part.part_offset) =
          std::tuple(Kind::part, all.recorded.size(), place.second - start);
    }
    all.recorded.push_back(std::move(whole));
    all.storage.push_back({root, start});
  }
}

}  // namespace

void hook_objects(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  table.clCreateBuffer = noting_object<&Table::clCreateBuffer, Kind::buffer>;
  table.clCreateBufferWithProperties = noting_object<&Table::clCreateBufferWithProperties, Kind::buffer>;
  table.clCreateSubBuffer = noting_object<&Table::clCreateSubBuffer, Kind::buffer>;
  table.clCreateImage = noting_object<&Table::clCreateImage, Kind::buffer>;
  table.clCreateImage2D = noting_object<&Table::clCreateImage2D, Kind::buffer>;
  table.clCreateImage3D = noting_object<&Table::clCreateImage3D, Kind::buffer>;
  table.clCreateImageWithProperties = noting_object<&Table::clCreateImageWithProperties, Kind::buffer>;
  table.clCreateSampler = noting_object<&Table::clCreateSampler, Kind::sampler>;
  table.clCreateSamplerWithProperties = noting_object<&Table::clCreateSamplerWithProperties, Kind::sampler>;
}

DescribedArguments describe_arguments(cl_kernel kernel, const std::vector<SetArgument>& arguments) {
  DescribedArguments all;
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    RecordedArgument& argument = all.recorded.emplace_back(outline_of(kernel, i, arguments[i]));
    cl_mem object = argument.has_data() ? static_cast<cl_mem>(handle_in(arguments[i])) : nullptr;
    all.storage.push_back({object});
    if (argument.kind == Kind::sampler) argument.sampler = sampler_of(static_cast<cl_sampler>(handle_in(arguments[i])));
    if (!object) continue;
    argument.bytes = size_of(object, CL_MEM_SIZE);
    if (ask<cl_mem_object_type>(below->clGetMemObjectInfo, object, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
      describe_image(argument, object);
    argument.first_use = std::ranges::find(all.storage, object, &Storage::object) - all.storage.begin();
    if (argument.first_use != i) argument.kind = Kind::repeated;
  }
  join_overlaps(all);
  return all;
}

}  // namespace warpsweep::opencl
