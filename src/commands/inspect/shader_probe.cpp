#include "commands/inspect/shader_probe.h"

#include <fmt/format.h>

#include <utility>

#include "backends/seam/build_log.h"
#include "base/error.h"
#include "base/source_text.h"
#include "base/text.h"

namespace warpsweep {

ShaderProbe::ShaderProbe(const KernelSource& source, c_code::Code tokens, const Backend& backend, std::string function,
                         HostMacros given)
    : source_(source), tokens_(tokens), backend_(backend), function_(std::move(function)), given_(std::move(given)) {
  for (const auto& [name, text] : given_) {
    if (source.module && !source.module->constants.contains(name)) {
      const std::set<std::string>& names = source.module->constants;
      throw InputError("-D: " + unknown_name("specialisation constant", name, {names.begin(), names.end()}));
    }
  }
  while (true) {
    try {
      own = reflect(std::nullopt);
      return;
    } catch (const RowFailure& failure) {
      if (failure.status == Status::skipped || source.module) throw InputError(failure.what());
      // A size may be divided by a number that stands in.
      if (add_culprit(first_line(failure.what())) || (!missing.empty() && std::exchange(number_, 1) > 1)) continue;
      throw InputError(fmt::format("{}\ngive what its host would define with -D NAME=VALUE, or in a --prelude FILE",
                                   failure.what()));
    }
  }
}

std::optional<ShaderInterface> ShaderProbe::reflect_if_valid(const Shape& shape) const {
  try {
    return reflect(shape);
  } catch (const RowFailure&) {
    return std::nullopt;
  }
}

ShaderInterface ShaderProbe::reflect(const std::optional<Shape>& shape) const {
  Program program{.file_name = source_.file_name, .compiled_ending = source_.compiled_ending};
  HostMacros macros = given_;
  const Shape sizes = shape.value_or(Shape{{usual_side, 1, 1}});
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string name = fmt::format("WG_{}", "XYZ"[axis]);
    if (shape || !macros.contains(name)) macros[name] = fmt::to_string(sizes[axis]);
  }
  for (const auto& [name, kind] : missing) macros[name] = kind == StandIn::type ? "float" : fmt::to_string(number_);
  if (source_.module) {
    program.constants = given_;
  } else {
    for (const auto& [name, text] : macros) program.text += fmt::format("#define {} {}\n", name, text);
  }
  program.text += source_.text;
  // With no shape of its own, it could not ask for one.
  const bool needs_shape = !source_.module && !mentions(source_.text, {"local_size_"});
  program.entry_points = {{function_, function_, needs_shape ? sizes : shape}};
  return backend_.reflect(program);
}

// A missing type is a function that cannot be found, or only a syntax error. There the first name in capitals on that
// line is taken for it.
bool ShaderProbe::add_culprit(const std::string& error) {
  const auto add = [&](const std::string& name, StandIn kind) {
    return is_identifier(name) && name == uppercase(name) && c_code::has(tokens_, name) && !given_.contains(name) &&
           missing.emplace(name, kind).second;
  };
  const auto add_name = [&](const std::string& name) {
    const std::string& next = c_code::at(tokens_, c_code::position(tokens_, name) + 1);
    return add(name, is_identifier(next) ? StandIn::type : StandIn::number);
  };
  if (add_name(word_after(backend_.language.undefined_marks.front(), error)) ||
      add(word_after("no matching overloaded function found '", error), StandIn::type))
    return true;
  for (const SourceLine& line : source_lines(without_comments(source_.text))) {
    if (!error.starts_with(fmt::format("{}:{}: error: syntax", line.file_name, line.number))) continue;
    const c_code::Tokens words = c_code::c_tokens(line.text);
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (is_identifier(c_code::at(words, i + 1)) && add(words[i], StandIn::type)) return true;
    }
  }
  return false;
}

}  // namespace warpsweep
