// One kernel source for both OpenCL and CUDA. A .cl file that includes this header runs on either back end.
// Each macro has one meaning under both; no keyword of either language is redefined.
#ifndef WARPSWEEP_PORTABLE_H
#define WARPSWEEP_PORTABLE_H

#ifdef __CUDACC__

#define WS_CUDA 1
#define WS_FP64 1
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define WS_KERNEL extern "C" __global__
#define WS_FUNCTION static __device__ __forceinline__
#define WS_BOUNDS(threads, groups_per_unit) __launch_bounds__(threads, groups_per_unit)
#define WS_RESTRICT __restrict__
#define WS_GLOBAL
#define WS_SHARED __shared__
#define WS_SHARED_POINTER

// CUDA passes neither of these as a pointer, so the parameter is a placeholder and the name is declared apart.
#define WS_CONSTANT_ARRAY(type, name, count) __constant__ type name[count];
#define WS_CONSTANT_PARAMETER(type, name) const type*
#define WS_DYNAMIC_SHARED_ARRAY(type, name) extern __shared__ __align__(16) type name[];
#define WS_DYNAMIC_SHARED_PARAMETER(type, name) type*

#define WS_TEXTURE(name) unsigned long long name
WS_FUNCTION float4 ws_sample(unsigned long long ws_texture, float ws_x, float ws_y) {
  float4 ws_texel;
  asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
      : "=f"(ws_texel.x), "=f"(ws_texel.y), "=f"(ws_texel.z), "=f"(ws_texel.w)
      : "l"(ws_texture), "f"(ws_x), "f"(ws_y));
  return ws_texel;
}
#define ws_texture_read(name, column, row) ws_sample(name, column, row)
#define WS_VOLUME(name) unsigned long long name
WS_FUNCTION float4 ws_volume_read(unsigned long long ws_texture, float ws_x, float ws_y, float ws_z) {
  float4 ws_texel;
  asm("tex.3d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
      : "=f"(ws_texel.x), "=f"(ws_texel.y), "=f"(ws_texel.z), "=f"(ws_texel.w)
      : "l"(ws_texture), "f"(ws_x), "f"(ws_y), "f"(ws_z));
  return ws_texel;
}

#define WS_PICK(vector, axis) ((axis) == 0 ? vector.x : (axis) == 1 ? vector.y : vector.z)
#define ws_local_id(axis) WS_PICK(threadIdx, axis)
#define ws_local_size(axis) WS_PICK(blockDim, axis)
#define ws_group_id(axis) WS_PICK(blockIdx, axis)
#define ws_group_count(axis) WS_PICK(gridDim, axis)
#define ws_barrier() __syncthreads()

#define ws_float4(a, b, c, d) make_float4(a, b, c, d)
#define ws_uint4(a, b, c, d) make_uint4(a, b, c, d)
#define ws_float_bits(number) __float_as_uint(number)
#define ws_bits_float(bits) __uint_as_float(bits)
#define ws_double_bits(number) ((ulong)__double_as_longlong(number))
#define ws_bits_double(bits) __longlong_as_double((long long)(bits))
#define ws_mul_hi(a, b) __umul64hi(a, b)
#define ws_atomic_add(pointer, amount) atomicAdd(pointer, amount)
#define ws_atomic_min(pointer, bound) atomicMin(pointer, bound)

#else

#define WS_OPENCL 1
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define WS_FP64 1
#endif

#define WS_KERNEL __kernel
#ifdef WS_SIMULATED  // Oclgrind cannot run an inlined function that has restrict parameters.
#define WS_FUNCTION static inline
#else
#define WS_FUNCTION static inline __attribute__((always_inline))
#endif
#define WS_BOUNDS(threads, groups_per_unit)
#define WS_RESTRICT restrict
#define WS_GLOBAL __global
#define WS_SHARED __local
#define WS_SHARED_POINTER __local

#define WS_CONSTANT_ARRAY(type, name, count)
#define WS_CONSTANT_PARAMETER(type, name) __constant type* name
#define WS_DYNAMIC_SHARED_ARRAY(type, name)
#define WS_DYNAMIC_SHARED_PARAMETER(type, name) __local type* name

#define WS_TEXTURE(name) __read_only image2d_t name, sampler_t name##_sampler
#define ws_texture_read(name, column, row) read_imagef(name, name##_sampler, (float2)(column, row))
#define WS_VOLUME(name) __read_only image3d_t name, sampler_t name##_sampler
#define ws_volume_read(name, x, y, z) read_imagef(name, name##_sampler, (float4)(x, y, z, 0))

#define ws_local_id(axis) ((uint)get_local_id(axis))
#define ws_local_size(axis) ((uint)get_local_size(axis))
#define ws_group_id(axis) ((uint)get_group_id(axis))
#define ws_group_count(axis) ((uint)get_num_groups(axis))
// CUDA's barrier orders global memory too.
#define ws_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define ws_float4(a, b, c, d) ((float4)(a, b, c, d))
#define ws_uint4(a, b, c, d) ((uint4)(a, b, c, d))
#define ws_float_bits(number) as_uint(number)
#define ws_bits_float(bits) as_float(bits)
#define ws_double_bits(number) as_ulong(number)
#define ws_bits_double(bits) as_double(bits)
#define ws_mul_hi(a, b) mul_hi((ulong)(a), (ulong)(b))
#define ws_atomic_add(pointer, amount) atomic_add(pointer, amount)
#define ws_atomic_min(pointer, bound) atomic_min(pointer, bound)

#endif

// A GPU keeps an array in registers only if every index is a constant. A CPU gains little, and compiles far longer.
#if defined(WS_GPU) || defined(WS_CUDA)
#define WS_UNROLL _Pragma("unroll")
#else
#define WS_UNROLL
#endif

// 32 bits wide, like the other indexes. A grid of 2^32 threads or more along one axis needs its own arithmetic.
#define ws_global_id(axis) (ws_group_id(axis) * ws_local_size(axis) + ws_local_id(axis))
#define ws_global_size(axis) (ws_group_count(axis) * ws_local_size(axis))

#endif
