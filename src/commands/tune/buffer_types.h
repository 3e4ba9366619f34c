// What a captured buffer holds, where the kernel's signature does not tell. Floats may then differ by rounding.
#pragma once

#include <filesystem>

#include "plan/buffer.h"
#include "traits/traits.h"

namespace warpsweep {

struct BufferType {
  Scalar scalar = Scalar::u32;
  IntegerFields integers;
};

// Words of 8 bytes that say something, by their places.
using DataSample = std::map<std::uint64_t, std::uint64_t>;

// Those that the launch changed, or of an input those that are not zero. `after` need not exist.
DataSample sample_of(const std::filesystem::path& before, const std::filesystem::path& after);

// The kernel's code comes first, and the values fill in the rest. None where neither shows floats.
// `narrow_float` is the type of 16 bits that the kernel works with, if there is just one.
std::optional<BufferType> floats_in(const DataSample& sample, const Contents& contents,
                                    std::optional<Scalar> narrow_float);

}  // namespace warpsweep
