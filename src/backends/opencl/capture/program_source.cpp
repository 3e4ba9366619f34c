#include "backends/opencl/capture/program_source.h"

#include <climits>
#include <fstream>
#include <iomanip>
#include <sstream>
#include "capture/fingerprint.h"

namespace warpsweep::opencl {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> include_folders_of(const capture::SourceUnit& unit) {
  std::vector<fs::path> folders{unit.working_folder};
  std::istringstream words(unit.options);
  while ((words >> std::ws).good()) {
    const bool names_folder = words.peek() == '-' && words.ignore().peek() == 'I' && words.ignore();
    std::string word;
    words >> std::quoted(word);
    if (names_folder) folders.push_back(fs::path(unit.working_folder) / word);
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
  const capture::SourceUnit& unit = source.units.front();
  const std::vector<fs::path> common = include_folders_of(unit);
  std::vector<std::pair<fs::path, std::string_view>> waiting{{unit.working_folder, unit.text}};
  for (const auto& [path, text] : source.headers) waiting.emplace_back(unit.working_folder, text);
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

ProgramSource source_as_of_now(std::string text, std::string options,
                               const std::map<std::string, std::string>& embedded) {
  ProgramSource source;
  if (!embedded.empty()) {
    // They come before all files, as those of a folder would that is named first.
    capture::Fingerprint all;
    for (const auto& [name, header] : embedded) all.sum += capture::fingerprint_of((name + '\n').append(header)).sum;
    const fs::path folder = "/embedded-" + all.text();
    for (const auto& [name, header] : embedded) source.headers[(folder / name).lexically_normal()] = header;
    options = "-I" + folder.string() + " " + options;
  }
  const std::string own = capture::fingerprint_of(options + '\n' + text).text();
  std::error_code ignored;
  source.units = {{std::move(text), std::move(options), fs::current_path(ignored)}};
  add_headers(source);
  source.fingerprint += own;
  return source;
}

ProgramSource source_of_linked(const std::vector<std::shared_ptr<const ProgramSource>>& parts,
                               const std::string& options) {
  ProgramSource linked{.fingerprint = capture::fingerprint_of(options).text()};
  bool is_known = true;
  for (const auto& part : parts) {
    linked.units.insert(linked.units.end(), part->units.begin(), part->units.end());
    is_known &= !part->units.empty();
    // A header that was rewritten between two compiles has no one text.
    for (const auto& [path, text] : part->headers) is_known &= linked.headers.emplace(path, text).first->second == text;
    linked.fingerprint += part->fingerprint;
  }
  if (!is_known) linked.units.clear();
  // One unit is replayed by a plain build, which takes the linker's options on arithmetic too.
  std::istringstream words(options);
  for (std::string word; linked.units.size() == 1 && words >> word;) {
    if (word.starts_with("-cl-")) linked.units.front().options += " " + word;
  }
  return linked;
}

}  // namespace warpsweep::opencl
