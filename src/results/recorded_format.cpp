#include "results/recorded_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/enum_names.h"
#include "base/error.h"
#include "base/text.h"
#include "results/json_fields.h"
#include "results/recorded_energy.h"
#include "results/verdicts.h"

namespace warpsweep {
namespace {

using Recorded = nlohmann::ordered_json;

// By its start, since real files have "miliseconds".
double microseconds_in(const std::string& unit) {
  const std::string word = lowercase(trimmed(unit));
  if (word.empty() || word == "ms" || word.starts_with("mil")) return 1e3;
  if (word == "us" || word == "µs" || word.starts_with("mic")) return 1;
  if (word == "ns" || word.starts_with("nano")) return 1e-3;
  if (word == "s" || word.starts_with("sec")) return 1e6;
  throw InputError(fmt::format("its time unit, '{}', is unknown", unit));
}

// By T4's word for it, or Kernel Tuner's.
Status status_named(const std::string& cause) {
  const std::string word = lowercase(cause);
  if (word == "constraints" || word.starts_with("invalid")) return Status::skipped;
  if (word.starts_with("compil")) return Status::compile_error;
  if (word == "correctness") return Status::wrong_result;
  return word == "timeout" ? Status::timeout : Status::fault;
}

Recorded member_of(const Recorded& object, const char* key) {
  return object.is_object() ? object.value(key, Recorded()) : Recorded();
}
std::string text_in(const Recorded& object, const char* key, const std::string& otherwise = "") {
  const Recorded member = member_of(object, key);
  return member.is_string() ? member.get<std::string>() : otherwise;
}

// Kernel Tuner makes an integer of whatever the parameter holds.
std::optional<std::int64_t> side_in(const Recorded& value) {
  const Recorded number = value.is_string() ? Recorded::parse(value.get<std::string>(), nullptr, false) : value;
  return number.is_number() && number >= 0 && number <= INT32_MAX ? std::optional(number.get<std::int64_t>())
                                                                  : std::nullopt;
}

// What one recorded result says, by the names of a Kernel Tuner cache.
struct Recording {
  Recorded configuration;
  Recorded figures;  // An older cache has a word for a failed row's time.
  Recorded objective;
  std::string failure;
  bool is_kernel_tuners = false;
};

class RecordingReader {
 public:
  explicit RecordingReader(const Recorded& heading)
      : study_(text_in(heading, "kernel_name", unnamed_recording)),
        unit_us_(microseconds_in(text_in(heading, "timeunit"))),
        states_unit_(!text_in(heading, "timeunit").empty()),
        is_ours_(text_in(heading, "autotuner") == "warpsweep") {
    results_.complete = member_of(heading, "complete") != Recorded(false);
    if (heading.contains("problem_axes")) problem_axes_ = heading.at("problem_axes").get<std::set<std::string>>();
    for (const Recorded& device : member_of(heading, "devices"))
      results_.devices.push_back({.id = text_in(device, "id"),
                                  .backend = text_in(device, "backend"),
                                  .name = text_in(device, "name"),
                                  .is_gpu = device.value("is_gpu", true)});
    if (results_.devices.empty())
      results_.devices.push_back({.id = "recorded:0",
                                  .backend = recorded_backend,
                                  .name = text_in(heading, "device_name", "an unnamed device"),
                                  .is_gpu = true});
  }

  void add_t4_result(const Recorded& result) {
    Recorded figures = Recorded::object();
    double time_unit_us = unit_us_;
    for (const Recorded& measurement : member_of(result, "measurements")) {
      figures[text_in(measurement, "name")] = member_of(measurement, "value");
      if (text_in(measurement, "name") == "time" && !text_in(measurement, "unit").empty())
        time_unit_us = microseconds_in(text_in(measurement, "unit"));
    }
    const Recorded times = member_of(result, "times");
    figures["times"] = member_of(times, "runtimes");
    const auto convert = [&](Recorded& time) {
      if (time.is_number()) time = time.get<double>() * time_unit_us / unit_us_;
    };
    convert(figures["time"]);
    if (!states_unit_) std::ranges::for_each(figures["times"], convert);
    figures["compile_time"] = member_of(times, times.contains("compilation") ? "compilation" : "compilation_time");
    figures["timestamp"] = member_of(result, "timestamp");
    std::string failure = lowercase(trimmed(text_in(result, "invalidity", "correct")));
    const Recorded correctness = member_of(result, "correctness");
    if (failure == "correct") failure = correctness == 0 || correctness == Recorded(false) ? "correctness" : "";
    // Other tuners follow the schema, which says "compilation_time".
    add({result.at("configuration"), figures, member_of(result, "objectives"), failure, times.contains("compilation")});
  }

