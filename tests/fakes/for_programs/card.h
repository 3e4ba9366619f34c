// A libcuda.so.1 and a CUPTI for users' programs, so that the capture library meets launches without a card. Its memory
// is the host's, and the program brings a function of the host for each of its kernels.
#pragma once

#include <cupti.h>

#include <bit>
#include <functional>
#include <string_view>

// What CUPTI hears of the driver.
struct Listener {
  // `result` is null before the call.
  std::function<void(const char* name, const void* parameters, const CUresult* result)> call;
  std::function<void(std::string_view cubin)> module;
  std::function<void(const CUpti_ActivityKernel9& kernel)> kernel;
};

Listener& listener();

// `work` reads the parameters after the listener, which may have changed them.
template <class Parameters>
CUresult traced(const char* name, Parameters parameters, const auto& work) {
  if (listener().call) listener().call(name, static_cast<void*>(&parameters), nullptr);
  const CUresult result = work(parameters);
  if (listener().call) listener().call(name, static_cast<void*>(&parameters), &result);
  return result;
}

template <class Item>
CUresult answer(Item* place, auto value) {
  if (place) *place = static_cast<Item>(value);
  return CUDA_SUCCESS;
}

inline char* bytes_at(CUdeviceptr address) { return std::bit_cast<char*>(address); }

// Where a real driver has it. Its own copies do not reach it.
constexpr CUdeviceptr heap_start = 0x205400000;
constexpr std::size_t heap_bytes = 1 << 20;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is being declared
#define ANSWERS(result, name, ...) \
  CUresult name(__VA_ARGS__) { return result; }
