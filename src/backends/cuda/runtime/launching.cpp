#include "backends/cuda/runtime/launching.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace warpsweep::cuda {
namespace {

// Apart, so that other launches do not need a driver that has these.
struct ClusterApi {
  const SharedLibrary& library = api().library;
  WARPSWEEP_IMPORT(cuLaunchKernelEx);
  WARPSWEEP_IMPORT(cuOccupancyMaxActiveClusters);
  WARPSWEEP_IMPORT(cuTensorMapEncodeTiled);
};

const ClusterApi& cluster_api() {
  static const ClusterApi only;
  return only;
}

// A reduction into the tensor needs its true type.
CUtensorMapDataType tensor_type(Scalar scalar) {
  static const std::map<Scalar, CUtensorMapDataType> types{
      {Scalar::i16, CU_TENSOR_MAP_DATA_TYPE_UINT16},    {Scalar::u16, CU_TENSOR_MAP_DATA_TYPE_UINT16},
      {Scalar::i32, CU_TENSOR_MAP_DATA_TYPE_INT32},     {Scalar::u32, CU_TENSOR_MAP_DATA_TYPE_UINT32},
      {Scalar::i64, CU_TENSOR_MAP_DATA_TYPE_INT64},     {Scalar::u64, CU_TENSOR_MAP_DATA_TYPE_UINT64},
      {Scalar::bf16, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16}, {Scalar::f16, CU_TENSOR_MAP_DATA_TYPE_FLOAT16},
      {Scalar::f32, CU_TENSOR_MAP_DATA_TYPE_FLOAT32},   {Scalar::f64, CU_TENSOR_MAP_DATA_TYPE_FLOAT64}};
  return types.contains(scalar) ? types.at(scalar) : CU_TENSOR_MAP_DATA_TYPE_UINT8;
}

std::string tensor_map_bytes(const TensorMap& map, const Buffer& layout, std::uint64_t address) {
  const std::vector<std::int64_t> extent{layout.width * layout.type.lanes, layout.height / layout.depth, layout.depth};
  const std::vector<cuuint64_t> sizes(extent.begin(), extent.end());
  const std::array<cuuint64_t, 2> strides{static_cast<cuuint64_t>(layout.pitch_bytes), layout.pitch_bytes * sizes[1]};
  std::vector<cuuint32_t> box(map.box.begin(), map.box.end());
  box.front() *= layout.type.lanes;
  const std::array<cuuint32_t, 3> steps{1, 1, 1};
  const auto swizzle = static_cast<CUtensorMapSwizzle>(std::bit_width(static_cast<unsigned>(map.swizzle_bytes / 32)));
  CUtensorMap encoded{};
  check(cluster_api().cuTensorMapEncodeTiled(&encoded, tensor_type(layout.type.scalar), box.size(),
                                             std::bit_cast<void*>(address), sizes.data(), strides.data(), box.data(),
                                             steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                                             CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        "cuTensorMapEncodeTiled");
  return {reinterpret_cast<const char*>(&encoded), sizeof encoded};
}

std::string parameter_bytes(const DeviceArgument& argument) {
  if (argument.tensor_map) return tensor_map_bytes(*argument.tensor_map, *argument.layout, argument.memory->address());
  std::string bytes = argument.bytes;
  const auto put_word = [&](std::size_t offset, std::uint64_t word) {
    bytes.resize(std::max(bytes.size(), offset + sizeof word));
    std::memcpy(&bytes[offset], &word, sizeof word);
  };
  for (const auto& [offset, memory] : argument.pointers) put_word(offset, memory->address());
  if (argument.memory) put_word(0, argument.memory->address());
  if (argument.texture) {
    const auto* texture = dynamic_cast<CudaTexture*>(argument.texture);
    if (!texture)
      throw RowFailure(Status::compile_error,
                       "a 'native' array is not passed itself; pass the handle of one of its 'texture_objects'");
    put_word(0, texture->object());
  }
  if (argument.shared_bytes) put_word(0, 0);
  return bytes;
}

CUfunction function_of(const DeviceLaunch& launch) {
  constexpr std::int64_t largest_portable_cluster = 8;
  CUfunction function = dynamic_cast<CudaModule&>(*launch.module).function(launch.kernel, launch.shared_bytes);
  if (launch.cluster.total() > largest_portable_cluster)
    check(api().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
          "cuFuncSetAttribute");
  return function;
}

// It points to `attributes`.
CUlaunchConfig config_of(const DeviceLaunch& launch, CUstream stream, std::vector<CUlaunchAttribute>& attributes) {
  const auto narrow = [](std::int64_t size) { return static_cast<unsigned>(size); };
  const auto& [x, y, z] = launch.groups.sizes;
  const auto& [width, height, depth] = launch.work_group.sizes;
  if (launch.is_cooperative) attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  if (const Shape& cluster = launch.cluster; cluster.total() > 1) {
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                          .value = {.clusterDim = {narrow(cluster[0]), narrow(cluster[1]), narrow(cluster[2])}}});
  }
  return {narrow(x),
          narrow(y),
          narrow(z),
          narrow(width),
          narrow(height),
          narrow(depth),
          narrow(launch.shared_bytes),
          stream,
          attributes.data(),
          narrow(std::ssize(attributes))};
}

}  // namespace

void enqueue_launch(const DeviceLaunch& launch, CUstream stream) {
  std::vector<std::string> values;
  std::vector<void*> parameters;
  values.reserve(launch.arguments.size());
  parameters.reserve(launch.arguments.size());
  for (const DeviceArgument& argument : launch.arguments)
    parameters.push_back(values.emplace_back(parameter_bytes(argument)).data());
  std::vector<CUlaunchAttribute> attributes;
  const CUlaunchConfig config = config_of(launch, stream, attributes);
  if (!attributes.empty())
    return check(cluster_api().cuLaunchKernelEx(&config, function_of(launch), parameters.data(), nullptr),
                 "cuLaunchKernelEx");
  check(api().cuLaunchKernel(function_of(launch), config.gridDimX, config.gridDimY, config.gridDimZ, config.blockDimX,
                             config.blockDimY, config.blockDimZ, config.sharedMemBytes, stream, parameters.data(),
                             nullptr),
        "cuLaunchKernel");
}

std::int64_t most_resident_clusters(const DeviceLaunch& launch) {
  std::vector<CUlaunchAttribute> attributes;
  const CUlaunchConfig config = config_of(launch, nullptr, attributes);
  int clusters = 0;
  check(cluster_api().cuOccupancyMaxActiveClusters(&clusters, function_of(launch), &config),
        "cuOccupancyMaxActiveClusters");
  return clusters;
}

}  // namespace warpsweep::cuda
