#include "commands/tune/named_files.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <set>

#include "base/files.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

bool is_behind(const fs::path& path, std::initializer_list<int> descriptors) {
  struct stat file{};
  struct stat stream{};
  return stat(path.c_str(), &file) == 0 && std::ranges::any_of(descriptors, [&](int number) {
           return fstat(number, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino;
         });
}

// A file's offset, or what waits in a pipe.
std::int64_t place_of(int descriptor) {
  int waiting = 0;
  const off_t offset = lseek(descriptor, 0, SEEK_CUR);
  return offset < 0 && isatty(descriptor) == 0 && ioctl(descriptor, FIONREAD, &waiting) == 0 ? waiting : offset;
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

NamedFiles::NamedFiles(const Command& command) {
  constexpr std::size_t most_in_a_folder = 20'000;
  add("/dev/stdin");
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator("/proc/self/fd", ignored)) {
    const int number = std::stoi(path.filename());
    if (number > STDERR_FILENO && fcntl(number, F_GETFD) == 0 && !is_behind(path, {STDOUT_FILENO, STDERR_FILENO}))
      descriptors_[number] = place_of(number);
  }
  for (const std::string& word : command.words) {
    for (const std::string& given : names_in(word)) {
      const fs::path name = fs::path(command.folder) / given;
      if (!command.folder.empty() && (weakly_canonical(name, ignored) / "").string().starts_with(command.folder + "/"))
        continue;
      add(name);
      if (!pipe_ && fs::is_fifo(name, ignored) && !is_behind(name, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}))
        pipe_ = name;
      fs::recursive_directory_iterator inside(name, fs::directory_options::skip_permission_denied, ignored);
      for (std::size_t count = 0; inside != end(inside) && count < most_in_a_folder; inside.increment(ignored), ++count)
        add(inside->path());
    }
  }
}

void NamedFiles::add(const fs::path& path) {
  std::error_code ignored;
  // Our own output may lie in a folder that the command names.
  if (is_regular_file(path, ignored) && !is_behind(path, {STDOUT_FILENO, STDERR_FILENO}))
    stamps_[path] = change_stamp(path);
}

std::optional<std::string> NamedFiles::doubt() const {
  if (pipe_) return pipe_->string() + " is a pipe, which can be used only once";
  for (const auto& [path, stamp] : stamps_) {
    if (change_stamp(path) != stamp) return "it changed or removed " + path.string();
  }
  for (const auto& [number, place] : descriptors_) {
    if (place_of(number) != place) return "it used the open file " + std::to_string(number);
  }
  return std::nullopt;
}

}  // namespace warpsweep
