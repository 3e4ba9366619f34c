#include "commands/tune/captured_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "commands/inspect/subject.h"
#include "commands/tune/captured_data.h"
#include "commands/tune/grid_rule.h"
#include "process/compile_pool.h"
#include "results/json_fields.h"
#include "study/catalogue.h"
#include "study/config/code_reader.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using capture::RecordedArgument;
using capture::RecordedLaunch;
using Kind = RecordedArgument::Kind;

// It may be sized by the group or not, so it grows with a larger one and never shrinks.
Json growing_with_the_group(std::int64_t size, const RecordedLaunch& launch) {
  if (launch.work_group.empty()) return size;
  return fmt::format("{} * ceil_div(WG_X * WG_Y * WG_Z, {})", size, launch.group_threads());
}

class ConfigWriter {
 public:
  ConfigWriter(const RecordedLaunch& launch, fs::path folder)
      : launch_(launch), folder_(std::move(folder)), code_file_("kernel" + launch.code_ending) {
    for (const RecordedArgument& argument : launch.arguments) types_.push_back(find_element_type(argument.type));
    name_data_files();
    rename(folder_ / capture::code_file, folder_ / code_file_);
    kernel_ = {{"file", relative(code_file_)}, {"name", launch_.kernel}};
    if (has_source()) take_in_headers();
    if (exists(folder_ / capture::ptx_file)) {
      rename(folder_ / capture::ptx_file, folder_ / "kernel.ptx");
      kernel_["ptx"] = relative("kernel.ptx");
    }
  }

  fs::path write() const {
    const std::string of_what = launch_.full_name == launch_.kernel ? "" : ": " + launch_.full_name;
    Json config{
        {"version", 1}, {"description", "Captured on " + trimmed(launch_.device) + of_what}, {"kernel", kernel_}};
    set_grid(config, launch_, GridRule::same_threads);
    if (launch_.shared_bytes > 0) config["shared_bytes"] = growing_with_the_group(launch_.shared_bytes, launch_);
    if (launch_.is_cooperative) config["cooperative"] = true;
    if (!launch_.cluster.empty()) config["cluster"] = launch_.cluster;
    Json passed = Json::array();
    Json names = Json::array();
    for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
      const RecordedArgument& argument = launch_.arguments[i];
      if (argument.is_passed)
        passed.push_back(launch_.arguments[argument.kind == Kind::repeated ? argument.first_use : i].name);
      if (argument.kind == Kind::repeated) continue;
      config["arguments"].push_back(argument_json(i));
      if (argument.variable.empty()) names.push_back(argument.name);
    }
    if (passed != names) config["steps"] = Json::array({{{"arguments", passed}}});
    for (const std::string& name : changed_) config["verify"]["expected"][name] = relative(name + ".after");
    const fs::path path = folder_.string() + ".json";
    write_config(path, config);
    return path;
  }

  bool has_typedefs() const {
    return has_source() && !std::ranges::all_of(types_, &std::optional<ElementType>::has_value);
  }

  void take_types(const CompiledKernel& kernel) {
    for (std::size_t i = 0; i < std::min(types_.size(), kernel.parameters.size()); ++i) {
      const Parameter& parameter = kernel.parameters[i];
      if (types_[i] || !parameter.is_float || !parameter.bytes) continue;
      const bool is_value = launch_.arguments[i].kind == Kind::value;  // Its size is that of all its lanes.
      if (!is_value || *parameter.bytes == std::ssize(launch_.arguments[i].value))
        types_[i] = find_element_type(fmt::format("{}{}", *parameter.is_float ? 'f' : 'i', 8 * *parameter.bytes));
    }
  }

 private:
  std::string relative(const std::string& file) const { return folder_.filename() / file; }
  const Language& language() const { return backend_named(launch_.backend).language; }
  bool has_source() const { return std::ranges::count(language().source_endings, launch_.code_ending) > 0; }

  void name_data_files() {
    for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
      const RecordedArgument& argument = launch_.arguments[i];
      if (!argument.has_data()) continue;
      const fs::path before = folder_ / (argument.name + ".before");
      const fs::path after = folder_ / capture::data_file(i, true);
      rename(folder_ / capture::data_file(i, false), before);
      if (exists(after) && !have_equal_bytes(before, after)) {
        rename(after, folder_ / (argument.name + ".after"));
        changed_.insert(argument.name);
      }
      remove(after);
    }
    if (changed_.empty())
      throw InputError("this launch changed no buffer, so nothing can be verified; try another --launch");
  }

  // They are pasted in, so that the capture can be moved.
  void take_in_headers() {
    std::vector<fs::path> include_dirs{launch_.working_folder};
    std::string options;
    for (const std::string& option : separate_options(launch_.options)) {
      if (const auto folder = folder_named_by(trimmed(option))) {
        include_dirs.insert(include_dirs.end() - 1, fs::path(launch_.working_folder) / *folder);
      } else {
        options += option;
      }
    }
    const KernelSource source = load_kernel_source({folder_}, code_file_, include_dirs, language());
    if (source.file_digests.size() > 1) write_atomically(folder_ / code_file_, source.text);
    if (!trimmed(options).empty()) kernel_["options"].push_back(trimmed(options));
    if (source.has_computed_includes) kernel_["include_dirs"] = include_dirs;
  }

  ElementType buffer_type(std::size_t index) const {
    const RecordedArgument& argument = launch_.arguments[index];
    const std::string stem = folder_ / argument.name;
    const std::optional<ElementType>& known = types_[index];
    const Scalar scalar = known ? known->scalar : likely_type(stem + ".before", stem + ".after");
    return {(argument.bytes | argument.address) % bytes_of(scalar) == 0 ? scalar : Scalar::u8};
  }

  Json argument_json(std::size_t index) const {
    const RecordedArgument& argument = launch_.arguments[index];
    Json json{{"name", argument.name}};
    if (argument.kind == Kind::value) {
      json.update(value_keys(argument.value, types_[index]));
      return json;
    }
    const ElementType type = buffer_type(index);
    const std::int64_t count = static_cast<std::int64_t>(argument.bytes) / type.bytes();
    json["type"] = type.name();
    json["count"] = count;
    if (argument.kind == Kind::shared) {
      json["count"] = growing_with_the_group(count, launch_);
      json["space"] = "shared";
      return json;
    }
    if (!argument.variable.empty()) {
      json["variable"] = argument.variable;
    } else if (argument.address != 0) {
      json["address"] = fmt::format("{:#x}", argument.address);
    }
    if (argument.kind == Kind::constant_buffer) json["space"] = "constant";
    if (changed_.contains(argument.name)) json["role"] = "inout";
    json["fill"]["file"] = relative(argument.name + ".before");
    return json;
  }

  const RecordedLaunch& launch_;
  fs::path folder_;
  std::string code_file_;
  Json kernel_;
  std::vector<std::optional<ElementType>> types_;  // Of each argument, where known.
  std::set<std::string> changed_;
};

