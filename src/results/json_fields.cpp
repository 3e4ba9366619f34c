#include "results/json_fields.h"

#include <fmt/format.h>

#include "base/enum_names.h"
#include "base/json_types.h"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

// Each type lists its fields once, for a visitor that writes them and for one that reads them.
template <class Type, class Wanted>
concept Is = std::same_as<std::remove_const_t<Type>, Wanted>;

// A device's figure of 0 means "not stated".
template <class Number>
struct Stated {
  Number& number;
};
template <class Number>
Stated(Number&) -> Stated<Number>;

// A field of a part that a row may lack. The part is there if any of its fields has a value.
template <class Optional, class Pointer>
struct InPart {
  Optional& part;
  Pointer member;
};
template <class Optional, class Pointer>
InPart(Optional&, Pointer) -> InPart<Optional, Pointer>;

template <class Text>
struct Document {
  Text& text;
};
template <class Text>
Document(Text&) -> Document<Text>;

void each_field(Is<Limit> auto& limit, auto field) {
  field("name", limit.name);
  field("floor_us", limit.floor_us);
  field("evidence", limit.evidence);
}

void each_field(Is<Advice> auto& advice, auto field) {
  field("text", advice.text);
  field("file", advice.file);
  field("line", advice.line);
  field("speedup_at_most", advice.speedup_at_most);
  field("speedup_expected", advice.speedup_expected);
}

void each_field(Is<Metric> auto& metric, auto field) {
  field("value", metric.value);
  field("unit", metric.unit);
}

void each_field(Is<Row> auto& row, auto field) {
  field("study", row.study);
  field("device", row.device);
  field("device_name", row.device_name);
  field("started_at", row.started_at);
  field("problem", row.problem);
  field("parameters", row.parameters);
  field("memory", row.memory);
  field("work_group", row.work_group);
  field("groups", row.groups);
  field("variant", row.variant);
  field("macros", row.macros);
  field("shard", row.shard);
  field("status", row.status);
  field("message", row.message);
  field("verified", row.check.verified);
  field("agrees_with", row.check.agrees_with);
  field("samples_us", InPart{row.time, &Time::samples_us});
  field("median_us", InPart{row.time, &Time::median_us});
  field("ci_low_us", InPart{row.time, &Time::ci_low_us});
  field("ci_high_us", InPart{row.time, &Time::ci_high_us});
  field("cache", row.cache);
  field("timing", InPart{row.time, &Time::timing});
  field("batch", InPart{row.time, &Time::batch});
  field("bytes", row.bytes);
  field("flops", row.flops);
  field("gb_per_s", InPart{row.time, &Time::gb_per_s});
  field("gflop_per_s", InPart{row.time, &Time::gflop_per_s});
  field("metrics", InPart{row.time, &Time::metrics});
  field("registers", row.resources.registers);
  field("shared_bytes", row.resources.shared_bytes);
  field("spill_bytes", row.resources.spill_bytes);
  field("stack_bytes", row.resources.stack_bytes);
  field("groups_per_unit", row.resources.groups_per_unit);
  field("occupancy", row.resources.occupancy);
  field("occupancy_limit", row.resources.occupancy_limit);
  field("limits", InPart{row.reason, &Reason::limits});
  field("bound", InPart{row.reason, &Reason::bound});
  field("explanation", InPart{row.reason, &Reason::explanation});
  field("fastest", row.rank.fastest);
  field("fastest_in_memory", row.rank.fastest_in_memory);
  field("disturbed", row.is_disturbed);
  field("notes", row.notes);
  field("outputs", row.outputs);
  field("compiler", row.build.compiler);
  field("doubt", row.check.doubt.text);
  field("evidence", InPart{row.reason, &Reason::basis});
  field("advice", InPart{row.reason, &Reason::advice});
  field("baseline", row.is_baseline);
  field("speedup", row.rank.speedup);
  field("energy_j", InPart{row.energy, &Energy::energy_j});
  field("watts", InPart{row.energy, &Energy::watts});
  field("objective", row.objective);
  field("compile_s", row.build.compile_s);
  field("measured_at_s", row.measured_at_s);
  field("compile_key", row.build.compile_key);
  field("doubt_cause", row.check.doubt.cause);
  field("samples_watts", InPart{row.energy, &Energy::samples_watts});
}

