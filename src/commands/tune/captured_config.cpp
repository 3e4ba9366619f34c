#include "commands/tune/captured_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "commands/tune/grid_keys.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

void write_privately(const fs::path& path, std::string_view text) {
  write_atomically(path, text);
  permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

void write_config(const fs::path& path, const Json& config) { write_privately(path, dump(config, 2) + "\n"); }

}  // namespace

CapturedConfig::CapturedConfig(const capture::Store& store, capture::RecordedLaunch launch, KernelCode code,
                               fs::path folder)
    : launch_(std::move(launch)),
      code_(std::move(code)),
      folder_(std::move(folder)),
      arguments_(store, launch_, code_.traits.value_or(KernelTraits{}), folder_) {}

void CapturedConfig::write(const Freedom& freedom, SweepSettings settings) const {
  Json config = config_with(grid_keys_for(launch_.as_run(), freedom, settings.varies_threads));
  if (has_other_start()) {
    Json& verify = config["verify"] = grid_keys_for(launch_.as_run());
    verify["work_group"] = Json(verify["work_group"][0]);
    verify["kernel"] = launch_.kernel;
    if (config.contains("steps")) verify["steps"] = config["steps"];
  } else {
    config["verify"]["expected"] = arguments_.expected_files();
  }
  if (settings.is_exact) config["verify"]["rtol"] = 0;
  if (settings.is_warm) config["cache"] = "warm";
  write_config(path(), config);
}

void CapturedConfig::write_one_launch(const Rival& launch, const fs::path& path) const {
  write_config(path, config_with(keys_of(launch)));
}

void CapturedConfig::write_rivals(const std::vector<Rival>& rivals, bool is_warm, const fs::path& path) const {
  Json config = config_with({{"baseline", {{"rival", rivals.front().name}}}});
  config.erase("kernel");
  for (const Rival& rival : rivals) config["rivals"][rival.name] = keys_of(rival);
  if (is_warm) config["cache"] = "warm";
  write_config(path, config);
}

fs::path CapturedConfig::place_in(const fs::path& other) const {
  create_directory_symlink(absolute(folder_), other / folder_.filename());
  return other / path().filename();
}

CapturedConfig::CodeFile CapturedConfig::keep(const std::string& name, std::string_view bytes) const {
  write_privately(folder_ / name, bytes);
  return {name};
}

CapturedConfig::CodeFile CapturedConfig::keep(const capture::Rebuild& rebuild) const {
  const std::string name =
      fmt::format("{}_{}_from_{}{}", rebuild.macro, rebuild.value, rebuild.own_value, launch_.code_ending);
  return {keep(name, rebuild.source).name, rebuild.options};
}

Json CapturedConfig::kernel_keys(const std::optional<CodeFile>& other) const {
  const auto [file, options, has_same_ptx] = other.value_or(CodeFile{code_.file, code_.options, true});
  Json keys{{"file", relative(file)}, {"name", launch_.kernel}};
  if (!options.empty()) keys["options"].push_back(boost::replace_all_copy(options, "{", "{{"));
  if (!code_.include_dirs.empty()) keys["include_dirs"] = code_.include_dirs;
  if (code_.has_ptx && has_same_ptx) keys["ptx"] = relative("kernel.ptx");
  return keys;
}

Json CapturedConfig::keys_of(const Rival& rival) const {
  Json keys = grid_keys_for(rival.geometry);
  keys["kernel"] = kernel_keys(rival.code);
  if (rival.geometry.shared_bytes + launch_.geometry.shared_bytes > 0)
    keys["shared_bytes"] = rival.geometry.shared_bytes;
  return keys;
}

Json CapturedConfig::config_with(const Json& grid_keys) const {
  const std::string of_what = launch_.full_name == launch_.kernel ? "" : ": " + launch_.full_name;
  Json config{
      {"version", 1}, {"description", "Captured on " + trimmed(launch_.device) + of_what}, {"kernel", kernel_keys()}};
  config.update(grid_keys);
  if (launch_.grid_offset != capture::Sizes{}) config["global_offset"] = launch_.grid_offset;
  if (launch_.geometry.shared_bytes > 0 && !config.contains("shared_bytes"))
    config["shared_bytes"] = growing_with_the_group(launch_.geometry.shared_bytes, launch_.geometry);
  if (launch_.is_cooperative) config["cooperative"] = true;
  if (!launch_.cluster.empty()) config["cluster"] = launch_.cluster;
  config.update(arguments_.keys());
  return config;
}

}  // namespace warpsweep
