// How textures are laid out and read. The capture libraries use these too, so this depends on no other file.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace warpsweep {

enum class Address { clamp, border, wrap, mirror };
constexpr auto names_of(Address /*tag*/) { return std::array{"clamp", "border", "wrap", "mirror"}; }

struct Sampler {
  bool linear = false;
  bool normalized = false;  // Coordinates run from 0 to 1.
  bool as_float = false;    // Integer texels read as fractions of their range.
  Address address = Address::clamp;
  auto operator<=>(const Sampler&) const = default;
};

// An OpenCL image or a CUDA array, in its API's own numbers. Its texels are kept without padding, level after level.
struct NativeLayout {
  std::int64_t kind = 0;      // The image's type, or the array's flags.
  std::int64_t format = 0;    // Of a channel.
  std::int64_t channels = 0;  // Their order in OpenCL, and their number in CUDA.
  std::array<std::int64_t, 3> extent{};
  std::int64_t levels = 0;  // Of a mipmap, and otherwise 0.
  bool operator==(const NativeLayout&) const = default;
};

// A CUDA texture or surface object that must have a certain handle, so that data which holds the handle stays valid.
struct TextureObject {
  std::int64_t handle = 0;
  bool is_surface = false;
  std::string array;  // A buffer's name. Empty where it reads plain memory, at the address in `resource`.
  // The driver's three descriptions of it, as words. Zeros at their ends are left out.
  std::vector<std::uint32_t> resource;
  std::vector<std::uint32_t> reading;
  std::vector<std::uint32_t> view;
  bool operator==(const TextureObject&) const = default;
};

}  // namespace warpsweep
