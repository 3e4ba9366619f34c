#pragma once

namespace warpsweep {

// A base for interfaces and owners, such as of a driver's object, which must not be copied.
struct Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;
};

}  // namespace warpsweep