  void add_cache_entry(const Recorded& entry, const Recorded& cache) {
    Recording recording{Recorded::object(), entry, member_of(cache, "objective"), text_in(entry, "__error__"), true};
    const Recorded sizes = member_of(cache, "problem_size");
    if (const Recorded size = sizes.size() == 1 ? sizes.front() : sizes; !size.is_null())
      recording.configuration["problem_size"] = size;
    for (const Recorded& key : cache.at("tune_params_keys")) {
      const auto name = key.get<std::string>();
      recording.configuration[name] = entry.at(name);
      if (name != "time") recording.figures.erase(name);  // A parameter may be called "power".
    }
    add(recording);
  }

  Results results() && {
    std::set<std::string> finished;
    if (std::ranges::none_of(results_.rows, [](const Row& row) { return row.energy.has_value(); })) {
      for (Row& row : results_.rows) row.objective = Objective::time;
    }
    for (const auto& contest : results_.contests()) {
      const Row& first = results_.rows[contest.front()];
      if (results_.complete) finished.insert(contest_key(first.device, first.study, first.problem));
      if (std::ranges::count(results_.studies, first.study, &StudyRecord::name) == 0)
        results_.studies.push_back({.name = first.study, .config_json = "{}"});
      for (std::int64_t variant = 0; const std::size_t i : contest) results_.rows[i].variant = variant++;
      align_parameters(contest);
    }
    decide_verdicts(results_, finished);
    return std::move(results_);
  }

 private:
  // Rows of one contest list the same parameters in the same order.
  void align_parameters(const std::vector<std::size_t>& contest) {
    NamedValues blank;
    const auto place_of = [](NamedValues& values, const std::string& name) {
      return std::ranges::find(values, name, &NamedValues::value_type::first);
    };
    for (const std::size_t i : contest) {
      for (const auto& [name, value] : results_.rows[i].parameters) {
        if (place_of(blank, name) == blank.end()) blank.emplace_back(name, Value(""));
      }
    }
    for (const std::size_t i : contest) {
      NamedValues& own = results_.rows[i].parameters;
      for (const auto& [name, value] : std::exchange(own, blank)) place_of(own, name)->second = value;
    }
  }

  Row row_for(const Recording& recording) const {
    Recorded fields{{"study", study_},
                    {"device", results_.devices.front().id},
                    {"memory", "global"},
                    {"problem", Recorded::object()},
                    {"parameters", Recorded::object()}};
    constexpr std::int64_t kernel_tuners_default = 256;
    Shape shape{{recording.is_kernel_tuners ? kernel_tuners_default : 1, 1, 1}};
    bool names_shape = false;
    for (const auto& [name, value] : recording.configuration.items()) {
      // warpsweep's own files keep these among the parameters.
      if (is_ours_ && value.is_string() &&
          std::set<std::string>{"study", "device", "memory", "work_group"}.contains(name)) {
        fields[name] = value;
        continue;
      }
      const bool is_plain = value.is_number() || value.is_string() || value.is_boolean();
      fields[problem_axes_.contains(name) ? "problem" : "parameters"][name] = is_plain ? value : Recorded(value.dump());
      if (const auto axis = block_size_axis(name)) {
        shape.sizes.at(*axis) = side_in(value).value_or(shape[*axis]);
        names_shape = true;
      }
    }
    Row row = row_from(fields);
    if (!fields.contains("work_group")) row.work_group = shape;
    if (recording.is_kernel_tuners && !names_shape)
      row.add_note("its shape is Kernel Tuner's default; the file does not tell if block_size_names set another");
    const auto device = std::ranges::find(results_.devices, row.device, &DeviceInfo::id);
    if (device == results_.devices.end())
      throw InputError(fmt::format("a result names the unknown device '{}'", row.device));
    row.device_name = device->name;
    return row;
  }

