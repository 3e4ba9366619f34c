#include "commands/tune/captured_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "commands/tune/captured_data.h"
#include "commands/tune/grid_keys.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using capture::RecordedArgument;
using Kind = RecordedArgument::Kind;

// As capture::shared_growth has it.
Json growing_with_the_group(std::int64_t size, const capture::Geometry& launch) {
  if (!launch.work_group) return size;
  return fmt::format("{} * ceil_div(WG_X * WG_Y * WG_Z, {})", size, capture::product_of(*launch.work_group));
}

// Equal data shares one file, where the file system can do that.
void link_or_copy(const fs::path& from, const fs::path& to) {
  std::error_code failure;
  create_hard_link(from, to, failure);
  if (failure) copy_file(from, to);
}

void write_config(const fs::path& path, const Json& config) {
  write_atomically(path, dump(config, 2) + "\n");
  permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace

CapturedConfig::CapturedConfig(const capture::Store& store, capture::RecordedLaunch launch, KernelCode code,
                               fs::path folder)
    : launch_(std::move(launch)), code_(std::move(code)), folder_(std::move(folder)) {
  const std::vector<RecordedArgument>& arguments = launch_.arguments;
  for (std::size_t i = 0; const RecordedArgument& argument : arguments) {
    types_.push_back(find_element_type(argument.type));
    if (argument.has_data()) link_or_copy(store.path_of(argument.before), folder_ / (argument.name + ".before"));
    if (argument.after) {
      link_or_copy(store.path_of(*argument.after), folder_ / (argument.name + ".after"));
      outputs_.insert(i);
    }
    ++i;
  }
  const KernelTraits traits = code_.traits.value_or(KernelTraits{});
  for (const auto& [place, bytes] : traits.float_bytes) {
    if (const auto buffer = buffer_at(launch_, place); buffer && !types_[*buffer])
      types_[*buffer] = {bytes == 4 ? Scalar::f32 : Scalar::f64};
  }
  if (outputs_.empty())
    restart_idle_launch(traits);
  else
    restart_if_void();
}

// The program's own data overflows, and almost any shape would give the same.
void CapturedConfig::restart_if_void() {
  const std::vector<RecordedArgument>& arguments = launch_.arguments;
  const auto holds_floats = [&](std::size_t i) {
    return arguments[i].has_data() && is_float(types_[i].value_or(ElementType{Scalar::u8}).scalar);
  };
  const auto is_void = [&](std::size_t i) {
    return holds_floats(i) &&
           has_only_non_numbers(folder_ / (arguments[i].name + ".after"), types_[i].value_or(ElementType{}).scalar);
  };
  if (!std::ranges::all_of(outputs_, is_void)) return;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (holds_floats(i)) restarted_.insert(i);
  }
}

void CapturedConfig::restart_idle_launch(const KernelTraits& traits) {
  const std::vector<RecordedArgument>& arguments = launch_.arguments;
  restarted_ = outputs_ = buffers_at(launch_, traits.written);
  if (outputs_.empty())
    throw InputError("this launch changed no buffer, so nothing can be verified; try another --launch");
  // From zeros it would make zeros again.
  if (!std::ranges::all_of(outputs_, [&](std::size_t i) { return arguments[i].before.is_zero; })) return;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].has_data() && arguments[i].before.is_zero && arguments[i].variable.empty()) restarted_.insert(i);
  }
}

bool CapturedConfig::has_typedefs() const {
  return code_.is_source && !std::ranges::all_of(types_, &std::optional<ElementType>::has_value);
}

void CapturedConfig::take_types(const CompiledKernel& kernel) {
  for (std::size_t i = 0; i < std::min(types_.size(), kernel.parameters.size()); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (types_[i] || !parameter.is_float || !parameter.bytes) continue;
    const bool is_value = launch_.arguments[i].kind == Kind::value;  // Its size is that of all its lanes.
    if (!is_value || *parameter.bytes == std::ssize(launch_.arguments[i].value))
      types_[i] = find_element_type(fmt::format("{}{}", *parameter.is_float ? 'f' : 'i', 8 * *parameter.bytes));
  }
}

