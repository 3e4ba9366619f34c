#pragma once

#include <map>
#include <set>

#include "backends/spirv/module.h"
#include "base/shape.h"

// All of these take a module with one entry point.
namespace warpsweep::spirv {

// Each constant goes by its own name, and by constant_ID.
std::set<std::string> constant_names(const Module& module);

struct Specialized {
  Module module;  // It has no specialisation constants left, and states its size in numbers.
  Shape work_group;
};

// A side of the shape goes to the constant that sets it, unless `constants` names that one. A side that is a plain
// number is replaced, unless the shader has shared arrays: their lengths would not follow, and no check sees an access
// past them. Throws InputError for a value that a constant cannot take.
Specialized specialized(Module module, const std::optional<Shape>& shape,
                        const std::map<std::string, std::string>& constants);

bool has_shared_arrays(const Module& module);

// Whether no constant sets the group's size, though the code looks at its group. Its compiler may then have put the
// size into the code, where nothing can find it.
bool may_assume_its_shape(const Module& module);

}  // namespace warpsweep::spirv
