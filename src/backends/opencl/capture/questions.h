#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>

#include <concepts>
#include <cstring>
#include <string>

namespace warpsweep::opencl {

// The driver, or the next layer.
inline const cl_icd_dispatch* below = nullptr;

// What one of the clGet...Info functions gives; zero or empty where it fails.
template <class Answer>
Answer ask(auto function, auto... question) {
  Answer answer{};
  if constexpr (requires { answer.data(); }) {
    constexpr std::size_t item_bytes = sizeof(typename Answer::value_type);  // NOLINT(bugprone-sizeof-expression)
    std::size_t bytes = 0;
    function(question..., 0, nullptr, &bytes);
    answer.resize(bytes / item_bytes);
    function(question..., answer.size() * item_bytes, static_cast<void*>(answer.data()), nullptr);
    if constexpr (std::same_as<Answer, std::string>) answer.resize(std::strlen(answer.c_str()));
  } else {
    function(question..., sizeof(Answer), static_cast<void*>(&answer), nullptr);  // NOLINT(bugprone-sizeof-expression)
  }
  return answer;
}

}  // namespace warpsweep::opencl