  std::vector<double> samples_in(const Recorded& figures) const {
    std::vector<double> samples_us;
    const auto take = [&](const Recorded& time) {
      if (time.is_number() && time > 0) samples_us.push_back(time.get<double>() * unit_us_);
    };
    for (const Recorded& time : member_of(figures, "times")) take(time);
    if (samples_us.empty()) take(member_of(figures, "time"));
    return samples_us;
  }

  void add(const Recording& recording) {
    const Recorded& figures = recording.figures;
    std::string failure = recording.failure;
    Row& row = results_.rows.emplace_back(row_for(recording));
    const auto number = [&](const char* name) {
      const Recorded figure = member_of(figures, name);
      return figure.is_number() ? std::optional(figure.get<double>()) : std::nullopt;
    };
    row.started_at = text_in(figures, "timestamp");
    if (const auto compile = number("compile_time")) row.build.compile_s = *compile * unit_us_ / 1e6;
    for (const auto& [name, field] : {std::pair{"registers", &Resources::registers},
                                      {"spill_bytes", &Resources::spill_bytes},
                                      {"shared_bytes", &Resources::shared_bytes}}) {
      if (member_of(figures, name).is_number_integer()) row.resources.*field = figures.at(name).get<std::int64_t>();
    }
    const std::string cache = is_ours_ ? text_in(figures, "cache") : "";
    const std::string timing = is_ours_ ? text_in(figures, "timing") : "";
    if (!cache.empty()) row.cache = parse_enum<Cache>("cache", cache);
    row.resources.occupancy = number("occupancy");
    for (const Verified kind : {Verified::agreement, Verified::reference}) {
      if (text_in(figures, "verified") == name_of(kind)) row.check.verified = kind;
    }
    constexpr double failed_time = 1e20;  // Older caches have this in place of a word.
    if (failure.empty()) failure = text_in(figures, "time", number("time") >= failed_time ? "runtime" : "");
    if (!failure.empty() && failure.find_first_not_of("0123456789.eE+- ") == std::string::npos)
      throw InputError(fmt::format("a time is the text '{}', and should be a number", failure));
    std::vector<double> samples_us = samples_in(figures);
    if (failure.empty() && samples_us.empty()) failure = "no time";
    if (!failure.empty()) {
      row.fail(status_named(failure), text_in(figures, "message", "recorded as " + failure));
    } else if (Time& time = row.set_samples(std::move(samples_us)); !timing.empty()) {
      time.timing = parse_enum<Timing>("timing", timing);
    }
    energy_.add_to(row, figures, recording.objective);
  }

  Results results_;
  RecordedEnergy energy_;
  std::string study_;
  double unit_us_;
  bool states_unit_;
  bool is_ours_;
  std::set<std::string> problem_axes_;
};

}  // namespace

std::optional<Results> recorded_results(const Recorded& json) {
  if (!json.is_object() || json.contains("format")) return std::nullopt;
  if (json.contains("tune_params_keys") && json.contains("cache")) {
    RecordingReader reader({{"kernel_name", member_of(json, "kernel_name")},
                            {"device_name", member_of(json, "device_name")},
                            {"problem_axes", Recorded::array({"problem_size"})}});
    for (const Recorded& entry : json.at("cache")) reader.add_cache_entry(entry, json);
    return std::move(reader).results();
  }
  if (!json.contains("results") || !json.at("results").is_array()) return std::nullopt;
  RecordingReader reader(member_of(json, "metadata"));
  for (const Recorded& result : json.at("results")) reader.add_t4_result(result);
  return std::move(reader).results();
}

std::string as_strict_json(std::string text) {
  const bool is_cache = text.find("\"tune_params_keys\"") != std::string::npos;
  if (!is_cache && text.find("\"invalidity\"") == std::string::npos) return text;
  std::string strict;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (!is_quoted && (rest.starts_with("NaN") || rest.starts_with("Infinity") || rest.starts_with("-Infinity"))) {
      strict += "null";
      i += rest.front() == 'N' ? 2 : rest.find('y');
      continue;
    }
    strict += text[i];
    if (text[i] == '"') is_quoted = !is_quoted;
    if (text[i] == '\\') strict += text[++i];
  }
  const std::size_t last = strict.find_last_not_of(" \t\r\n");
  return is_cache && strict[last] == ',' ? strict.substr(0, last) + "}}" : strict;
}

}  // namespace warpsweep
