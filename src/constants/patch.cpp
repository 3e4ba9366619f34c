#include "constants/patch.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/tool.h"

namespace warpsweep::constants {

Changes changes_for(const Constant& constant, std::int64_t value, std::span<const SourceFile> files) {
  Changes changes;
  for (const Place& place : constant.places) {
    const SourceFile& file = files[place.file];
    const std::int64_t line = 1 + std::ranges::count(std::string_view(file.text).substr(0, place.offset), '\n');
    changes.push_back({constant.name, constant.value, value, file.path, line, place});
  }
  return changes;
}

EditedFiles edited_files(const Changes& changes, std::span<const SourceFile> files) {
  // From the end, so that the other places stay where they are.
  std::map<std::pair<std::size_t, std::size_t>, std::pair<std::size_t, std::int64_t>, std::greater<>> edits;
  for (const Change& change : changes)
    edits[{change.place.file, change.place.offset}] = {change.place.length, change.to};
  EditedFiles edited;
  for (const auto& [where, edit] : edits) {
    const SourceFile& file = files[where.first];
    edited.try_emplace(file.path, file.text)
        .first->second.replace(where.second, edit.first, std::to_string(edit.second));
  }
  return edited;
}

std::string patch_text(const Changes& changes, std::span<const SourceFile> files) {
  std::string text;
  for (const auto& [path, edited] : edited_files(changes, files)) {
    const MemoryFile before(std::ranges::find(files, path, &SourceFile::path)->text);
    const MemoryFile after(edited);
    // The tab ends a name that has spaces.
    const ToolResult diff = run_tool({"env", "LC_ALL=C", "diff", "-ua", "--label", fmt::format("a/{}\t", path.string()),
                                      "--label", fmt::format("b/{}\t", path.string()), before.path(), after.path()});
    if (!diff.output.starts_with("--- ")) throw OutputError("cannot make a patch: " + diff.output);
    text += diff.output;
  }
  return text;
}

}  // namespace warpsweep::constants
