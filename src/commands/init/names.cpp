#include "commands/init/names.h"

#include <algorithm>

#include "base/text.h"
#include "c_code/code.h"

namespace warpsweep::init {

using namespace c_code;
namespace {

// "srcStep" and "SRC_STEP" both give "src" and "step".
Tokens words_in(const std::string& name) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a') spaced += '_';
    spaced += name[i];
  }
  return split(lowercase(spaced), '_');
}

bool has_word(const std::string& name, std::string_view words) {
  return std::ranges::any_of(words_in(name), [&](const std::string& word) { return is_any(word, words); });
}

}  // namespace

Meaning meaning_of(const std::string& name) {
  if (has_word(name, "pitch step")) return Meaning::pitch;
  if (has_word(name, "bins nbins buckets")) return Meaning::bins;
  if (has_word(name, "filter kernel mask window tile channels iterations iters steps per")) return Meaning::other;
  if (has_word(name, "width w cols columns ncols nx")) return Meaning::width;
  if (has_word(name, "height h rows nrows ny")) return Meaning::height;
  if (has_word(name, "depth nz slices")) return Meaning::depth;
  if (has_word(name, "stride")) return Meaning::pitch;
  const bool counts = has_word(name, "n m k size count len length num numel total elements lda ldb ldc ld dim");
  return counts ? Meaning::count : Meaning::other;
}

std::int64_t usual_value(const std::string& name) {
  if (meaning_of(name) == Meaning::bins) return 256;
  if (has_word(name, "offset start first begin")) return 0;
  if (has_word(name, "channels cn filter kernel mask window ksize")) return 3;
  return has_word(name, "tile iterations iters steps repeats") ? 16 : 1;
}

std::optional<std::size_t> work_group_axis(const std::string& name) {
  const Tokens words = words_in(name);
  const auto is_filler = [](const std::string& word) {
    return is_any(word, "block blocksize blockdim wg wgs work group workgroup local threads num per size dim x y z");
  };
  const bool is_about_groups = has_word(name, "block blocksize blockdim wg wgs group workgroup local threads");
  if (!is_about_groups || !std::ranges::all_of(words, is_filler)) return std::nullopt;
  return is_any(words.back(), "x y z") ? words.back()[0] - 'x' : every_axis;
}

}  // namespace warpsweep::init
