#include "capture/recording.h"

#include <algorithm>

#include "capture/json_forms.h"
#include "textures/json_forms.h"

namespace warpsweep::capture {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
WARPSWEEP_JSON_FORM(Blob, file, is_zero)
WARPSWEEP_JSON_FORM(RecordedArgument, kind, name, type, bytes, value, first_use, part_offset, address, is_on_host,
                    variable, is_passed, offset, layout, sampler, before, after)
WARPSWEEP_JSON_FORM(RecordedLaunch, backend, device, name, full_name, symbol, kernel, geometry, drivers_work_group,
                    registers, occupancy, is_cooperative, cluster, refusal, code_ending, architecture, units,
                    binary_options, grid_offset, texture_objects, gap, arguments, site)
// NOLINTEND(misc-use-internal-linkage)

std::filesystem::path run_folder() {
  static const auto& folder = *new std::filesystem::path([] {
    const char* const named = std::getenv(folder_variable);
    return named ? named : "/dev/null";  // Nothing can be made in it.
  }());
  return folder;
}

double ClassTally::total_us() const {
  if (timed_launches == 0) return 0;
  return static_cast<double>(time_ns) / 1000 * static_cast<double>(launches) / static_cast<double>(timed_launches);
}

double ClassTally::typical_us() const { return time_ns == 0 ? 0 : squares_ns2 / static_cast<double>(time_ns) / 1000; }

Geometry RecordedLaunch::as_run() const {
  Geometry run = geometry;
  if (!run.work_group) run.work_group = drivers_work_group;
  return run;
}

std::uint64_t RecordedLaunch::data_bytes() const {
  std::uint64_t bytes = 0;
  for (const RecordedArgument& argument : arguments) bytes += argument.has_data() ? argument.bytes : 0;
  return bytes;
}

bool RecordedLaunch::changes_data() const {
  return std::ranges::any_of(arguments, [](const RecordedArgument& argument) { return argument.after.has_value(); });
}

Pattern::Pattern(const std::string& text) {
  const auto compiled = std::make_shared<regex_t>();
  if (regcomp(compiled.get(), text.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw std::invalid_argument("'" + text + "' is not a regular expression");
  compiled_.reset(compiled.get(), [compiled](regex_t* pattern) { regfree(pattern); });
}

bool Pattern::is_found_in(const std::string& text) const {
  return regexec(compiled_.get(), text.c_str(), 0, nullptr, 0) == 0;
}

bool write_launch(const std::filesystem::path& path, const RecordedLaunch& launch) {
  return write_record(path, launch);
}

std::optional<RecordedLaunch> read_launch(const std::filesystem::path& path) {
  return read_record<RecordedLaunch>(path);
}

std::unique_ptr<Tally> read_tally(const std::filesystem::path& path) {
  auto tally = std::make_unique<Tally>();
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(tally.get()), sizeof(Tally));
  return tally;
}

RunTally read_run_tally(const std::filesystem::path& folder) {
  RunTally tally;
  std::ifstream(folder / run_tally_file, std::ios::binary).read(reinterpret_cast<char*>(&tally), sizeof tally);
  return tally;
}

std::set<std::string> read_problems(const std::filesystem::path& folder) {
  std::set<std::string> problems;
  std::ifstream file(folder / problems_file);
  for (std::string line; std::getline(file, line);) problems.insert(line);
  return problems;
}

}  // namespace warpsweep::capture