void each_field(Is<DeviceInfo> auto& device, auto field) {
  field("id", device.id);
  field("backend", device.backend);
  field("name", device.name);
  field("vendor", device.vendor);
  field("driver", device.driver);
  field("compiler", device.compiler);
  field("architecture", device.architecture);
  field("uuid", device.uuid);
  field("is_gpu", device.is_gpu);
  field("units", Stated{device.units});
  field("clock_mhz", Stated{device.clock_mhz});
  field("warp_size", Stated{device.warp_size});
  field("max_threads", Stated{device.max_threads});
  field("memory_bytes", Stated{device.memory_bytes});
  field("max_buffer_bytes", Stated{device.max_buffer_bytes});
  field("cache_bytes", Stated{device.cache_bytes});
  field("shared_bytes", Stated{device.shared_bytes});
  field("constant_bytes", Stated{device.constant_bytes});
  field("bus_gb_per_s", Stated{device.bus_gb_per_s});
  field("max_work_group", device.max_work_group);
  field("has_fp16", device.has_fp16);
  field("has_fp64", device.has_fp64);
  field("has_textures", device.has_textures);
  field("has_pinned", device.has_pinned);
  field("has_managed", device.has_managed);
  field("is_integrated", device.is_integrated);
  field("has_watchdog", device.has_watchdog);
}

void each_field(Is<Verdict> auto& verdict, auto field) {
  field("study", verdict.study);
  field("device", verdict.device);
  field("problem", verdict.problem);
  field("best", verdict.best);
  field("tied", verdict.tied);
  field("open", verdict.is_open);
  field("complete", verdict.is_complete);
  field("reason", verdict.reason);
}

void each_field(Is<StudyRecord> auto& study, auto field) {
  field("name", study.name);
  field("description", study.description);
  field("file", study.file);
  field("config", Document{study.config_json});
  field("files", study.files);
}

void each_field(Is<Results> auto& results, auto field) {
  field("complete", results.complete);
  field("tool_version", results.tool_version);
  field("command", results.command);
  field("options", results.options);
  field("started_at", results.started_at);
  field("wall_s", results.wall_s);
  field("notes", results.notes);
  field("replayed", results.replayed);
  field("shards", results.shards);
  field("devices", results.devices);
  field("studies", results.studies);
}

template <class Type>
concept Record = Is<Type, Limit> || Is<Type, Advice> || Is<Type, Metric> || Is<Type, Row> || Is<Type, DeviceInfo> ||
                 Is<Type, Verdict> || Is<Type, StudyRecord> || Is<Type, Results>;

struct Writer {
  static Json write(const std::string& text) { return text.empty() ? Json() : Json(text); }
  static Json write(const Shape& shape) { return shape.text(); }
  static Json write(const std::optional<Shape>& shape) { return shape ? write(*shape) : Json(); }
  static Json write(Document<const std::string> document) { return Json::parse(document.text); }

  static Json write(const NamedValues& values) {
    Json json = Json::object();
    for (const auto& [name, value] : values) {
      if (value.kind() == Value::Kind::boolean)
        json[name] = value.truthy();
      else if (value.is_integer())
        json[name] = value.integer();
      else
        json[name] = value.is_number() ? Json(value.real()) : Json(value.display());
    }
    return json;
  }

  static Json write(const std::vector<Metric>& metrics) {
    Json json = Json::object();
    for (const Metric& metric : metrics) json[metric.name] = write(metric);
    return json;
  }

  template <class Number>
  static Json write(Stated<Number> stated) {
    return stated.number == 0 ? Json() : Json(stated.number);
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  static Json write(const std::optional<Enum>& value) {
    return value ? write(*value) : Json();
  }

  template <class Part, class Member>
  static Json write(InPart<const std::optional<Part>, Member Part::*> field) {
    if (field.part) return write(*field.part.*field.member);
    return std::is_arithmetic_v<Member> ? Json() : write(Member{});
  }

  template <Record Item>
  static Json write(const std::vector<Item>& items) {
    Json json = Json::array();
    for (const Item& item : items) json.push_back(write(item));
    return json;
  }

  template <class Type>
  static Json write(const Type& item) {
    if constexpr (Record<Type>) {
      Json json;
      each_field(item, [&](const char* key, const auto& member) { json[key] = write(member); });
      // A limit that was saved without evidence is written as it was.
      if (Is<Type, Limit> && json["evidence"].is_null()) json.erase("evidence");
      return json;
    } else if constexpr (std::is_enum_v<Type>) {
      return name_of(item);
    } else {
      return item;
    }
  }
};

struct Reader {
  static void read(const Json& json, Shape& shape) { shape = parse_shape(json.get<std::string>()); }
  static void read(const Json& json, Document<std::string> document) { document.text = json.dump(); }

  static void read(const Json& json, NamedValues& values) {
    values.reserve(json.size());
    for (const auto& [name, item] : json.items()) {
      if (item.is_boolean())
        values.emplace_back(name, item.get<bool>());
      else if (item.is_number_integer())
        values.emplace_back(name, item.get<std::int64_t>());
      else
        values.emplace_back(name, item.is_number() ? Value(item.get<double>()) : Value(item.get<std::string>()));
    }
  }

