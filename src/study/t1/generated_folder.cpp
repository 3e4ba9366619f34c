#include "study/t1/generated_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/files.h"

namespace warpsweep {
namespace {

void empty_if_too_large(const std::filesystem::path& folder) {
  constexpr std::uintmax_t kept_limit_bytes = std::uintmax_t{4} << 30U;
  std::error_code failure;
  std::uintmax_t total_bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    const std::uintmax_t bytes = entry.file_size(failure);
    total_bytes += failure ? 0 : bytes;
  }
  if (total_bytes > kept_limit_bytes) remove_all(folder, failure);
}

// Every process that uses the folder shares this lock, so one that can have it alone takes nobody's data away.
Descriptor claim_generated(const std::filesystem::path& folder) {
  std::error_code ignored;
  create_directories(folder.parent_path(), ignored);
  Descriptor lock(open((folder.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (flock(lock.number(), LOCK_EX | LOCK_NB) == 0) empty_if_too_large(folder);
  flock(lock.number(), LOCK_SH);
  return lock;
}

}  // namespace

std::filesystem::path generated_folder() {
  std::filesystem::path folder = absolute(cache_folder() / "generated");
  static const Descriptor claim = claim_generated(folder);
  return folder;
}

}  // namespace warpsweep
