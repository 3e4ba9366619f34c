#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpsweep {

// A new folder that only this user can enter. It goes, with all in it, when this is destroyed.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::string& prefix = "warpsweep-");  // Under TMPDIR. Throws OutputError.
  ScratchFolder(const std::filesystem::path& parent, const std::string& prefix);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;  // Throws OutputError.
  std::string read(const std::filesystem::path& name) const;

 private:
  std::filesystem::path path_;
};

// For those of a process that was killed.
void remove_scratch_folders(const std::string& prefix);

}  // namespace warpsweep
