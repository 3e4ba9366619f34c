#include "commands/tune/captured_config.h"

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

void write_config(const fs::path& path, const Json& config) {
  write_atomically(path, dump(config, 2) + "\n");
  permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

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

void CapturedConfig::write_one_launch(const capture::Geometry& geometry, const fs::path& path) const {
  write_config(path, config_with(grid_keys_for(geometry)));
}

Json CapturedConfig::config_with(const Json& grid_keys) const {
  const std::string of_what = launch_.full_name == launch_.kernel ? "" : ": " + launch_.full_name;
  Json config{{"version", 1},
              {"description", "Captured on " + trimmed(launch_.device) + of_what},
              {"kernel", {{"file", relative(code_.file)}, {"name", launch_.kernel}}}};
  if (!code_.options.empty()) config["kernel"]["options"].push_back(boost::replace_all_copy(code_.options, "{", "{{"));
  if (!code_.include_dirs.empty()) config["kernel"]["include_dirs"] = code_.include_dirs;
  if (code_.has_ptx) config["kernel"]["ptx"] = relative("kernel.ptx");
  config.update(grid_keys);
  if (launch_.grid_offset != capture::Sizes{}) config["global_offset"] = launch_.grid_offset;
  if (launch_.geometry.shared_bytes > 0)
    config["shared_bytes"] = growing_with_the_group(launch_.geometry.shared_bytes, launch_.geometry);
  if (launch_.is_cooperative) config["cooperative"] = true;
  if (!launch_.cluster.empty()) config["cluster"] = launch_.cluster;
  config.update(arguments_.keys());
  return config;
}

}  // namespace warpsweep
