#include "backends/opencl/capture/program_source.h"

#include <climits>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace warpsweep::opencl {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> include_folders_of(const ProgramSource& source) {
  std::vector<fs::path> folders{source.working_folder};
  std::istringstream words(source.options);
  while ((words >> std::ws).good()) {
    const bool names_folder = words.peek() == '-' && words.ignore().peek() == 'I' && words.ignore();
    std::string word;
    words >> std::quoted(word);
    if (names_folder) folders.push_back(source.working_folder / word);
  }
  return folders;
}

// Also those in comments and skipped blocks, and those that __has_include asks for.
std::vector<std::string> names_included_by(std::string_view text) {
  std::vector<std::string> names;
  constexpr std::string_view word = "include";
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::string_view line = text.substr(at, std::min(text.find('\n', at) - at, std::size_t{PATH_MAX}));
    const std::size_t open = line.find_first_of("\"<");
    const std::size_t close = line.find_first_of("\">", open + 1);
    if (open != std::string_view::npos && close != std::string_view::npos)
      names.emplace_back(line.substr(open + 1, close - open - 1));
  }
  return names;
}

void add_headers(ProgramSource& source) {
  constexpr std::size_t most_headers = 4096;  // Links may lead in a circle.
  constexpr std::uintmax_t most_bytes = 16 << 20;
  const std::vector<fs::path> common = include_folders_of(source);
  std::vector<std::pair<fs::path, std::string_view>> waiting{{source.working_folder, source.text}};
  while (!waiting.empty() && source.headers.size() < most_headers) {
    const auto [own_folder, text] = waiting.back();
    waiting.pop_back();
    std::vector<fs::path> folders = common;
    folders.push_back(own_folder);
    for (const std::string& name : names_included_by(text)) {
      for (const fs::path& folder : folders) {
        const fs::path path = folder / name;
        std::error_code ignored;  // The size is then the greatest, as for all that is no plain file.
        if (source.headers.contains(path.lexically_normal()) || file_size(path, ignored) > most_bytes) continue;
        std::ostringstream contents;
        contents << std::ifstream(path, std::ios::binary).rdbuf();
        const std::string& kept = source.headers[path.lexically_normal()] = contents.str();
        source.fingerprint += capture::fingerprint_of(kept).text();
        waiting.emplace_back(path.parent_path(), kept);
      }
    }
  }
}

}  // namespace

ProgramSource source_as_of_now(std::string text, std::string options) {
  std::error_code ignored;
  ProgramSource source{std::move(text), std::move(options), fs::current_path(ignored)};
  add_headers(source);
  source.fingerprint += capture::fingerprint_of(source.options + '\n' + source.text).text();
  return source;
}

}  // namespace warpsweep::opencl
