#include "commands/tune/out_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/files.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// One that exists keeps its mode, since the name may be a link to a folder that others use.
fs::path made_private(fs::path path) {
  std::error_code failure;
  if (create_directories(path, failure)) permissions(path, fs::perms::owner_all, failure);
  if (!failure && !is_empty(path, failure) && !failure)
    throw InputError(fmt::format("{} is not empty; name another folder", path.string()));
  if (failure) throw OutputError(fmt::format("cannot make the folder {}: {}", path.string(), failure.message()));
  return path;
}

// A link that leads nowhere takes its name too.
bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return exists(symlink_status(path, ignored));
}

}  // namespace

std::string numbered_name(const std::string& name, int number) {
  return number == 1 ? name : fmt::format("{}-{}", name, number);
}

OutFolder::OutFolder(const fs::path& path) : path_(made_private(path)), work_(path, ".warpsweep-") {}

const fs::path& OutFolder::home() {
  if (!home_.empty()) return home_;
  constexpr std::array fixed_names{"results.json",   "results.json.gz", "results.csv",
                                   "results.csv.gz", "journal.jsonl",   "journal.jsonl.gz",
                                   "evidence.jsonl", "tuning.json",     "tuning.patch"};
  home_ = path_;
  if (std::ranges::any_of(fixed_names, [&](const char* name) { return is_taken(path_ / name); })) {
    claimed_.erase(spare_home);
    home_ = made_private(path_ / claim(spare_home));
  }
  return home_;
}

void OutFolder::write(const std::string& file, std::string_view text) {
  const fs::path path = home() / file;
  if (is_taken(path)) throw OutputError(fmt::format("the program wrote {}; name another folder", path.string()));
  write_atomically(path, text);
  permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

std::string OutFolder::claim(const std::string& name) {
  for (int number = 1;; ++number) {
    std::string free = numbered_name(name, number);
    if (!is_taken(home() / free) && !is_taken(home() / (free + ".json")) && claimed_.insert(free).second) return free;
  }
}

}  // namespace warpsweep
