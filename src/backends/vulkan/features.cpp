#include "backends/vulkan/features.h"

#include <array>
#include <cstddef>
#include <spirv_cross/spirv.hpp>

namespace warpsweep::vulkan {

// clang-format off
#define WARPSWEEP_FEATURE(capability, extension, type, Struct, flag) \
  {spv::Capability##capability, extension, #flag, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, \
   (offsetof(VkPhysicalDevice##Struct, flag) - sizeof(VkBaseOutStructure)) / sizeof(VkBool32)}

constexpr auto known_features = std::to_array<Feature>({
    WARPSWEEP_FEATURE(Float64, nullptr, FEATURES_2, Features2, features.shaderFloat64),
    WARPSWEEP_FEATURE(Int64, nullptr, FEATURES_2, Features2, features.shaderInt64),
    WARPSWEEP_FEATURE(Int16, nullptr, FEATURES_2, Features2, features.shaderInt16),
    WARPSWEEP_FEATURE(StorageImageExtendedFormats, nullptr, FEATURES_2, Features2, features.shaderStorageImageExtendedFormats),
    WARPSWEEP_FEATURE(StorageImageReadWithoutFormat, nullptr, FEATURES_2, Features2, features.shaderStorageImageReadWithoutFormat),
    WARPSWEEP_FEATURE(StorageImageWriteWithoutFormat, nullptr, FEATURES_2, Features2, features.shaderStorageImageWriteWithoutFormat),
    WARPSWEEP_FEATURE(StorageBuffer16BitAccess, nullptr, 16BIT_STORAGE_FEATURES, 16BitStorageFeatures, storageBuffer16BitAccess),
    WARPSWEEP_FEATURE(StoragePushConstant16, nullptr, 16BIT_STORAGE_FEATURES, 16BitStorageFeatures, storagePushConstant16),
    WARPSWEEP_FEATURE(StorageBuffer8BitAccess, "VK_KHR_8bit_storage", 8BIT_STORAGE_FEATURES, 8BitStorageFeatures, storageBuffer8BitAccess),
    WARPSWEEP_FEATURE(Float16, "VK_KHR_shader_float16_int8", SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, shaderFloat16),
    WARPSWEEP_FEATURE(Int8, "VK_KHR_shader_float16_int8", SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, shaderInt8),
    WARPSWEEP_FEATURE(Int64Atomics, "VK_KHR_shader_atomic_int64", SHADER_ATOMIC_INT64_FEATURES, ShaderAtomicInt64Features, shaderBufferInt64Atomics),
    WARPSWEEP_FEATURE(AtomicFloat32AddEXT, "VK_EXT_shader_atomic_float", SHADER_ATOMIC_FLOAT_FEATURES_EXT, ShaderAtomicFloatFeaturesEXT, shaderBufferFloat32AtomicAdd),
    WARPSWEEP_FEATURE(VulkanMemoryModel, "VK_KHR_vulkan_memory_model", VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures, vulkanMemoryModel),
    WARPSWEEP_FEATURE(ShaderClockKHR, "VK_KHR_shader_clock", SHADER_CLOCK_FEATURES_KHR, ShaderClockFeaturesKHR, shaderSubgroupClock),
    WARPSWEEP_FEATURE(CooperativeMatrixNV, "VK_NV_cooperative_matrix", COOPERATIVE_MATRIX_FEATURES_NV, CooperativeMatrixFeaturesNV, cooperativeMatrix),
    WARPSWEEP_FEATURE(ImageGatherExtended, nullptr, FEATURES_2, Features2, features.shaderImageGatherExtended),
    WARPSWEEP_FEATURE(ImageCubeArray, nullptr, FEATURES_2, Features2, features.imageCubeArray),
    WARPSWEEP_FEATURE(SampledCubeArray, nullptr, FEATURES_2, Features2, features.imageCubeArray),
    WARPSWEEP_FEATURE(MinLod, nullptr, FEATURES_2, Features2, features.shaderResourceMinLod),
    WARPSWEEP_FEATURE(UniformBufferArrayDynamicIndexing, nullptr, FEATURES_2, Features2, features.shaderUniformBufferArrayDynamicIndexing),
    WARPSWEEP_FEATURE(SampledImageArrayDynamicIndexing, nullptr, FEATURES_2, Features2, features.shaderSampledImageArrayDynamicIndexing),
    WARPSWEEP_FEATURE(StorageBufferArrayDynamicIndexing, nullptr, FEATURES_2, Features2, features.shaderStorageBufferArrayDynamicIndexing),
    WARPSWEEP_FEATURE(StorageImageArrayDynamicIndexing, nullptr, FEATURES_2, Features2, features.shaderStorageImageArrayDynamicIndexing),
    WARPSWEEP_FEATURE(UniformAndStorageBuffer16BitAccess, nullptr, 16BIT_STORAGE_FEATURES, 16BitStorageFeatures, uniformAndStorageBuffer16BitAccess),
    WARPSWEEP_FEATURE(UniformAndStorageBuffer8BitAccess, "VK_KHR_8bit_storage", 8BIT_STORAGE_FEATURES, 8BitStorageFeatures, uniformAndStorageBuffer8BitAccess),
    WARPSWEEP_FEATURE(StoragePushConstant8, "VK_KHR_8bit_storage", 8BIT_STORAGE_FEATURES, 8BitStorageFeatures, storagePushConstant8),
    WARPSWEEP_FEATURE(VariablePointersStorageBuffer, nullptr, VARIABLE_POINTERS_FEATURES, VariablePointersFeatures, variablePointersStorageBuffer),
    WARPSWEEP_FEATURE(VariablePointers, nullptr, VARIABLE_POINTERS_FEATURES, VariablePointersFeatures, variablePointers),
    WARPSWEEP_FEATURE(VulkanMemoryModelDeviceScope, "VK_KHR_vulkan_memory_model", VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures, vulkanMemoryModelDeviceScope),
    WARPSWEEP_FEATURE(AtomicFloat64AddEXT, "VK_EXT_shader_atomic_float", SHADER_ATOMIC_FLOAT_FEATURES_EXT, ShaderAtomicFloatFeaturesEXT, shaderBufferFloat64AtomicAdd),
    WARPSWEEP_FEATURE(AtomicFloat16AddEXT, "VK_EXT_shader_atomic_float2", SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat16AtomicAdd),
    WARPSWEEP_FEATURE(AtomicFloat16MinMaxEXT, "VK_EXT_shader_atomic_float2", SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat16AtomicMinMax),
    WARPSWEEP_FEATURE(AtomicFloat32MinMaxEXT, "VK_EXT_shader_atomic_float2", SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat32AtomicMinMax),
    WARPSWEEP_FEATURE(AtomicFloat64MinMaxEXT, "VK_EXT_shader_atomic_float2", SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat64AtomicMinMax),
    WARPSWEEP_FEATURE(DotProductKHR, "VK_KHR_shader_integer_dot_product", SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR, ShaderIntegerDotProductFeaturesKHR, shaderIntegerDotProduct),
    WARPSWEEP_FEATURE(DotProductInputAllKHR, "VK_KHR_shader_integer_dot_product", SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR, ShaderIntegerDotProductFeaturesKHR, shaderIntegerDotProduct),
    WARPSWEEP_FEATURE(DotProductInput4x8BitKHR, "VK_KHR_shader_integer_dot_product", SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR, ShaderIntegerDotProductFeaturesKHR, shaderIntegerDotProduct),
    WARPSWEEP_FEATURE(DotProductInput4x8BitPackedKHR, "VK_KHR_shader_integer_dot_product", SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR, ShaderIntegerDotProductFeaturesKHR, shaderIntegerDotProduct),
    WARPSWEEP_FEATURE(WorkgroupMemoryExplicitLayoutKHR, "VK_KHR_workgroup_memory_explicit_layout", WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, WorkgroupMemoryExplicitLayoutFeaturesKHR, workgroupMemoryExplicitLayout),
    WARPSWEEP_FEATURE(WorkgroupMemoryExplicitLayout8BitAccessKHR, "VK_KHR_workgroup_memory_explicit_layout", WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, WorkgroupMemoryExplicitLayoutFeaturesKHR, workgroupMemoryExplicitLayout8BitAccess),
    WARPSWEEP_FEATURE(WorkgroupMemoryExplicitLayout16BitAccessKHR, "VK_KHR_workgroup_memory_explicit_layout", WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, WorkgroupMemoryExplicitLayoutFeaturesKHR, workgroupMemoryExplicitLayout16BitAccess),
    WARPSWEEP_FEATURE(ShaderSMBuiltinsNV, "VK_NV_shader_sm_builtins", SHADER_SM_BUILTINS_FEATURES_NV, ShaderSMBuiltinsFeaturesNV, shaderSMBuiltins),
    WARPSWEEP_FEATURE(UniformBufferArrayNonUniformIndexing, "VK_EXT_descriptor_indexing", DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, shaderUniformBufferArrayNonUniformIndexing),
    WARPSWEEP_FEATURE(SampledImageArrayNonUniformIndexing, "VK_EXT_descriptor_indexing", DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, shaderSampledImageArrayNonUniformIndexing),
    WARPSWEEP_FEATURE(StorageBufferArrayNonUniformIndexing, "VK_EXT_descriptor_indexing", DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, shaderStorageBufferArrayNonUniformIndexing),
    WARPSWEEP_FEATURE(StorageImageArrayNonUniformIndexing, "VK_EXT_descriptor_indexing", DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, shaderStorageImageArrayNonUniformIndexing),
    WARPSWEEP_FEATURE(RuntimeDescriptorArray, "VK_EXT_descriptor_indexing", DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, runtimeDescriptorArray),
    WARPSWEEP_FEATURE(ComputeDerivativeGroupQuadsNV, "VK_NV_compute_shader_derivatives", COMPUTE_SHADER_DERIVATIVES_FEATURES_NV, ComputeShaderDerivativesFeaturesNV, computeDerivativeGroupQuads),
    WARPSWEEP_FEATURE(ComputeDerivativeGroupLinearNV, "VK_NV_compute_shader_derivatives", COMPUTE_SHADER_DERIVATIVES_FEATURES_NV, ComputeShaderDerivativesFeaturesNV, computeDerivativeGroupLinear),
    // By their numbers, since older headers lack them: products of matrices, and bfloat16 with its two uses.
    {6022, "VK_KHR_cooperative_matrix", "cooperativeMatrix", static_cast<VkStructureType>(1000506000), 0},
    {5116, "VK_KHR_shader_bfloat16", "shaderBFloat16Type", static_cast<VkStructureType>(1000141000), 0},
    {5117, "VK_KHR_shader_bfloat16", "shaderBFloat16DotProduct", static_cast<VkStructureType>(1000141000), 1},
    {5118, "VK_KHR_shader_bfloat16", "shaderBFloat16CooperativeMatrix", static_cast<VkStructureType>(1000141000), 2},
    {spv::CapabilityMatrix}, {spv::CapabilityShader}, {spv::CapabilitySampled1D}, {spv::CapabilityImage1D},
    {spv::CapabilitySampledBuffer}, {spv::CapabilityImageBuffer}, {spv::CapabilityImageQuery},
    {spv::CapabilityDeviceGroup}, {spv::CapabilityDerivativeControl},
    {spv::CapabilitySubgroupBallotKHR, "VK_EXT_shader_subgroup_ballot"},
    {spv::CapabilitySubgroupVoteKHR, "VK_EXT_shader_subgroup_vote"},
    {spv::CapabilityGroupNonUniformPartitionedNV, "VK_NV_shader_subgroup_partitioned"},
    {spv::CapabilityShaderNonUniform, "VK_EXT_descriptor_indexing"},
    {spv::CapabilityDenormPreserve, "VK_KHR_shader_float_controls"},
    {spv::CapabilityDenormFlushToZero, "VK_KHR_shader_float_controls"},
    {spv::CapabilitySignedZeroInfNanPreserve, "VK_KHR_shader_float_controls"},
    {spv::CapabilityRoundingModeRTE, "VK_KHR_shader_float_controls"},
    {spv::CapabilityRoundingModeRTZ, "VK_KHR_shader_float_controls"},
    // No capability asks for these.
    {spv::CapabilityMax, "VK_KHR_shader_non_semantic_info"},
    WARPSWEEP_FEATURE(Max, "VK_EXT_scalar_block_layout", SCALAR_BLOCK_LAYOUT_FEATURES, ScalarBlockLayoutFeatures, scalarBlockLayout),
    WARPSWEEP_FEATURE(Max, "VK_KHR_shader_subgroup_extended_types", SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, ShaderSubgroupExtendedTypesFeatures, shaderSubgroupExtendedTypes),
    WARPSWEEP_FEATURE(Max, "VK_KHR_pipeline_executable_properties", PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, PipelineExecutablePropertiesFeaturesKHR, pipelineExecutableInfo)});
// clang-format on

std::span<const Feature> wanted_features() { return known_features; }

}  // namespace warpsweep::vulkan
