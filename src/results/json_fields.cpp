#include "results/json_fields.h"

#include <fmt/format.h>

#include "base/enum_names.h"
#include "base/json_types.h"
#include "results/field_lists.h"
#include "results/older_rows.h"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;
using fields::Document;
using fields::InPart;
using fields::Is;
using fields::Record;
using fields::Stated;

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
      fields::each_field(item, [&](const char* key, const auto& member) { json[key] = write(member); });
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
      fields::each_field(item, [&](std::string_view key, auto&& member) {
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
  if (!json.contains("stop_note")) recover_fields_from_words(row);
  if (std::ranges::any_of(row.samples_us(), [](double time_us) { return time_us <= 0; }))
    throw InputError("a sample is not a positive time");
  if (row.samples_us().empty()) row.time.reset();
  if (row.time && row.median_us() <= 0) throw InputError("a row has samples, but no time above 0");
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
