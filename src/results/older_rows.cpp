#include "results/older_rows.h"

#include <algorithm>
#include <array>

#include "base/passing_fault.h"

namespace warpsweep {
namespace {

DoubtCause cause_of_saved_doubt(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, DoubtCause>, 8> starts{{
      {"the kernel wrote nothing", DoubtCause::wrote_nothing},
      {"the outputs hold", DoubtCause::wrote_nothing},
      {"the update", DoubtCause::small_update},
      {"every value", DoubtCause::no_values},
      {"the program", DoubtCause::no_values},
      {"for one of", DoubtCause::one_weak_output},
      {"the rounding noise", DoubtCause::noisy_reference},
      {"the device has no room", DoubtCause::unmeasured_noise},
  }};
  const auto* const found =
      std::ranges::find_if(starts, [&](const auto& each) { return text.starts_with(each.first); });
  return found == starts.end() ? DoubtCause::small_difference : found->second;
}

bool names_passing_fault(std::string_view message) {
  constexpr std::array<std::string_view, 4> causes{
      "killed from outside, or out of memory", "the cache cannot be written",
      "the addresses of the config's buffers are taken", "the handle of a texture object is taken"};
  return tells_of_full_disk(message) || std::ranges::any_of(causes, [&](std::string_view cause) {
           return message.find(cause) != std::string_view::npos;
         });
}

}  // namespace

void recover_fields_from_words(Row& row) {
  if (!row.check.doubt && !row.check.doubt.text.empty())
    row.check.doubt.cause = cause_of_saved_doubt(row.check.doubt.text);
  row.has_passing_fault = names_passing_fault(row.message);
  for (const std::string& note : row.notes) {
    if (note.starts_with("the search stopped by itself")) row.stop_note = note;
  }
}

}  // namespace warpsweep
