#include "commands/tune/summary.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/units.h"
#include "report/page.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json known_or_null(auto number) { return number == 0 ? Json() : Json(number); }

std::string text_of(const std::optional<Shape>& shape) { return shape ? shape->text() : ""; }

std::vector<std::string> cells_of(const CapturedKernel& kernel, const Proposal& proposal, double total_us,
                                  bool is_tuned) {
  const capture::RecordedLaunch& launch = kernel.launch;
  return {kernel.name,
          fmt::to_string(kernel.tally.launches),
          format_time(kernel.tally.total_us()),
          total_us > 0 ? format_percent(kernel.tally.total_us() / total_us) : "",
          kernel.work_group() ? text_of(kernel.work_group()) : "the driver's",
          text_of(kernel.groups()),
          is_tuned || launch.registers == 0 ? "" : fmt::to_string(launch.registers),
          is_tuned || launch.occupancy == 0 ? "" : format_percent(launch.occupancy),
          text_of(proposal.work_group),
          text_of(proposal.groups),
          proposal.speedup ? fmt::format("{:.2f}×", *proposal.speedup) : "",
          proposal.bound,
          is_tuned ? "" : kernel.config.string()};
}

}  // namespace

std::string summary_text(const Capture& capture, const Tuning* tuning) {
  const double total_us = capture.total_us;
  std::vector<TextColumn> columns{{"kernel"}, {"launches", true}, {"time", true},      {"share", true},
                                  {"shape"},  {"groups"},         {"registers", true}, {"occupancy", true},
                                  {"best"},   {"its groups"},     {"gain", true},      {"bound"},
                                  {"config"}};
  std::vector<std::string> remarks;
  for (std::size_t i = 0; i < capture.kernels.size(); ++i) {
    const CapturedKernel& kernel = capture.kernels[i];
    const Proposal proposal = tuning ? tuning->proposals[i] : Proposal();
    const std::vector<std::string> cells = cells_of(kernel, proposal, total_us, tuning != nullptr);
    for (std::size_t column = 0; column < cells.size(); ++column) columns[column].cells.push_back(cells[column]);
    if (kernel.message == left_out_by_pattern) continue;
    if (!proposal.reason.empty()) remarks.push_back(fmt::format("{} {}.", kernel.name, proposal.reason));
    if (!proposal.caution.empty()) remarks.push_back(fmt::format("{}: {}.", kernel.name, proposal.caution));
    if (!tuning && !kernel.message.empty())
      remarks.push_back(fmt::format("{} was not saved: {}.", kernel.name, kernel.message));
  }
  Page page(false, false);
  std::set<std::string> devices;
  for (const CapturedKernel& kernel : capture.kernels) devices.insert(trimmed(kernel.launch.device));
  devices.erase("");
  page.paragraph(fmt::format("The program's kernels on {}:", listed({devices.begin(), devices.end()})));
  page.table(std::move(columns));
  for (const std::string& remark : remarks) page.paragraph(remark);
  if (tuning && tuning->tuned_total_us(capture) < total_us) {
    page.paragraph(fmt::format("With the best shapes, the program's kernel time would fall from {} to {}.",
                               format_time(total_us), format_time(tuning->tuned_total_us(capture))));
  }
  return page.text();
}

std::string summary_json(const Capture& capture, const Tuning* tuning) {
  Json json{{"program_exit_status", capture.end.exit_status}, {"total_us", capture.total_us}};
  if (tuning) json["tuned_total_us"] = tuning->tuned_total_us(capture);
  json["kernels"] = Json::array();
  for (std::size_t i = 0; i < capture.kernels.size(); ++i) {
    const CapturedKernel& kernel = capture.kernels[i];
    Json& entry = json["kernels"].emplace_back(Json{{"name", kernel.name},
                                                    {"full_name", kernel.launch.full_name},
                                                    {"device", text_or_null(trimmed(kernel.launch.device))},
                                                    {"launches", kernel.tally.launches},
                                                    {"total_us", kernel.tally.total_us()},
                                                    {"work_group", text_or_null(text_of(kernel.work_group()))},
                                                    {"groups", text_or_null(text_of(kernel.groups()))},
                                                    {"registers", known_or_null(kernel.launch.registers)},
                                                    {"occupancy", known_or_null(kernel.launch.occupancy)},
                                                    {"config", text_or_null(kernel.config)},
                                                    {"message", text_or_null(kernel.message)}});
    if (!tuning) continue;
    const Proposal& proposal = tuning->proposals[i];
    entry["best_work_group"] = text_or_null(text_of(proposal.work_group));
    entry["best_groups"] = text_or_null(text_of(proposal.groups));
    entry["speedup"] = proposal.speedup ? Json(*proposal.speedup) : Json();
    entry["bound"] = text_or_null(proposal.bound);
    entry["reason"] = text_or_null(proposal.reason);
    entry["caution"] = text_or_null(proposal.caution);
  }
  return dump(json, 2) + "\n";
}

}  // namespace warpsweep