void CapturedConfig::write(const Freedom& freedom, SweepSettings settings) const {
  Json config = config_with(grid_keys_for(launch_.as_run(), freedom, settings.varies_threads), settings.is_exact);
  if (has_other_start()) {
    Json& verify = config["verify"] = grid_keys_for(launch_.as_run());
    verify["work_group"] = Json(verify["work_group"][0]);
    verify["kernel"] = launch_.kernel;
    if (config.contains("steps")) verify["steps"] = config["steps"];
  } else {
    for (const std::size_t i : outputs_)
      config["verify"]["expected"][launch_.arguments[i].name] = relative(launch_.arguments[i].name + ".after");
  }
  if (settings.is_exact) config["verify"]["rtol"] = 0;
  if (settings.is_warm) config["cache"] = "warm";
  write_config(path(), config);
}

void CapturedConfig::write_one_launch(const capture::Geometry& geometry, const fs::path& path) const {
  write_config(path, config_with(grid_keys_for(geometry), true));
}

Json CapturedConfig::config_with(const Json& grid_keys, bool is_exact) const {
  const std::string of_what = launch_.full_name == launch_.kernel ? "" : ": " + launch_.full_name;
  Json config{{"version", 1},
              {"description", "Captured on " + trimmed(launch_.device) + of_what},
              {"kernel", {{"file", relative(code_.file)}, {"name", launch_.kernel}}}};
  if (!code_.options.empty()) config["kernel"]["options"].push_back(boost::replace_all_copy(code_.options, "{", "{{"));
  if (!code_.include_dirs.empty()) config["kernel"]["include_dirs"] = code_.include_dirs;
  if (code_.has_ptx) config["kernel"]["ptx"] = relative("kernel.ptx");
  config.update(grid_keys);
  if (launch_.geometry.shared_bytes > 0)
    config["shared_bytes"] = growing_with_the_group(launch_.geometry.shared_bytes, launch_.geometry);
  if (launch_.is_cooperative) config["cooperative"] = true;
  if (!launch_.cluster.empty()) config["cluster"] = launch_.cluster;
  Json passed = Json::array();
  Json names = Json::array();
  for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
    const RecordedArgument& argument = launch_.arguments[i];
    if (argument.is_passed)
      passed.push_back(launch_.arguments[argument.kind == Kind::repeated ? argument.first_use : i].name);
    if (argument.kind == Kind::repeated) continue;
    config["arguments"].push_back(argument_json(i, is_exact));
    if (argument.variable.empty()) names.push_back(argument.name);
  }
  if (passed != names) config["steps"] = Json::array({{{"arguments", passed}}});
  return config;
}

ElementType CapturedConfig::buffer_type(std::size_t index, bool is_exact) const {
  const RecordedArgument& argument = launch_.arguments[index];
  const std::string stem = folder_ / argument.name;
  const std::optional<ElementType>& known = types_[index];
  // Bits that must be equal need no guess.
  const bool needs_guess = (!argument.before.is_zero || argument.after) && (!is_exact || restarted_.contains(index));
  const Scalar guess = known || !needs_guess ? Scalar::u32 : likely_type(stem + ".before", stem + ".after");
  const Scalar scalar = known ? known->scalar : guess;
  return {(argument.bytes | argument.address) % bytes_of(scalar) == 0 ? scalar : Scalar::u8};
}

Json CapturedConfig::argument_json(std::size_t index, bool is_exact) const {
  const RecordedArgument& argument = launch_.arguments[index];
  Json json{{"name", argument.name}};
  if (argument.kind == Kind::value) {
    json.update(value_keys(argument.value, types_[index]));
    return json;
  }
  const ElementType type = buffer_type(index, is_exact);
  const std::int64_t count = static_cast<std::int64_t>(argument.bytes) / type.bytes();
  json["type"] = type.name();
  json["count"] = count;
  if (argument.kind == Kind::shared) {
    json["count"] = growing_with_the_group(count, launch_.geometry);
    json["space"] = "shared";
    return json;
  }
  if (!argument.variable.empty()) {
    json["variable"] = argument.variable;
  } else if (argument.address != 0) {
    json["address"] = fmt::format("{:#x}", argument.address);
  }
  if (argument.kind == Kind::constant_buffer) json["space"] = "constant";
  if (outputs_.contains(index)) {
    json["role"] = "inout";
    if (code_.traits && code_.traits->appends && argument.bytes > 8 * sizeof(std::uint64_t)) json["order"] = "any";
  }
  if (restarted_.contains(index)) {
    json["fill"] = is_float(type.scalar) ? Json{{"random", {-4, 4}}} : Json("random");
  } else {
    json["fill"] = argument.before.is_zero ? Json("zero") : Json{{"file", relative(argument.name + ".before")}};
  }
  return json;
}

}  // namespace warpsweep
