#include "base/scratch_folder.h"

#include <fmt/format.h>

#include <cstdlib>

#include "base/error.h"
#include "base/files.h"

namespace warpsweep {

ScratchFolder::ScratchFolder(const std::string& prefix) {
  std::error_code failure;
  std::string name = std::filesystem::temp_directory_path(failure) / (prefix + "XXXXXX");
  if (failure || !mkdtemp(name.data())) {
    throw OutputError(fmt::format("cannot make a temporary folder: {}; set TMPDIR to one that can be written",
                                  failure ? failure.message() : system_error_text()));
  }
  path_ = std::filesystem::absolute(name);
}

ScratchFolder::ScratchFolder(const std::filesystem::path& parent, const std::string& prefix) {
  std::string name = parent / (prefix + "XXXXXX");
  if (!mkdtemp(name.data()))
    throw OutputError(fmt::format("cannot write to {}: {}", parent.string(), system_error_text()));
  path_ = std::filesystem::absolute(name);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name, std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  if (!write_if_possible(file, bytes))
    throw OutputError(fmt::format("cannot write {}: {}", file.string(), system_error_text()));
  return file;
}

std::string ScratchFolder::read(const std::filesystem::path& name) const { return read_file(path_ / name, UINT64_MAX); }

void remove_scratch_folders(const std::string& prefix) {
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::temp_directory_path(ignored), ignored)) {
    if (entry.path().filename().string().starts_with(prefix)) remove_all(entry.path(), ignored);
  }
}

}  // namespace warpsweep
