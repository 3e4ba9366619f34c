#include "commands/tune/edit_words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"

namespace warpsweep {
namespace {

using capture::Geometry;

std::string place_of(const capture::Site& site) {
  if (site.file) {
    return fmt::format(" at {}{}", std::filesystem::path(*site.file).filename().string(),
                       site.line ? fmt::format(":{}", *site.line) : "");
  }
  return site.function ? fmt::format(" in {}()", *site.function) : "";
}

std::string grid_words(const Prospect& best, const Geometry& own, const Geometry& other) {
  const std::string groups =
      text_of(other.groups()).value_or("") + (other.threads == other.work_group ? " group" : " groups");
  if (best.proposal.grid_threads) return fmt::format("always launch {}", groups);
  if (best.proposal.rebuild && own.groups() != other.groups())
    return fmt::format("launch {}{}", groups, best.gains.size() > 1 ? " (other launches likewise)" : "");
  if (std::ranges::count(best.proposal.rule.axes, capture::AxisRule::same_threads) == 0)
    return "keep the number of groups";
  const bool rounds = std::ranges::any_of(best.gains, [&](const ClassGain& gain) {
    const Geometry changed = best.proposal.geometry_for(gain.launches.geometry).value_or(gain.launches.geometry);
    for (std::size_t axis = 0; axis < changed.threads.size(); ++axis) {
      if (best.proposal.rule.axes.at(axis) == capture::AxisRule::same_threads &&
          changed.threads.at(axis) != gain.launches.geometry.threads.at(axis))
        return true;
    }
    return false;
  });
  const bool keeps_threads = rounds || own.threads == other.threads;
  return fmt::format("{} {}{}{}", keeps_threads ? "make its threads into" : "launch", groups,
                     rounds ? ", rounding up" : "", best.gains.size() > 1 ? " (other launches likewise)" : "");
}

std::string config_words(const capture::TritonConfig& config, const triton::Kernel& kernel) {
  const std::string own = values_text(kernel.own);
  switch (kernel.origin) {
    case triton::Origin::autotune:
      return fmt::format("use {}, where its autotune list gave {}", config.text, own);
    case triton::Origin::compiler:
      return fmt::format("torch.compile wrote it with {}, so only 'warpsweep apply' can give it {}", own, config.text);
    case triton::Origin::call:
      break;
  }
  return fmt::format("call it with the values of {}, in place of {}", config.text, own);
}

// `gains` are those of the classes that it speeds up.
std::string launch_words(const Prospect& best, const std::vector<ClassGain>& gains,
                         const capture::RecordedLaunch& launch) {
  const Geometry own = gains.front().launches.geometry;
  const Geometry other = best.proposal.geometry_for(own).value_or(own);
  std::string words;
  if (const auto& rebuild = best.proposal.rebuild)
    words = fmt::format("change the kernel's {} from {} to {}, ", rebuild->macro, rebuild->own_value, rebuild->value);
  if (const auto& bounds = best.proposal.bounds) {
    words = fmt::format("declare the kernel with __launch_bounds__({}, {}), which gives it {} registers in place of {}",
                        bounds->threads, bounds->groups, best.row->resources.registers.value_or(bounds->max_registers),
                        launch.registers);
    if (!best.regroups_threads()) return words;
    words += "; ";
  }
  std::vector<std::string> shapes;
  // With other code, the launches that gain nothing must change too.
  for (const ClassGain& gain : best.proposal.changes_code() ? best.gains : gains) {
    const std::string shape = text_of(gain.launches.geometry.work_group).value_or("the driver's");
    if (std::ranges::count(shapes, shape) == 0 && shapes.size() < 5) shapes.push_back(shape);
  }
  const std::string shape = Shape{best.proposal.work_group}.text();
  words += shapes == std::vector{shape} ? "keep the shape"
                                        : fmt::format("change the shape from {} to {}", listed(shapes), shape);
  words += ", and " + grid_words(best, own, other);
  const bool has_dynamic_memory =
      own.shared_bytes > 0 || std::ranges::count(launch.arguments, capture::RecordedArgument::Kind::shared,
                                                 &capture::RecordedArgument::kind) > 0;
  if (const std::int64_t growth = capture::shared_growth(own, other); growth > 1 && has_dynamic_memory)
    words += fmt::format(", with {} times the dynamic shared memory", growth);
  return words;
}

std::string limit_words(const Prospect& best, const capture::RecordedLaunch& launch) {
  if (!best.proposal.bounds) return "";
  return fmt::format(". No launch of it{} may then have groups of over {} threads",
                     launch.full_name.ends_with('>') ? ", or of another instance of its template," : "",
                     best.proposal.bounds->threads);
}

std::string slowed_launches_words(const Prospect& best) {
  const auto slowed = std::ranges::find_if(best.gains, [&](const ClassGain& gain) {
    return gain.speedup > 0 && gain.launches.total_us() * (1 / gain.speedup - 1) > 0.1 * best.saved_us();
  });
  if (slowed == best.gains.end() || best.proposal.changes_every_launch()) return "";
  return fmt::format(". Leave alone the launches that this slows, such as those with {} threads in groups of {}",
                     Shape{slowed->launches.geometry.threads}.text(),
                     text_of(slowed->launches.geometry.work_group).value_or("any shape"));
}

std::string caveats_of(const Prospect& best, const SavedLaunch& saved) {
  const auto& config = best.proposal.triton;
  const bool holds_for_any_input = best.holds_for_any_input(saved.freedom);
  const bool lacks_check = best.regroups_threads() && !best.is_race_checked &&
                           (saved.traits().has_barrier || saved.traits().has_shared_memory);
  return fmt::format("{}{}{}{}", holds_for_any_input || !best.is_confirmed() ? "" : " of this input",
                     config && !config->is_exact ? ", with floats that differ by rounding" : "",
                     lacks_check ? "; races were not looked for" : "",
                     best.row->is_disturbed ? "; the card was throttled or shared, so the gain is unsure" : "");
}

}  // namespace

std::optional<std::string> text_of(const std::optional<capture::Sizes>& sizes) {
  return sizes ? std::optional(Shape{*sizes}.text()) : std::nullopt;
}

std::string values_text(const triton::Values& values) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : values) parts.push_back(fmt::format("{}={}", name, value));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string confirmation_words(const Prospect& best, const std::optional<std::string>& unconfirmed) {
  const auto launches = static_cast<std::int64_t>(best.checked_launches());
  const std::string count = fmt::format("{} launch{}", launches, launches == 1 ? "" : "es");
  if (best.is_confirmed()) return "confirmed on " + count;
  if (!best.proposal.can_be_swapped_in())
    return "not confirmed: it uses variables or outside functions of its module, so only the edit can try it";
  if (launches == 0) return "not confirmed: " + unconfirmed.value_or("its launches could not be tried in the program");
  return fmt::format("agreed on {}, but is not confirmed for all sizes, early and late", count);
}

std::string edit_for(const Part& part, const std::optional<std::string>& unconfirmed) {
  const Prospect& best = part.proposals.candidates.front();
  const capture::RecordedLaunch& launch = part.saved->launch();
  std::vector<ClassGain> gains = best.gains;
  std::erase_if(gains, [](const ClassGain& gain) { return gain.speedup <= 1; });
  std::string subject = part.kernel->name + place_of(launch.site);
  if (part.kernel->saved.size() > 1) {
    const auto threads = static_cast<double>(capture::product_of(gains.front().launches.geometry.threads));
    subject += fmt::format(", with about {} threads", format_count(threads));
  }
  const auto& config = best.proposal.triton;
  const std::string change =
      config && part.kernel->triton ? config_words(*config, *part.kernel->triton) : launch_words(best, gains, launch);
  return fmt::format("{}: {}{}{}. Saves {}; {}{}.", subject, change, limit_words(best, launch),
                     slowed_launches_words(best), format_time(best.saved_us()), confirmation_words(best, unconfirmed),
                     caveats_of(best, *part.saved));
}

}  // namespace warpsweep
