// The keys that captures need, to rebuild a launch exactly as a program made it. They take numbers, not expressions.
#pragma once

#include "study/config/json_node.h"
#include "study/model/recipe.h"

namespace warpsweep {

NativeLayout read_native_layout(const JsonNode& node);
IntegerFields read_integer_fields(const JsonNode& node);
PartSpec read_part(const JsonNode& node);
std::vector<TextureObject> read_texture_objects(const JsonNode& config, const std::vector<ArgumentSpec>& arguments);

}  // namespace warpsweep
