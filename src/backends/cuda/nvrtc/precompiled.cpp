#include "backends/cuda/nvrtc/precompiled.h"

#include <algorithm>

#include "backends/seam/build_log.h"
#include "base/source_text.h"
#include "base/text.h"

namespace warpsweep::cuda {

std::string precompilable_includes(const Program& program, const std::vector<std::filesystem::path>& folders) {
  const bool is_swept = !program.hidden_macros.empty() || !program.instantiations.empty();
  const auto varies = [](const std::string& option) { return mentions(option, {"-D", "-U", "define", "regcount"}); };
  if (!is_swept || !program.key_covers_all_includes || std::ranges::any_of(program.options, varies)) return "";
  std::string includes;
  bool is_in_source = false;
  bool is_worth_it = false;
  for (const std::string& line : split(without_comments(program.text), '\n')) {
    const auto [word, rest] = read_directive(line).value_or(Directive{});
    is_in_source |= word == "line";
    if (!is_in_source) {
      const std::string macro = rest.substr(0, rest.find(' '));
      if (!macro.starts_with("WS_") && std::ranges::count(program.hidden_macros, macro) == 0) return "";
    }
    if (!is_in_source || word == "line" || trimmed(line).empty()) continue;
    const auto header = word == "include" ? read_header_name(rest) : std::nullopt;
    const auto holds_it = [&](const std::filesystem::path& folder) {
      std::error_code ignored;
      return exists(folder / header.value().path, ignored);
    };
    if (!header || std::ranges::none_of(folders, holds_it) || std::ranges::any_of(program.include_dirs, holds_it))
      break;
    includes += line + "\n";
    // The toolkit's plain headers, such as cuda_fp16.h, are read in milliseconds.
    is_worth_it |= mentions(header->path, {"/", "cooperative_groups"});
  }
  return is_worth_it ? includes : "";
}

}  // namespace warpsweep::cuda
