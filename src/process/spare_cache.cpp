#include "process/spare_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include <mutex>

#include "base/error.h"
#include "base/files.h"
#include "base/scratch_folder.h"

namespace warpsweep {
namespace {

std::mutex spare_mutex;
std::optional<ScratchFolder> spare_folder;

}  // namespace

// By trying, since the free space that a file system states leaves out quotas.
std::optional<std::string> why_unwritable(const std::filesystem::path& folder, std::int64_t room_bytes) {
  std::error_code failure;
  create_directories(folder, failure);
  if (failure) return failure.message();
  std::string name = folder / "room-XXXXXX";
  const Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (file.number() < 0) return system_error_text();
  unlink(name.c_str());
  const int cause = posix_fallocate(file.number(), 0, room_bytes);
  if (cause == 0 || cause == EINTR) return std::nullopt;
  return std::generic_category().message(cause);
}

std::optional<std::filesystem::path> spare_cache() {
  const std::scoped_lock lock(spare_mutex);
  return spare_folder ? std::optional(spare_folder->path()) : std::nullopt;
}

std::optional<std::filesystem::path> make_spare_cache() {
  const std::scoped_lock lock(spare_mutex);
  try {
    return spare_folder ? spare_folder->path() : spare_folder.emplace().path();
  } catch (const OutputError&) {
    return std::nullopt;
  }
}

}  // namespace warpsweep
