#include "backends/cuda/nvrtc/api.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/error.h"

namespace warpsweep::cuda {

namespace fs = std::filesystem;

namespace {

// Null where that version is not installed.
const NvrtcApi* load_nvrtc(int major) {
  static std::map<int, std::optional<NvrtcApi>> versions;
  const auto [entry, is_new] = versions.try_emplace(major);
  const std::string name = major == 11 ? "libnvrtc.so.11.2" : fmt::format("libnvrtc.so.{}", major);
  for (const std::string& place : {name, toolkit_library(name)}) {
    if (!is_new || entry->second || !dlopen(place.c_str(), RTLD_LAZY)) continue;
    const NvrtcApi& api = entry->second.emplace(NvrtcApi{SharedLibrary(place)});
    // NVRTC loads this by its bare name, and our own search path does not reach that far.
    dlopen((api.library.folder() / fmt::format("libnvrtc-builtins.so.{}.{}", major, api.facts().minor)).c_str(),
           RTLD_LAZY);
  }
  return entry->second ? &*entry->second : nullptr;
}

}  // namespace

CompilerFacts NvrtcApi::facts() const {
  CompilerFacts facts{"NVRTC"};
  nvrtcVersion(&facts.major, &facts.minor);
  int count = 0;
  nvrtcGetNumSupportedArchs(&count);
  facts.architectures.resize(count);
  nvrtcGetSupportedArchs(facts.architectures.data());
  return facts;
}

std::vector<fs::path> NvrtcApi::include_folders() const {
  const fs::path above = library.folder().parent_path();
  // NVIDIA's installer and conda; NVIDIA's wheels, with a folder for each part; a distribution's packages.
  std::vector<fs::path> candidates{above / "include", above.parent_path() / "cuda_runtime/include",
                                   above.parent_path() / "include"};
  for (const fs::path& root : toolkit_roots()) candidates.push_back(root / "include");
  candidates.emplace_back("/usr/include");
  std::error_code ignored;
  const auto found =
      std::ranges::find_if(candidates, [&](const fs::path& folder) { return exists(folder / "cuda_fp16.h", ignored); });
  if (found == candidates.end()) return {};
  return {*found, *found / "cccl", above.parent_path() / "cuda_cccl/include",
          above.parent_path() / "cuda_nvcc/include"};
}

const NvrtcApi& nvrtc_for(const DeviceInfo& target) {
  std::string refusal;
  for (const int major : {CUDA_VERSION / 1000, 13, 12, 11}) {
    try {
      const NvrtcApi* api = load_nvrtc(major);
      if (!api) continue;
      api->facts().require_fit(target);
      return *api;
    } catch (const NoDeviceError& error) {
      if (refusal.empty()) refusal = error.what();
    }
  }
  throw NoDeviceError(refusal.empty()
                          ? "libnvrtc.so cannot be loaded; install the CUDA Toolkit or the extra "
                            "warpsweep[cuda13] or warpsweep[cuda12], or add its lib folder to LD_LIBRARY_PATH"
                          : refusal);
}

void preload_nvrtc() { dlopen(fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000).c_str(), RTLD_LAZY); }

}  // namespace warpsweep::cuda
