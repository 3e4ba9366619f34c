#include "constants/macro_variants.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "constants/levers.h"
#include "constants/name_uses.h"
#include "constants/patch.h"

namespace warpsweep::constants {
namespace {

using capture::Sizes;

constexpr std::size_t most_macros = 3;

Names used_by_other_kernels(const std::vector<SourceFile>& files, const std::string& kernel) {
  const std::vector<Words> words{words_of(files.front())};
  const NameUses uses(words);
  const Code code = words.front().tokens;
  Names used;
  bool is_in_head = false;
  for (std::size_t i = 0; i < code.size(); ++i) {
    is_in_head |= is_any(code[i], "kernel __kernel");
    if (!is_in_head || code[i] != "void") continue;
    is_in_head = false;
    std::size_t name = i + 1;
    while (at(code, name) == "__attribute__") name = c_code::closing(code, name + 1) + 1;
    if (at(code, name) != kernel) used.merge(uses.in_kernel(at(code, name)));
  }
  return used;
}

// Each of the axes alone, and all of them.
std::vector<std::vector<std::size_t>> choices_among(const std::vector<std::size_t>& axes) {
  std::vector<std::vector<std::size_t>> choices;
  if (axes.size() > 1) choices.push_back(axes);
  for (const std::size_t axis : axes) choices.push_back({axis});
  return choices;
}

struct Launch {
  Sizes work_group;
  Sizes threads_times{1, 1, 1};
  Sizes threads_over{1, 1, 1};
};

Sizes along(Sizes sizes, const std::vector<std::size_t>& axes, std::int64_t size) {
  for (const std::size_t axis : axes) sizes.at(axis) = size;
  return sizes;
}

// Threads are dropped only where a loop or an index of the kernel follows the macro.
std::vector<Launch> launches_for(const Lever& lever, std::int64_t value, const capture::Geometry& own) {
  constexpr Sizes ones{1, 1, 1};
  const std::int64_t old = lever.constant.value;
  const Sizes shape = own.work_group.value_or(ones);
  std::vector<std::size_t> equal_sides;
  std::vector<std::size_t> all_axes;
  for (std::size_t axis = 0; std::cmp_less(axis, own.dimensions); ++axis) {
    if (shape.at(axis) == old && old > 1) equal_sides.push_back(axis);
    all_axes.push_back(axis);
  }
  std::vector<Launch> launches;
  for (const auto& axes : choices_among(equal_sides)) {
    launches.push_back({along(shape, axes, value)});
    if (!lever.striding_kernels.empty())
      launches.push_back({along(shape, axes, value), along(ones, axes, value), along(ones, axes, old)});
  }
  if (equal_sides.empty() && !lever.multiplies_an_index && value > old) launches.push_back({shape});
  for (const auto& axes : choices_among(all_axes)) {
    if (lever.multiplies_an_index && equal_sides.empty())
      launches.push_back({shape, along(ones, axes, old), along(ones, axes, value)});
  }
  if (value < old && !launches.empty()) launches.insert(launches.begin(), {shape});
  return launches;
}

}  // namespace

bool kernel_uses(const std::string& source, const std::string& kernel, const std::string& macro) {
  const std::vector<Words> words{words_of({"source", Dialect::c, source})};
  return NameUses(words).in_kernel(kernel).contains(macro);
}

std::vector<capture::Proposal> macro_variants(const std::string& source, const std::string& options,
                                              const std::string& kernel, const capture::Geometry& own) {
  const std::vector<SourceFile> files{{"source", Dialect::c, source}, {"options", Dialect::build_script, options}};
  const auto is_option = [](const Place& place) { return place.file == 1; };
  const Names options_words = [&] {
    const c_code::Tokens tokens = words_of(files.back()).tokens;
    return Names(tokens.begin(), tokens.end());
  }();
  const Names shared = used_by_other_kernels(files, kernel);
  std::vector<Lever> levers = find_levers(files, {{kernel, {.geometries = {own}}}}, {kernel});
  std::erase_if(levers, [&](const Lever& lever) {
    const Constant& constant = lever.constant;
    const bool is_overridden =
        options_words.contains(constant.token) && std::ranges::none_of(constant.places, is_option);
    return is_overridden || shared.contains(constant.token);
  });
  levers.resize(std::min(levers.size(), most_macros));

  std::vector<capture::Proposal> variants;
  for (const int quarters : {8, 2, 16, 32}) {
    for (const Lever& lever : levers) {
      const Constant& constant = lever.constant;
      const std::int64_t value = constant.value * quarters / 4;
      if (4 * value != constant.value * quarters) continue;
      EditedFiles edited = edited_files(changes_for(constant, value, files), files);
      edited.insert({{"source", source}, {"options", options}});
      for (const auto& [shape, times, over] : launches_for(lever, value, own)) {
        variants.push_back(
            {.work_group = shape,
             .rebuild = capture::Rebuild{constant.name, constant.value, value, edited.at("source"),
                                         edited.at("options"), own.work_group.value_or(Sizes{}), times, over}});
      }
    }
  }
  return variants;
}

}  // namespace warpsweep::constants
