#include "study/config/rivals_reader.h"

#include <algorithm>

#include "base/text.h"
#include "study/config/axis_reader.h"
#include "study/config/study_reader.h"
#include "study/lint/name_checks.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

Study read_rival(const JsonNode& own, const JsonNode& config, const std::string& name, const Folder& folder,
                 bool is_first) {
  own.allow_keys({"kernel", "work_group", "memory", "parameters", "let", "defines", "constraints", "skip",
                  "global_size", "groups", "shared_bytes", "cooperative", "cluster", "global_offset", "arguments",
                  "steps"});
  std::set<std::string> hidden{"rivals", "name", "baseline"};
  if (!is_first) hidden.insert("verify");
  if (own.find("global_size") || own.find("groups")) hidden.insert({"global_size", "groups"});
  Study rival = read_study(own.backed_by(config, hidden), name, folder);
  if (declared_names(rival).contains(rival_axis)) throw own.error("the name 'rival' is already taken");
  return rival;
}

void add_baseline_to_rival(const JsonNode& baseline, std::vector<Study>& rivals) {
  std::vector<std::string> names;
  names.reserve(rivals.size());
  for (const Study& rival : rivals) names.push_back(rival.name);
  const std::string name = baseline.find(rival_axis) ? baseline.at(rival_axis).text() : names.front();
  const auto rival = std::ranges::find(rivals, name, &Study::name);
  if (rival == rivals.end()) throw baseline.error(unknown_name("rival", name, names));
  rival->baseline = read_baseline(baseline, *rival, rival_axis);
  check_names(*rival);
}

}  // namespace

Study read_rivals(const JsonNode& config, const std::string& name, const Folder& folder) {
  if (config.find("program")) throw config.error("'rivals' are kernels, and do not go with 'program'");
  std::vector<Study> rivals;
  for (const auto& [key, own] : config.members_at("rivals"))
    rivals.push_back(read_rival(own, config, key, folder, rivals.empty()));
  if (rivals.size() < 2) throw config.at("rivals").error("name at least two");
  // A vote would go to the rival with the most variants.
  if (VerifySpec& verify = rivals.front().verify; verify.kind == VerifySpec::Kind::agreement)
    verify = {VerifySpec::Kind::reference, verify.tolerance, rivals.front().code, rivals.front().steps};
  if (const auto baseline = config.find("baseline")) add_baseline_to_rival(*baseline, rivals);

  Study study = rivals.front();
  study.name = name;
  study.file_name = config.where();
  study.config_json = config.dump();
  study.warnings.clear();
  for (Study& rival : rivals) {
    rival.verify.tolerance = study.verify.tolerance;
    std::ranges::copy(rival.warnings, std::back_inserter(study.warnings));
  }
  study.rivals = std::move(rivals);
  if (study.backends().empty()) throw config.at("rivals").error("they have no back end in common");
  return study;
}

}  // namespace warpsweep
