#include "study/input_files.h"

#include "base/files.h"

namespace warpsweep {

void InputFiles::add(const CodeSpec& code, const std::string& backend) {
  const auto found = code.sources.find(backend);
  if (found == code.sources.end()) return;
  fingerprints.insert(found->second.file_digests.begin(), found->second.file_digests.end());
  may_be_more |= found->second.has_computed_includes;
}

void InputFiles::add(const ResolvedVariant& variant) {
  may_be_more |= variant.program && !variant.program->key_covers_all_includes;
  if (variant.program && variant.run) {
    const Command& build = variant.program->build;
    for (const std::string& word : (build.words.empty() ? variant.run->command : build).words) {
      const std::filesystem::path path = (std::filesystem::path(build.folder) / word).lexically_normal();
      std::error_code ignored;
      if (is_regular_file(path, ignored)) fingerprints[path] = change_stamp(path);
    }
  }
  for (const Buffer& buffer : variant.plan.buffers) {
    if (buffer.fill.kind == Fill::Kind::file) fingerprints[buffer.fill.path] = buffer.fill.file_stamp;
  }
}

}  // namespace warpsweep