void add_registers(RecordedLaunch& launch, const CompiledKernel& kernel, std::int64_t shared_bytes,
                   const DeviceInfo& device) {
  launch.registers = kernel.registers.value_or(0);
  if (launch.work_group.empty()) return;
  Row row;
  add_resources(row, kernel, {.work_group = {{launch.group_threads(), 1, 1}}, .shared_bytes = shared_bytes}, device);
  launch.occupancy = row.occupancy.value_or(0);
}

}  // namespace

void write_config(const fs::path& path, const Json& config) {
  write_atomically(path, dump(config, 2) + "\n");
  permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

DeviceInfo device_like(const RecordedLaunch& launch, DeviceFinder& finder) {
  for (const DeviceInfo& device : finder.devices_of(launch.backend)) {
    if (device.name == trimmed(launch.device)) return device;
  }
  return finder.choose("", {launch.backend}).front();
}

fs::path write_captured_config(RecordedLaunch& launch, const fs::path& folder, DeviceFinder& finder) {
  if (const auto complete = backend_named(launch.backend).complete_capture) complete(launch, folder);
  ConfigWriter writer(launch, folder);
  fs::path path = writer.write();
  load_studies({path});  // So that what cannot be read is reported now.
  if (launch.registers > 0) return path;
  // Only the compiler knows the registers, and what a typedef stands for.
  try {
    const DeviceInfo device = device_like(launch, finder);
    if (!device.is_gpu && !writer.has_typedefs()) return path;
    const Subject subject = first_subject_of({path}, device);
    const CompiledKernel kernel = CompilePool(device, {.jobs = 1}).get(subject.program)->kernel(subject.kernel);
    writer.take_types(kernel);
    writer.write();
    add_registers(launch, kernel, subject.dynamic_shared_bytes, device);
  } catch (const std::runtime_error&) {
    return path;  // The data is still worth keeping, and a replay shows the failure.
  }
  return path;
}

}  // namespace warpsweep
