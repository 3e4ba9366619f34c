#include "commands/tune/captured_arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/enum_names.h"
#include "base/error.h"
#include "commands/tune/captured_data.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using capture::RecordedArgument;
using Kind = RecordedArgument::Kind;

// Equal data shares one file, where the file system can do that.
void link_or_copy(const fs::path& from, const fs::path& to) {
  std::error_code failure;
  create_hard_link(from, to, failure);
  if (failure) copy_file(from, to);
}

Json sampler_keys(const Sampler& sampler) {
  return {{"filter", sampler.linear ? "linear" : "nearest"},
          {"address", name_of(sampler.address)},
          {"normalized", sampler.normalized}};
}

Json native_keys(const NativeLayout& layout) {
  Json json{{"kind", layout.kind}, {"format", layout.format}, {"channels", layout.channels}, {"extent", layout.extent}};
  if (layout.levels > 0) json["levels"] = layout.levels;
  return json;
}

Json texture_keys(const TextureObject& object) {
  Json json{{"handle", object.handle}};
  if (object.is_surface) json["surface"] = true;
  if (!object.array.empty()) json["array"] = object.array;
  if (!object.resource.empty()) json["resource"] = object.resource;
  if (!object.reading.empty()) json["reading"] = object.reading;
  if (!object.view.empty()) json["view"] = object.view;
  return json;
}

}  // namespace

Json growing_with_the_group(std::int64_t size, const capture::Geometry& launch) {
  if (!launch.work_group) return size;
  return fmt::format("{} * ceil_div(WG_X * WG_Y * WG_Z, {})", size, capture::product_of(*launch.work_group));
}

Scalar CapturedArguments::Item::scalar() const {
  const Scalar wanted = floats ? floats->scalar : declared.value_or(ElementType{Scalar::u32}).scalar;
  return (recorded.bytes | recorded.address) % bytes_of(wanted) == 0 ? wanted : Scalar::u8;
}

std::vector<std::pair<std::uint64_t, Scalar>> CapturedArguments::outputs() const {
  std::vector<std::pair<std::uint64_t, Scalar>> all;
  for (const Item& item : items_) {
    if (item.is_output) all.emplace_back(item.recorded.bytes, item.scalar());
  }
  return all;
}

CapturedArguments::CapturedArguments(const capture::Store& store, const capture::RecordedLaunch& launch,
                                     const KernelTraits& traits, fs::path folder)
    : folder_(std::move(folder)),
      geometry_(launch.geometry),
      texture_objects_(launch.texture_objects),
      appends_(traits.appends) {
  for (const RecordedArgument& argument : launch.arguments) {
    const Item& item = items_.emplace_back(Item{
        .recorded = argument, .declared = find_element_type(argument.type), .is_output = argument.after.has_value()});
    if (argument.has_data()) link_or_copy(store.path_of(argument.before), file_of(item, ".before"));
    if (argument.after) link_or_copy(store.path_of(*argument.after), file_of(item, ".after"));
  }
  find_floats(launch, traits);
  if (launch.changes_data()) {
    restart_if_void();
    restart_if_only_rounded();
  } else {
    restart_idle_launch(buffers_at(launch, traits.written));
  }
}

// A declared integer gives way only where the code keeps floats there.
void CapturedArguments::find_floats(const capture::RecordedLaunch& launch, const KernelTraits& traits) {
  std::vector<Contents> contents(items_.size());
  for (const auto& [place, held] : traits.contents) {
    if (const auto buffer = buffer_at(launch, place)) contents[*buffer].add(held);
  }
  const auto narrow_float =
      traits.narrow_floats.size() == 1 ? std::optional(*traits.narrow_floats.begin()) : std::nullopt;
  for (std::size_t i = 0; i < items_.size(); ++i) {
    Item& item = items_[i];
    const RecordedArgument& argument = item.recorded;
    const bool is_overruled = item.declared && !is_float(item.declared->scalar) && !contents[i].floats.empty();
    if (!argument.has_data() || argument.layout || (item.declared && !is_overruled)) continue;
    const bool has_values = argument.after || !argument.before.is_zero;
    item.floats = floats_in(has_values ? sample_of(file_of(item, ".before"), file_of(item, ".after")) : DataSample(),
                            contents[i], narrow_float);
    if (item.floats && is_overruled && !contents[i].floats.contains(item.floats->scalar)) item.floats.reset();
  }
}

