#include "commands/tune/captured_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "commands/inspect/subject.h"
#include "process/compile_pool.h"
#include "results/json_fields.h"
#include "study/catalogue.h"
#include "study/config/code_reader.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using capture::RecordedArgument;
using capture::RecordedLaunch;
using Kind = RecordedArgument::Kind;

bool have_equal_bytes(const fs::path& a, const fs::path& b) {
  std::array files{std::ifstream(a, std::ios::binary), std::ifstream(b, std::ios::binary)};
  std::array<std::string, 2> chunks;
  while (files[0] && chunks[0] == chunks[1]) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      chunks.at(i).resize(1 << 20);
      chunks.at(i).resize(files.at(i).read(chunks.at(i).data(), 1 << 20).gcount());
    }
  }
  return chunks[0] == chunks[1];
}

// None where JSON cannot hold one of the lanes exactly.
std::optional<Json> lanes_of(const std::vector<std::uint8_t>& bytes, Scalar scalar) {
  Json lanes = Json::array();
  for (std::size_t offset = 0; offset < bytes.size(); offset += bytes_of(scalar)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[offset], bytes_of(scalar));
    const long double number = decode(scalar, bits);
    if (is_float(scalar) ? !std::isfinite(number) : number > INT64_MAX) return std::nullopt;
    lanes.push_back(is_float(scalar) ? Json(static_cast<double>(number)) : Json(static_cast<std::int64_t>(number)));
  }
  return lanes.size() == 1 ? lanes.front() : lanes;
}

// As a number where it is one, and otherwise as a struct of its bits.
void add_value(Json& json, const RecordedArgument& argument, std::optional<Scalar> scalar) {
  if (const auto lanes = scalar ? lanes_of(argument.value, *scalar) : std::nullopt) {
    json["type"] = ElementType{*scalar, std::ssize(argument.value) / bytes_of(*scalar)}.name();
    json["value"] = *lanes;
    return;
  }
  const ElementType word{argument.value.size() % 4 == 0 ? Scalar::u32 : Scalar::u8};
  json["type"] = "struct";
  for (const Json& bits : lanes_of(argument.value, word.scalar).value_or(Json()))
    json["fields"].push_back(
        {{"name", fmt::format("word{}", json["fields"].size())}, {"type", word.name()}, {"value", bits}});
}

// OpenCL 1.2 wants a shape that divides the grid, and a kernel need not test its index.
void add_shapes(Json& config, const RecordedLaunch& launch) {
  config["global_size"] = launch.global_size;
  config["work_group"] = "auto";
  std::int64_t even_part = 1;
  for (std::size_t axis = 0; axis < launch.global_size.size(); ++axis) {
    const std::int64_t size = launch.global_size[axis];
    config["constraints"].push_back(fmt::format("{} % WG_{} == 0", size, "XYZ"[axis]));
    even_part *= std::min<std::int64_t>(size & -size, 1024);
  }
  // Then none of the usual shapes does.
  if (even_part < 64)
    config["work_group"] = fmt::format("[x for x in range(1, 1025) if {} % x == 0]", launch.global_size.front());
  if (!launch.work_group.empty()) config["baseline"]["work_group"] = launch.work_group;
}

class ConfigWriter {
 public:
  ConfigWriter(const RecordedLaunch& launch, fs::path folder) : launch_(launch), folder_(std::move(folder)) {
    for (const RecordedArgument& argument : launch.arguments) {
      const auto type = find_element_type(argument.type);
      scalars_.push_back(type ? std::optional(type->scalar) : std::nullopt);
    }
    name_data_files();
    take_in_source();
  }

