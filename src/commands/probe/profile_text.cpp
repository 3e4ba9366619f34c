#include "commands/probe/profile_text.h"

#include <fmt/format.h>

#include "base/json_types.h"
#include "base/text.h"
#include "base/text_table.h"
#include "base/units.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

std::string figure_table(const std::vector<Figure>& figures) {
  std::vector<TextColumn> columns{{""}, {"measured", true}, {""}, {"in theory", true}, {"", true}};
  for (const Figure& figure : figures) {
    columns[0].cells.push_back(figure.title);
    columns[1].cells.push_back(figure.value ? format_figure(*figure.value) : "none");
    columns[2].cells.push_back(figure.value ? figure.unit : "");
    columns[3].cells.push_back(figure.ceiling ? format_figure(*figure.ceiling) : "");
    columns[4].cells.push_back(figure.value && figure.ceiling ? format_percent(*figure.value / *figure.ceiling) : "");
  }
  return aligned_columns(columns);
}

std::string level_table(const std::vector<LatencyPoint>& levels) {
  std::vector<TextColumn> columns{{"one load, from data of"}, {"ns", true}, {"cycles", true}, {""}};
  for (const LatencyPoint& level : levels) {
    columns[0].cells.push_back((&level == &levels.back() ? "" : "up to ") +
                               format_bytes(static_cast<double>(level.bytes)));
    columns[1].cells.push_back(format_figure(level.latency_ns));
    columns[2].cells.push_back(level.cycles ? format_figure(*level.cycles) : "");
    columns[3].cells.push_back(text_bar(level.latency_ns / levels.back().latency_ns, 24));
  }
  return aligned_columns(columns);
}

nlohmann::ordered_json points_json(const std::vector<LatencyPoint>& points) {
  auto json = nlohmann::ordered_json::array();
  for (const LatencyPoint& point : points)
    json.push_back({{"bytes", point.bytes}, {"latency_ns", point.latency_ns}, {"cycles", point.cycles}});
  return json;
}

}  // namespace

std::string profile_text(const CardProfile& profile) {
  const DeviceInfo& device = profile.device;
  const std::string units = device.units > 0 ? ", " + counted(device.units, "unit") : "";
  return fmt::format("{} ({}){}{}\n{}{}\n{}", printable(device.name), device.id, units,
                     device.clock_mhz > 0 ? fmt::format(" at {} MHz", device.clock_mhz) : "",
                     device.is_gpu ? "" : "These are CPU timings.\n", figure_table(profile.figures),
                     level_table(profile.levels));
}

std::string profile_json(const CardProfile& profile) {
  nlohmann::ordered_json json{{"format", "warpsweep-probe"}, {"version", 1}, {"device", json_of(profile.device)}};
  for (const Figure& figure : profile.figures) {
    json["figures"].push_back(
        {{"name", figure.name}, {"value", figure.value}, {"unit", figure.unit}, {"ceiling", figure.ceiling}});
  }
  json["latency"] = points_json(profile.latency);
  json["levels"] = points_json(profile.levels);
  return dump(json, 2) + "\n";
}

}  // namespace warpsweep
