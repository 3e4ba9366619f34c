#include "commands/plot/plot.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "commands/plot/drawing.h"
#include "commands/probe/profile_text.h"
#include "results/formats.h"
#include "results/json_fields.h"
#include "results/result_folder.h"
#include "results/saved_file.h"
#include "results/saved_json.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

// By its content, since `probe --json` can be sent to a file of any name.
std::optional<Json> saved_probe(const fs::path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return std::nullopt;
  try {
    SavedFile file(path);
    Json document = parse_saved_json(cut_out_rows(file.text(), [](const std::string& /*row*/) {}));
    if (document.at("format") == "warpsweep-probe") return document;
  } catch (const Json::exception&) {
    return std::nullopt;  // load_results says what is wrong with it.
  }
  return std::nullopt;
}

void add_document(Json& list, Json document, const std::string& path) {
  document["path"] = path;
  list.push_back(std::move(document));
}

// The drawing script gets whole, checked documents, so that it need know nothing of journals or older versions.
void add_result(Json& request, const std::string& path) {
  if (auto probe = saved_probe(path)) {
    add_document(request["probes"], std::move(*probe), path);
    return;
  }
  const Results results = load_results(path);
  if (results.rows.empty()) throw InputError(fmt::format("{} has no rows to plot", path));
  add_document(request["results"], Json::parse(results_json(results)), path);
  for (const DeviceInfo& device : results.devices) {
    std::vector<Row> probed;
    std::ranges::copy_if(results.rows, std::back_inserter(probed),
                         [&](const Row& row) { return row.device == device.id && row.study.starts_with("probe/"); });
    if (!probed.empty()) add_document(request["probes"], Json::parse(profile_json(profile_of(device, probed))), path);
  }
}

fs::path output_folder(const PlotRequest& request) {
  if (!request.out.empty()) return request.out;
  const fs::path first = request.results.front();
  const fs::path folder = is_directory(first) ? first : first.parent_path();
  return folder.empty() ? "." : folder;
}

}  // namespace

PlotOutcome plot(const PlotRequest& request) {
  Json document{{"program", fs::read_symlink("/proc/self/exe").string()},
                {"format", request.format},
                {"time", request.shows_time},
                {"results", Json::array()},
                {"probes", Json::array()}};
  for (const std::string& path : request.results) {
    if (std::ranges::count(request.results, path) > 1) throw InputError(fmt::format("{} is named twice", path));
    add_result(document, path);
  }
  const Drawing drawing = draw_report(dump(document));

  const fs::path folder = output_folder(request);
  std::error_code failure;
  create_directories(folder, failure);
  if (failure) throw OutputError(fmt::format("cannot make the folder {}: {}", folder.string(), failure.message()));
  PlotOutcome outcome{.warnings = drawing.warnings};
  const auto save = [&](const std::string& name, const std::string& bytes) {
    write_atomically(folder / name, bytes);
    outcome.text += printable((folder / name).string()) + "\n";
    return (folder / name).string();
  };
  Json figures = Json::array();
  for (const DrawnFigure& figure : drawing.figures) {
    figures.push_back({{"path", save(figure.file_name, figure.bytes)},
                       {"kind", figure.kind},
                       {"subject", figure.subject.empty() ? Json() : Json(figure.subject)}});
  }
  outcome.json = dump({{"report", save("report.html", drawing.report_html)}, {"figures", figures}}, 2) + "\n";
  return outcome;
}

}  // namespace warpsweep