// The program's own data overflows, and almost any shape would give the same.
void CapturedArguments::restart_if_void() {
  const auto holds_floats = [](const Item& item) {
    return item.recorded.has_data() && is_float(item.scalar()) && !item.has_integers();
  };
  const auto is_telling = [&](const Item& item) {
    return item.is_output && !(holds_floats(item) && has_only_non_numbers(file_of(item, ".after"), item.scalar()));
  };
  if (std::ranges::any_of(items_, is_telling)) return;
  for (Item& item : items_) item.is_restarted = holds_floats(item);
}

// Other code had worked out the same values there, as an autotuner's does.
void CapturedArguments::restart_if_only_rounded() {
  const auto is_telling = [&](const Item& item) {
    return item.is_output &&
           (!is_float(item.scalar()) || item.has_integers() ||
            !differ_mostly_in_last_places(file_of(item, ".before"), file_of(item, ".after"), item.scalar()));
  };
  if (std::ranges::any_of(items_, is_telling)) return;
  for (Item& output : items_) {
    output.is_restarted |= output.is_output;
    // An output was taken to end with its last change, but its last values may have stayed by chance.
    const auto follows = [&](const Item& item) {
      return output.is_output && !item.is_output && item.recorded.has_data() && output.recorded.address != 0 &&
             item.recorded.address == output.recorded.address + output.recorded.bytes;
    };
    if (const auto next = std::ranges::find_if(items_, follows); next != items_.end()) next->is_scratch = true;
  }
}

void CapturedArguments::restart_idle_launch(const std::set<std::size_t>& written) {
  if (written.empty())
    throw InputError("this launch changed no buffer, so nothing can be verified; try another --launch");
  for (const std::size_t i : written) items_[i].is_output = items_[i].is_restarted = true;
  // From zeros it would make zeros again.
  if (!std::ranges::all_of(written, [&](std::size_t i) { return items_[i].recorded.before.is_zero; })) return;
  // A kernel that counts has found nothing. A few flaws give it something to find, and hardly more work.
  constexpr std::uint64_t counter_bytes = 64;
  const bool only_counts = std::ranges::all_of(written, [&](std::size_t i) {
    return items_[i].recorded.bytes <= counter_bytes && !is_float(items_[i].scalar());
  });
  // Each count in the host's memory takes about a microsecond.
  const bool counts_slowly = std::ranges::any_of(written, [&](std::size_t i) { return items_[i].recorded.is_on_host; });
  for (Item& item : items_) {
    RecordedArgument& argument = item.recorded;
    if (!argument.has_data() || !argument.variable.empty() || item.is_output) continue;
    if (only_counts && argument.is_passed && !item.has_integers() &&
        (is_float(item.scalar()) || bytes_of(item.scalar()) == 1)) {
      add_flaws(file_of(item, ".before"), item.scalar(), counts_slowly ? 8 : UINT64_MAX);
      argument.before.is_zero = false;
    }
    item.is_restarted = argument.before.is_zero && (argument.is_passed || !only_counts);
  }
}

// Zeros are mostly sums to be, and variables and constants mostly settings.
bool CapturedArguments::restart_floats() {
  for (Item& item : items_) {
    const RecordedArgument& argument = item.recorded;
    item.is_restarted |= argument.kind == Kind::buffer && argument.variable.empty() && !argument.layout &&
                         !argument.before.is_zero && is_float(item.scalar()) && !item.has_integers();
  }
  return has_other_start();
}

bool CapturedArguments::has_other_start() const { return std::ranges::any_of(items_, &Item::is_restarted); }

bool CapturedArguments::has_unknown_types() const {
  return std::ranges::any_of(items_, [](const Item& item) {
    return !item.declared && item.recorded.kind != Kind::sampler && item.recorded.kind != Kind::null;
  });
}

