#pragma once

#include <cstdint>

namespace warpsweep::counting {

// Where data lies. A generic address may lead into any of the next three.
enum class Space : std::uint8_t { generic, global, shared, local, constant, parameter, registers };

}  // namespace warpsweep::counting
