#include "backends/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <thread>

#include "backends/compiling.h"
#include "backends/cuda/backend.h"
#include "backends/opencl/backend.h"
#include "backends/opengl/backend.h"
#include "backends/vulkan/backend.h"
#include "base/error.h"
#include "base/files.h"
#include "base/size_limits.h"
#include "base/text.h"

namespace warpsweep {

std::span<const Backend> all_backends() {
  static const std::array table{cuda::backend(), opencl::backend(), vulkan::backend(), opengl::backend()};
  return table;
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const Backend& backend : all_backends()) names.push_back(backend.name);
  return names;
}

std::vector<std::string> language_names() {
  std::vector<std::string> names;
  for (const Backend& backend : all_backends()) {
    if (std::ranges::count(names, backend.language.name) == 0) names.push_back(backend.language.name);
  }
  return names;
}

const Backend& backend_named(std::string_view name) {
  const auto found = std::ranges::find(all_backends(), lowercase(trimmed(name)), &Backend::name);
  if (found == all_backends().end()) throw InputError(unknown_name("back end", name, backend_names()));
  return *found;
}

const Backend* backend_for_file(const std::filesystem::path& file) {
  const std::string ending = lowercase(file.extension().string());
  for (const Backend& backend : all_backends()) {
    const Language& language = backend.language;
    if (std::ranges::count(language.source_endings, ending) + std::ranges::count(language.compiled_endings, ending) > 0)
      return &backend;
  }
  std::error_code ignored;
  const bool can_be_read = is_regular_file(file, ignored) && file_size(file, ignored) <= limits::source_bytes;
  // A name without an ending may be that of a built-in study.
  if (ending.empty() || ending == ".json") return nullptr;
  const std::string bytes = can_be_read ? read_file(file, limits::source_bytes) : "";
  const auto found = std::ranges::find_if(all_backends(), [&](const Backend& backend) {
    return backend.language.is_for_shaders() && backend.language.shader_files.is_shader(file, bytes);
  });
  return found == all_backends().end() ? nullptr : &*found;
}

std::string kernel_endings() {
  std::vector<std::string> parts;
  for (const std::string& name : language_names()) {
    std::vector<std::string> titles;
    std::string endings;
    for (const Backend& backend : all_backends()) {
      if (backend.language.name != name) continue;
      titles.push_back(backend.title);
      endings = listed(backend.language.source_endings, "or");
    }
    parts.push_back(fmt::format("{} for {}", endings, listed(titles)));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

DeviceList list_devices(const Backend& backend) {
  DeviceList list = backend.runtime.list_devices();
  for (DeviceInfo& device : list.devices) {
    device.toolchains = identify_toolchains(backend, device);
    for (const Backend& other : all_backends()) {
      if (&other != &backend && other.runtime.correct_twin) other.runtime.correct_twin(device);
    }
  }
  return list;
}

std::unique_ptr<Device> open_device(const DeviceInfo& device, const std::set<AddressRange>& fixed_ranges) {
  const Backend& own = backend_of(device);
  std::vector<std::jthread> meanwhile;
  for (const Backend& other : all_backends()) {
    if (own.language.is_for_shaders() && other.runtime.keep_awake)
      meanwhile.emplace_back(other.runtime.keep_awake, device);
  }
  return own.runtime.open(device, fixed_ranges);
}

}  // namespace warpsweep
