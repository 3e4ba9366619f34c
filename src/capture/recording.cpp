#include "capture/recording.h"

#include <regex.h>

#include <fstream>
#include <nlohmann/json.hpp>

namespace warpsweep::capture {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedArgument, kind, name, type, bytes, value, first_use)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedLaunch, backend, device, kernel, global_size, work_group, refusal, options,
                                   working_folder, arguments)
// NOLINTEND(misc-use-internal-linkage)

bool matches(const std::string& pattern, const std::string& name) {
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw std::invalid_argument("'" + pattern + "' is not a regular expression");
  const bool is_found = regexec(&compiled, name.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return is_found;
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

}  // namespace warpsweep::capture