  fs::path write() const {
    Json config{{"version", 1}, {"description", "Captured on " + trimmed(launch_.device)}, {"kernel", kernel_}};
    add_shapes(config, launch_);
    Json passed = Json::array();
    for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
      const RecordedArgument& argument = launch_.arguments[i];
      passed.push_back(launch_.arguments[argument.kind == Kind::repeated ? argument.first_use : i].name);
      if (argument.kind != Kind::repeated) config["arguments"].push_back(argument_json(i));
    }
    if (passed.size() > config["arguments"].size()) config["steps"] = Json::array({{{"arguments", passed}}});
    for (const std::string& name : changed_) config["verify"]["expected"][name] = relative(name + ".after");
    const fs::path path = folder_.string() + ".json";
    write_atomically(path, dump(config, 2) + "\n");
    return path;
  }

  bool knows_all_types() const { return std::ranges::all_of(scalars_, &std::optional<Scalar>::has_value); }

  void take_types(const CompiledKernel& kernel) {
    for (std::size_t i = 0; i < std::min(scalars_.size(), kernel.parameters.size()); ++i) {
      const Parameter& parameter = kernel.parameters[i];
      if (scalars_[i] || !parameter.is_float || !parameter.bytes) continue;
      const bool is_value = launch_.arguments[i].kind == Kind::value;  // Its size is that of all its lanes.
      const auto type = find_element_type(fmt::format("{}{}", *parameter.is_float ? 'f' : 'i', 8 * *parameter.bytes));
      if (type && (!is_value || *parameter.bytes == std::ssize(launch_.arguments[i].value))) scalars_[i] = type->scalar;
    }
  }

 private:
  std::string relative(const std::string& file) const { return folder_.filename() / file; }

  void name_data_files() {
    for (std::size_t i = 0; i < launch_.arguments.size(); ++i) {
      const RecordedArgument& argument = launch_.arguments[i];
      if (!argument.has_data()) continue;
      const fs::path before = folder_ / (argument.name + ".before");
      const fs::path after = folder_ / (argument.name + ".after");
      rename(folder_ / capture::data_file(i, false), before);
      rename(folder_ / capture::data_file(i, true), after);
      if (have_equal_bytes(before, after)) {
        remove(after);
      } else {
        changed_.insert(argument.name);
      }
    }
    if (changed_.empty())
      throw InputError("this launch changed no buffer, so nothing can be verified; try another --launch");
  }

  // With its headers pasted in, so that the capture can be moved.
  void take_in_source() {
    const Language& language = backend_named(launch_.backend).language;
    const std::string file = "kernel" + language.source_endings.front();
    rename(folder_ / capture::source_file, folder_ / file);
    std::vector<fs::path> include_dirs{launch_.working_folder};
    std::string options;
    for (const std::string& option : separate_options(launch_.options)) {
      if (const auto folder = folder_named_by(trimmed(option))) {
        include_dirs.insert(include_dirs.end() - 1, fs::path(launch_.working_folder) / *folder);
      } else {
        options += option;
      }
    }
    const KernelSource source = load_kernel_source({folder_}, file, include_dirs, language);
    if (source.file_digests.size() > 1) write_atomically(folder_ / file, source.text);
    kernel_ = {{"file", relative(file)}, {"name", launch_.kernel}};
    if (!trimmed(options).empty()) kernel_["options"].push_back(trimmed(options));
    if (source.has_computed_includes) kernel_["include_dirs"] = include_dirs;
  }

  Json argument_json(std::size_t index) const {
    const RecordedArgument& argument = launch_.arguments[index];
    const auto bytes = static_cast<std::int64_t>(argument.bytes);
    Json json{{"name", argument.name}};
    if (argument.kind == Kind::value) {
      add_value(json, argument, scalars_[index]);
      return json;
    }
    ElementType type{scalars_[index].value_or(Scalar::u8)};
    if (bytes % type.bytes() != 0) type = {Scalar::u8};
    json["type"] = type.name();
    json["count"] = bytes / type.bytes();
    if (argument.kind == Kind::shared) {
      // It may be sized by the group or not, so it grows with a larger one and never shrinks.
      std::int64_t threads = 1;
      for (const std::int64_t size : launch_.work_group) threads *= size;
      if (!launch_.work_group.empty())
        json["count"] = fmt::format("{} * ceil_div(WG_X * WG_Y * WG_Z, {})", bytes / type.bytes(), threads);
      json["space"] = "shared";
      return json;
    }
    if (argument.kind == Kind::constant_buffer) json["space"] = "constant";
    if (changed_.contains(argument.name)) json["role"] = "inout";
    json["fill"]["file"] = relative(argument.name + ".before");
    return json;
  }

  const RecordedLaunch& launch_;
  fs::path folder_;
  Json kernel_;
  std::vector<std::optional<Scalar>> scalars_;  // Of each argument, where known.
  std::set<std::string> changed_;
};

}  // namespace

DeviceInfo device_like(const RecordedLaunch& launch, DeviceFinder& finder) {
  for (const DeviceInfo& device : finder.list_all().devices) {
    if (device.backend == launch.backend && device.name == trimmed(launch.device)) return device;
  }
  return finder.choose("", {launch.backend}).front();
}

fs::path write_captured_config(const RecordedLaunch& launch, const fs::path& folder, DeviceFinder& finder) {
  ConfigWriter writer(launch, folder);
  fs::path path = writer.write();
  load_studies({path});  // So that what cannot be read is reported now.
  if (writer.knows_all_types()) return path;
  // Only the compiler knows what a typedef stands for.
  try {
    const DeviceInfo device = device_like(launch, finder);
    const Subject subject = first_subject_of({path}, device);
    writer.take_types(CompilePool(device, {.jobs = 1}).get(subject.program)->kernel(subject.kernel));
  } catch (const std::runtime_error&) {
    return path;  // The data is still worth keeping, and a replay shows the failure.
  }
  return writer.write();
}

}  // namespace warpsweep
