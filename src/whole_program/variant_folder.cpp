#include "whole_program/variant_folder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

#include "base/digest.h"
#include "base/error.h"

namespace warpsweep {
namespace {

// With the files' times, or a `make` in the run would build again.
void copy_build(const std::filesystem::path& from, const std::filesystem::path& to) {
  create_directory(to);
  for (const std::filesystem::directory_entry& entry : std::filesystem::recursive_directory_iterator(from)) {
    const std::filesystem::path target = to / entry.path().lexically_relative(from);
    if (entry.is_symlink()) {
      copy_symlink(entry.path(), target);
    } else if (entry.is_directory()) {
      create_directory(target);
    } else if (entry.is_regular_file()) {
      copy_file(entry.path(), target);
      last_write_time(target, entry.last_write_time());
    }
  }
}

}  // namespace

std::filesystem::path enter_variant_folder(const std::filesystem::path& built, const ProgramRun& run) {
  const std::filesystem::path untouched = built.string() + "-built";
  std::filesystem::path own =
      built.string() + "-" + digest(fmt::format("{} {}", run.command.words, run.command.environment));
  reported_as<OutputError>([&] {
    if (!exists(untouched)) {
      create_directory(built);  // A build may have removed it.
      std::filesystem::rename(built, untouched);
    }
    if (!exists(own)) copy_build(untouched, own);
    std::filesystem::remove(built);
    create_directory_symlink(own, built);
  });
  return own;
}

}  // namespace warpsweep