  static void read(const Json& json, std::vector<Metric>& metrics) {
    for (const auto& [name, item] : json.items()) read(item, metrics.emplace_back(Metric{name}));
  }

  template <class Number>
  static void read(const Json& json, Stated<Number> stated) {
    read(json, stated.number);
  }

  template <class Item>
  static void read(const Json& json, std::optional<Item>& item) {
    read(json, item.emplace());
  }

  template <class Optional, class Pointer>
  static void read(const Json& json, InPart<Optional, Pointer> field) {
    if (!json.empty()) read(json, (field.part ? *field.part : field.part.emplace()).*field.member);
  }

  template <class Item>
    requires Record<Item> || std::integral<Item>
  static void read(const Json& json, std::vector<Item>& items) {
    items.reserve(json.size());
    for (const Json& item : json) read(item, items.emplace_back());
  }

  // A field that is absent keeps its default, so files from before it was added still open.
  template <class Type>
  static void read(const Json& json, Type& item) {
    if constexpr (Record<Type>) {
      if (!json.is_object()) throw InputError(fmt::format("expected an object, not {}", json.type_name()));
      const auto& saved = json.get_ref<const Json::object_t&>();
      auto next = saved.begin();  // Where the field lies if nobody has edited the file.
      each_field(item, [&](std::string_view key, auto&& member) {
        const auto found = next != saved.end() && next->first == key
                               ? next
                               : std::ranges::find(saved, key, &Json::object_t::value_type::first);
        if (found == saved.end()) return;
        next = found + 1;
        if (!found->second.is_null()) read(found->second, member);
      });
    } else if constexpr (std::is_enum_v<Type>) {
      item = parse_enum<Type>("value", json.get<std::string>());
    } else {
      // The library would cast a float of any size.
      if (std::integral<Type> && json.is_number_float())
        throw InputError(fmt::format("expected a whole number, not {}", json.dump()));
      item = json.get<Type>();
    }
  }
};

// For results that were saved with the words alone.
DoubtCause cause_of_saved_doubt(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, DoubtCause>, 8> starts{{
      {"the kernel wrote nothing", DoubtCause::wrote_nothing},
      {"the outputs hold", DoubtCause::wrote_nothing},
      {"the update", DoubtCause::small_update},
      {"every value", DoubtCause::no_values},
      {"the program", DoubtCause::no_values},
      {"for one of", DoubtCause::one_weak_output},
      {"the rounding noise", DoubtCause::noisy_reference},
      {"the device has no room", DoubtCause::unmeasured_noise},
  }};
  const auto* const found =
      std::ranges::find_if(starts, [&](const auto& each) { return text.starts_with(each.first); });
  return found == starts.end() ? DoubtCause::small_difference : found->second;
}

template <class Type>
Type read_as(const Json& json) {
  Type item;
  Reader::read(json, item);
  return item;
}

}  // namespace

Json json_of(const Row& row) {
  Json json = Writer::write(row);
  json["message"] = row.message;
  if (!row.check.doubt) json["doubt_cause"] = nullptr;
  if (row.resources.occupancy_limit.empty() && !row.resources.groups_per_unit) json["occupancy_limit"] = nullptr;
  return json;
}

Json json_of(const Verdict& verdict) { return Writer::write(verdict); }
Json json_of(const DeviceInfo& device) { return Writer::write(device); }

Json setup_json_of(const Results& results) {
  Json json{{"format", "warpsweep-results"}, {"version", results_format_version}};
  json.update(Writer::write(results));
  return json;
}

Row row_from(const Json& json) {
  auto row = read_as<Row>(json);
  if (!row.check.doubt && !row.check.doubt.text.empty())
    row.check.doubt.cause = cause_of_saved_doubt(row.check.doubt.text);
  if (std::ranges::any_of(row.samples_us(), [](double time_us) { return time_us <= 0; }))
    throw InputError("a sample is not a positive time");
  // The samples are what counts, where a file was edited.
  if (row.samples_us().empty()) row.time.reset();
  if (row.time && row.median_us() <= 0) row.set_samples(row.samples_us());
  return row;
}

Verdict verdict_from(const Json& json) { return read_as<Verdict>(json); }

Results setup_from(const Json& json) {
  if (!json.is_object() || json.value("format", "") != "warpsweep-results")
    throw InputError("this is not a warpsweep result");
  if (json.at("version").get<double>() > results_format_version) {
    throw InputError(fmt::format("it has format version {}, and this warpsweep reads up to {}; upgrade it",
                                 json.at("version").dump(), results_format_version));
  }
  return read_as<Results>(json);
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace warpsweep
