#pragma once

#include <set>

#include "base/scratch_folder.h"

namespace warpsweep {

// Where warpsweep's files go if the program has taken one of their fixed names in --out.
constexpr const char* spare_home = "warpsweep";

// "blur", then "blur-2" and so on.
std::string numbered_name(const std::string& name, int number);

// The folder that --out names. The program may write into it too, so nothing that is there is replaced or removed.
class OutFolder {
 public:
  explicit OutFolder(const std::filesystem::path& path);  // New or empty. Throws InputError or OutputError.

  const std::filesystem::path& work() const { return work_.path(); }  // Hidden, and removed with this object.

  // These are for the time after the program's first run.
  const std::filesystem::path& home();
  void write(const std::string& file, std::string_view text);  // In the home. Throws OutputError if the name is taken.
  // The name, with a number after it if need be, for a folder and a config in the home.
  std::string claim(const std::string& name);

 private:
  std::filesystem::path path_;
  ScratchFolder work_;
  std::filesystem::path home_;
  std::set<std::string> claimed_{"results", "tuning", spare_home};
};

}  // namespace warpsweep