void CapturedArguments::take_types(const CompiledKernel& kernel) {
  for (std::size_t i = 0; i < std::min(items_.size(), kernel.parameters.size()); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    Item& item = items_[i];
    if (item.declared || !parameter.is_float || !parameter.bytes) continue;
    // A value's size is that of all its lanes.
    if (item.recorded.kind == Kind::value && *parameter.bytes != std::ssize(item.recorded.value)) continue;
    item.declared = find_element_type(fmt::format("{}{}", *parameter.is_float ? 'f' : 'i', 8 * *parameter.bytes));
    item.floats.reset();
  }
}

std::string CapturedArguments::relative(const Item& item, const char* ending) const {
  return folder_.filename() / file_of(item, ending).filename();
}

Json CapturedArguments::expected_files() const {
  Json files;
  for (const Item& item : items_) {
    if (item.is_output) files[item.recorded.name] = relative(item, ".after");
  }
  return files;
}

Json CapturedArguments::keys() const {
  Json keys = Json::object();
  Json passed = Json::array();
  Json names = Json::array();
  for (const Item& item : items_) {
    const RecordedArgument& argument = item.recorded;
    if (argument.is_passed)
      passed.push_back((argument.kind == Kind::repeated ? items_[argument.first_use] : item).recorded.name);
    if (argument.kind == Kind::repeated) continue;
    keys["arguments"].emplace_back(Json{{"name", argument.name}}).update(json_of(item));
    if (argument.variable.empty()) names.push_back(argument.name);
  }
  if (passed != names) keys["steps"] = Json::array({{{"arguments", passed}}});
  for (const TextureObject& object : texture_objects_) keys["texture_objects"].push_back(texture_keys(object));
  return keys;
}

Json CapturedArguments::json_of(const Item& item) const {
  const RecordedArgument& argument = item.recorded;
  if (argument.kind == Kind::value) return value_keys(argument.value, item.declared);
  if (argument.kind == Kind::null) return {{"type", "null"}};
  if (argument.kind == Kind::sampler) return {{"type", "sampler"}, {"sampler", sampler_keys(argument.sampler)}};
  Json json{{"type", name_of(item.scalar())}};
  const std::int64_t count = static_cast<std::int64_t>(argument.bytes) / bytes_of(item.scalar());
  if (argument.kind == Kind::part) {
    json["part"] = {
        {"of", items_[argument.first_use].recorded.name}, {"offset", argument.part_offset}, {"bytes", argument.bytes}};
  } else if (argument.kind == Kind::shared) {
    json.update({{"count", growing_with_the_group(count, geometry_)}, {"space", "shared"}});
  } else {
    json["count"] = count;
    json.update(buffer_keys(item));
  }
  return json;
}

Json CapturedArguments::buffer_keys(const Item& item) const {
  const RecordedArgument& argument = item.recorded;
  Json json;
  if (item.floats && item.declared) json["passed_as"] = name_of(item.declared->scalar);
  const bool has_integers = item.has_integers() && is_float(item.scalar());
  if (has_integers && item.floats)
    json["integers"] = {{"every", item.floats->integers.every}, {"at", item.floats->integers.at}};
  if (!argument.variable.empty()) {
    json["variable"] = argument.variable;
  } else if (argument.address != 0) {
    json["address"] = fmt::format("{:#x}", argument.address);
  }
  if (argument.kind == Kind::constant_buffer) json["space"] = "constant";
  if (argument.is_on_host) json["space"] = "pinned";
  if (argument.layout) json.update({{"space", "texture"}, {"native", native_keys(*argument.layout)}});
  if (item.is_scratch) json["role"] = "scratch";
  if (item.is_output) {
    json["role"] = "inout";
    if (appends_ && !has_integers && argument.bytes > 8 * sizeof(std::uint64_t)) json["order"] = "any";
  }
  if (item.is_restarted) {
    json["fill"] = is_float(item.scalar()) ? Json{{"random", {-4, 4}}} : Json("random");
  } else {
    json["fill"] = argument.before.is_zero ? Json("zero") : Json{{"file", relative(item, ".before")}};
  }
  return json;
}

}  // namespace warpsweep
