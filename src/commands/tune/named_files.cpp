#include "commands/tune/named_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <set>

#include "base/files.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// Our own output may lie in a folder that the command names.
bool is_own_output(const fs::path& path) {
  struct stat file{};
  struct stat stream{};
  return stat(path.c_str(), &file) == 0 &&
         std::ranges::any_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [&](int number) {
           return fstat(number, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino;
         });
}

std::set<std::string> names_in(const std::string& word) {
  std::set<std::string> names{word, word.substr(word.find('=') + 1)};
  for (const char* separators : {"\"'", " \t\n=,:;&|<>()\"'@"}) {
    std::vector<std::string> parts;
    boost::split(parts, word, boost::is_any_of(separators));
    for (const std::string& part : parts)
      names.insert({part, part.starts_with('-') && part.size() > 2 ? part.substr(2) : ""});
  }
  // Within a script, a slash alone is a division.
  if (word != "/") names.erase("/");
  return names;
}

}  // namespace

NamedFiles::NamedFiles(const std::vector<std::string>& command) {
  constexpr std::size_t most_in_a_folder = 20'000;
  add("/dev/stdin");
  std::error_code ignored;
  for (const std::string& word : command) {
    for (const std::string& name : names_in(word)) {
      add(name);
      fs::recursive_directory_iterator inside(name, fs::directory_options::skip_permission_denied, ignored);
      for (std::size_t count = 0; inside != end(inside) && count < most_in_a_folder; inside.increment(ignored), ++count)
        add(inside->path());
    }
  }
}

void NamedFiles::add(const fs::path& path) {
  std::error_code ignored;
  if (is_regular_file(path, ignored) && !is_own_output(path)) stamps_[path] = change_stamp(path);
}

std::optional<fs::path> NamedFiles::first_changed() const {
  for (const auto& [path, stamp] : stamps_) {
    if (change_stamp(path) != stamp) return path;
  }
  return std::nullopt;
}

}  // namespace warpsweep
