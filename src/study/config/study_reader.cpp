#include "study/config/study_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "study/config/axis_reader.h"
#include "study/config/recipe_reader.h"
#include "study/lint/name_checks.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

std::string text_at(const JsonNode& node, const std::string& key, const std::string& otherwise) {
  const auto found = node.find(key);
  return found ? found->text() : otherwise;
}

Recipe read_rival(const JsonNode& own, const JsonNode& config, const std::string& name, const Folder& folder,
                  bool is_first) {
  own.allow_keys({"kernel", "work_group", "memory", "parameters", "let", "defines", "constraints", "skip",
                  "global_size", "groups", "shared_bytes", "cooperative", "cluster", "global_offset", "arguments",
                  "steps"});
  std::set<std::string> hidden{"rivals", "name", "baseline"};
  if (!is_first) hidden.insert("verify");
  if (own.find("global_size") || own.find("groups")) hidden.insert({"global_size", "groups"});
  Recipe rival = read_recipe(own.backed_by(config, hidden), name, folder);
  if (declared_names(rival).contains(rival_axis)) throw own.error("the name 'rival' is already taken");
  return rival;
}

void add_baseline_to_rival(const JsonNode& baseline, std::vector<Recipe>& rivals) {
  std::vector<std::string> names;
  names.reserve(rivals.size());
  for (const Recipe& rival : rivals) names.push_back(rival.name);
  const std::string name = baseline.find(rival_axis) ? baseline.at(rival_axis).text() : names.front();
  const auto rival = std::ranges::find(rivals, name, &Recipe::name);
  if (rival == rivals.end()) throw baseline.error(unknown_name("rival", name, names));
  rival->baseline = read_baseline(baseline, *rival, rival_axis);
  check_names(*rival);
}

std::vector<Recipe> read_rivals(const JsonNode& config, const Folder& folder) {
  if (config.find("program")) throw config.error("'rivals' are kernels, and do not go with 'program'");
  std::vector<Recipe> rivals;
  for (const auto& [key, own] : config.members_at("rivals"))
    rivals.push_back(read_rival(own, config, key, folder, rivals.empty()));
  if (rivals.size() < 2) throw config.at("rivals").error("name at least two");
  // A vote would go to the rival with the most variants.
  if (VerifySpec& verify = rivals.front().verify; verify.kind == VerifySpec::Kind::agreement)
    verify = {VerifySpec::Kind::reference, verify.tolerance, rivals.front().code, rivals.front().steps};
  if (const auto baseline = config.find("baseline")) add_baseline_to_rival(*baseline, rivals);
  for (Recipe& rival : rivals) rival.verify.tolerance = rivals.front().verify.tolerance;
  return rivals;
}

}  // namespace

void check_config_version(const JsonNode& config) {
  const auto version = config.find("version");
  if (version && version->value() != Value(std::int64_t{1}) && version->value() != Value("1")) {
    throw version->error(fmt::format("this warpsweep reads version 1, not {}", version->dump()));
  }
}

Study read_study(const JsonNode& config, const std::string& default_name, const Folder& folder) {
  check_config_version(config);
  config.allow_keys({"$schema",    "version",     "name",       "description",   "kernel",          "problem",
                     "work_group", "memory",      "parameters", "let",           "defines",         "constraints",
                     "skip",       "global_size", "groups",     "shared_bytes",  "arguments",       "steps",
                     "bytes",      "flops",       "metrics",    "verify",        "cache",           "baseline",
                     "rivals",     "cooperative", "cluster",    "global_offset", "texture_objects", "program",
                     "studies",    "device"});
  Study study{text_at(config, "name", default_name), text_at(config, "description", ""), config.where(), config.dump(),
              text_at(config, "device", "")};
  if (config.find("rivals")) {
    study.recipes = read_rivals(config, folder);
    if (study.backends().empty()) throw config.at("rivals").error("they have no back end in common");
  } else {
    study.recipes.push_back(read_recipe(config, study.name, folder));
  }
  return study;
}

}  // namespace warpsweep
