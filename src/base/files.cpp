#include "base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/units.h"

namespace warpsweep {
namespace {

bool replace_file(const std::filesystem::path& path, std::string_view bytes, bool waits_for_disk) {
  const std::string temporary = fmt::format("{}.{}.part", path.string(), gettid());
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.number() >= 0 && file.write_all(bytes) && (!waits_for_disk || fsync(file.number()) == 0) &&
      rename(temporary.c_str(), path.c_str()) == 0) {
    return true;
  }
  const int cause = errno;
  unlink(temporary.c_str());
  errno = cause;
  return false;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

std::string system_error_text() { return std::generic_category().message(errno); }

std::string read_file(const std::filesystem::path& path, std::uint64_t limit_bytes) {
  const auto unreadable = [&] { return InputError(fmt::format("{}: {}", path.string(), system_error_text())); };
  // Nothing blocks for long, so that Ctrl-C also ends the wait for a pipe.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file.number() < 0) throw unreadable();
  std::string bytes;
  std::array<char, 65536> chunk{};
  while (true) {
    throw_if_interrupted();
    pollfd watched{file.number(), POLLIN, 0};
    if (poll(&watched, 1, 100) <= 0) continue;
    const ssize_t count = read(file.number(), chunk.data(), chunk.size());
    if (count == 0) return bytes;
    if (count < 0) throw unreadable();
    bytes.append(chunk.data(), count);
    if (bytes.size() > limit_bytes) {
      throw InputError(fmt::format("{}: the file is larger than the limit of {}", path.string(),
                                   format_bytes(static_cast<double>(limit_bytes))));
    }
  }
}

void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  if (!replace_file(path, bytes, true))
    throw OutputError(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
}

void write_new_file(const std::filesystem::path& path, const std::string& text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.number() < 0 && errno == EEXIST)
    throw InputError(fmt::format("{} exists already; remove it, or name another file with --out", path.string()));
  if (file.number() >= 0 && file.write_all(text)) return;
  const std::string cause = system_error_text();
  if (file.number() >= 0) unlink(path.c_str());
  throw OutputError(fmt::format("cannot write {}: {}", path.string(), cause));
}

bool write_if_possible(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;
  create_directories(path.parent_path(), ignored);
  return replace_file(path, bytes, false);
}

std::string change_stamp(const std::filesystem::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return "";
  return fmt::format("{:020}.{:09} {} {}", facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec, facts.st_ino, facts.st_size);
}

std::filesystem::path cache_folder() {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  if (cache && *cache != '\0') return std::filesystem::path(cache) / "warpsweep";
  const char* const home = std::getenv("HOME");
  return std::filesystem::path(home ? home : ".") / ".cache/warpsweep";
}

}  // namespace warpsweep
