#include "capture/recording.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

namespace warpsweep::capture {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedArgument, kind, name, type, bytes, value, first_use, address, variable,
                                   is_passed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedLaunch, backend, device, name, full_name, symbol, kernel, global_size,
                                   work_group, shared_bytes, registers, occupancy, is_cooperative, cluster, refusal,
                                   code_ending, options, working_folder, may_use_textures, arguments)
// NOLINTEND(misc-use-internal-linkage)

double Tally::total_us() const {
  if (timed_launches == 0) return 0;
  return static_cast<double>(time_ns) / 1000 * static_cast<double>(launches) / static_cast<double>(timed_launches);
}

std::int64_t RecordedLaunch::group_threads() const {
  return std::reduce(work_group.begin(), work_group.end(), std::int64_t{1}, std::multiplies{});
}

std::vector<std::int64_t> RecordedLaunch::groups() const {
  std::vector<std::int64_t> counts = work_group;
  for (std::size_t axis = 0; axis < counts.size(); ++axis)
    counts[axis] = (global_size.at(axis) + counts[axis] - 1) / std::max<std::int64_t>(counts[axis], 1);
  return counts;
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

// As CBOR, which keeps a path's bytes whatever their encoding.
void write_launch(const std::filesystem::path& path, const RecordedLaunch& launch) {
  std::ofstream file(path, std::ios::binary);
  nlohmann::json::to_cbor(launch, file);
}

std::optional<RecordedLaunch> read_launch(const std::filesystem::path& path) {
  const auto json = nlohmann::json::from_cbor(std::ifstream(path, std::ios::binary), true, false);
  if (json.is_discarded()) return std::nullopt;
  return json.get<RecordedLaunch>();
}

Tally read_tally(const std::filesystem::path& path) {
  Tally tally;
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&tally), sizeof tally);
  return tally;
}

std::set<std::string> read_problems(const std::filesystem::path& folder) {
  std::set<std::string> problems;
  std::ifstream file(folder / problems_file);
  for (std::string line; std::getline(file, line);) problems.insert(line);
  return problems;
}

}  // namespace warpsweep::capture
