#include "constants/root_spellings.h"

#include <algorithm>
#include <fstream>

#include "base/text.h"

namespace warpsweep::constants {

RootSpellings::RootSpellings(const std::filesystem::path& root) : all_{canonical(root)} {
  if (const char* const shells_folder = std::getenv("PWD"))
    add((shells_folder / root / "").lexically_normal().parent_path());
}

void RootSpellings::add(const std::string& path) {
  std::error_code ignored;
  if (path.starts_with('/') && std::ranges::count(all_, path) == 0 &&
      std::filesystem::equivalent(all_.front(), path, ignored))
    all_.push_back(path);
}

void RootSpellings::add_cmakes(const std::filesystem::path& cache_file) {
  std::ifstream cache(cache_file);
  for (std::string line; std::getline(cache, line);) {
    if (line.starts_with("CMAKE_HOME_DIRECTORY:")) add(line.substr(line.find('=') + 1));
  }
}

std::string RootSpellings::moved(std::string text, const std::string& folder) const {
  const auto continues_name = [&](std::size_t at) {
    return at < text.size() && (is_identifier_char(text[at]) || text[at] == '-' || text[at] == '.');
  };
  for (std::size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
    const bool follows_variable = at > 0 && (text[at - 1] == ')' || text[at - 1] == '}');
    const bool follows_option = at >= 2 && text[at - 2] == '-';  // As in -I/home/me.
    const bool starts_path = !follows_variable && (!continues_name(at - 1) || follows_option);
    for (const std::string& spelling : all_) {
      if (!starts_path || text.compare(at, spelling.size(), spelling) != 0 || continues_name(at + spelling.size()))
        continue;
      text.replace(at, spelling.size(), folder);
      at += folder.size() - 1;
      break;
    }
  }
  return text;
}

}  // namespace warpsweep::constants
