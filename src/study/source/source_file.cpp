#include "study/source/source_file.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <iomanip>

#include "base/embedded.h"
#include "base/files.h"
#include "base/size_limits.h"
#include "base/text.h"

namespace warpsweep {

std::string SourceFile::name() const {
  return is_embedded ? path.lexically_relative("kernels").string() : path.string();
}

std::string SourceFile::identity() const { return is_embedded ? name() : weakly_canonical(path).string(); }

bool SourceFile::exists() const {
  std::error_code ignored;
  return is_embedded ? embedded_text(path.string()).has_value() : is_regular_file(path, ignored);
}

bool SourceFile::is_program() const {
  std::string start;
  if (!is_embedded) std::ifstream(path) >> std::setw(4) >> start;
  return start == "\177ELF";
}

std::string SourceFile::read() const {
  if (is_embedded) return std::string(embedded_text(path.string()).value_or(""));
  const std::string text = read_file(path, limits::source_bytes);
  refuse_wide_text(text, name());
  return boost::replace_all_copy(text, "\r\n", "\n");
}

// Behind a symbolic link, ".." does not undo the step before it.
SourceFile file_at(const std::filesystem::path& path, bool is_embedded) {
  std::error_code ignored;
  const std::filesystem::path normal = path.lexically_normal();
  const bool is_same = is_embedded || !exists(path, ignored) || equivalent(path, normal, ignored);
  return {is_same ? normal : path, is_embedded};
}

std::string without_bom_or_cr(std::string text) {
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace warpsweep
