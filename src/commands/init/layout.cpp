#include "commands/init/layout.h"

#include <algorithm>

namespace warpsweep::init {

Element stored_element(const Variable& variable, const Language& language) {
  if (variable.kind != Variable::Kind::record) {
    const bool is_padded = variable.type.lanes == 3 && language.pads_vectors;
    return {{variable.type.scalar, is_padded ? 4 : variable.type.lanes}, 1, is_padded};
  }
  const std::vector<const Variable*> fields = leaves(variable.fields);
  const auto is_alike = [&](const Variable* field) { return !field->is_pointer && field->type == fields[0]->type; };
  if (std::ranges::all_of(fields, is_alike) && fields[0]->type.lanes != 3)
    return {fields[0]->type, std::ssize(fields), true};
  std::int64_t widest = 1;
  for (const Variable* field : fields)
    widest = std::max(widest, field->is_pointer ? 8 : stored_element(*field, language).type.bytes());
  return {{Scalar::u8}, widest * std::ssize(fields), true};
}

const Variable* find_pitch(const Variable& buffer, const std::vector<const Variable*>& variables, const Sizes& sizes) {
  if (!buffer.is_pointer || buffer.space != Space::global || sizes.grid().size() < 2) return nullptr;
  const auto owner = [](const Variable& variable) {
    return variable.path.substr(0, variable.path.size() - variable.name.size());
  };
  const Variable* nearest = nullptr;
  bool is_past = false;
  bool is_settled = false;
  for (const Variable* each : variables) {
    is_past |= each == &buffer;
    const bool is_pitch = each->is_integer() && each->type.bytes() > 1 && !sizes.axis_of(*each);
    if (!is_pitch || owner(*each) != owner(buffer)) continue;
    if (each->name.starts_with(buffer.name + "_") || each->name.ends_with("_" + buffer.name)) return each;
    if (!is_settled) nearest = each;
    is_settled |= is_past;
  }
  return nearest;
}

}  // namespace warpsweep::init
