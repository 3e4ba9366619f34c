#include "triton/records.h"

#include <algorithm>
#include <cstring>

#include "capture/json_forms.h"

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
namespace warpsweep::capture {
WARPSWEEP_JSON_FORM(TrialTally, agreed, differed, refused, own_ns, time_ns)
}  // namespace warpsweep::capture

namespace warpsweep::triton {

NLOHMANN_JSON_SERIALIZE_ENUM(Origin, {{Origin::call, "call"},  // NOLINT(modernize-*)
                                      {Origin::autotune, "autotune"},
                                      {Origin::compiler, "compiler"}})
WARPSWEEP_JSON_FORM(Variant, values, text, is_listed, groups, binary, shared_bytes)
WARPSWEEP_JSON_FORM(Sample, groups, integers, variants)
WARPSWEEP_JSON_FORM(Kernel, call, origin, own, hindrance, samples)
WARPSWEEP_JSON_FORM(Trials, tally, is_exact, sizes)
WARPSWEEP_JSON_FORM(GridTally, id, groups, is_in_trial, last_tried, trials, changed_launches, changed_id)
// NOLINTEND(misc-use-internal-linkage)

namespace {

template <class Record>
std::optional<Record> read_json(const std::filesystem::path& path) try {
  return nlohmann::json::parse(std::ifstream(path)).get<Record>();
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

bool has_integer(const capture::RecordedLaunch& launch, std::int64_t integer) {
  return std::ranges::any_of(launch.arguments, [&](const capture::RecordedArgument& argument) {
    const std::size_t bytes = argument.value.size();
    return bytes > 0 && bytes <= sizeof integer && std::memcmp(argument.value.data(), &integer, bytes) == 0;
  });
}

}  // namespace

capture::Geometry Variant::geometry() const {
  constexpr std::int64_t warp_threads = 32;
  return capture::geometry_of(groups, {values.at("num_warps") * warp_threads, 1, 1}, shared_bytes);
}

const Sample* Kernel::sample_like(const capture::RecordedLaunch& launch) const {
  const auto likeness = [&](const Sample& sample) {
    return std::pair(sample.groups == launch.geometry.groups(),
                     std::ranges::count_if(sample.integers, [&](auto each) { return has_integer(launch, each); }));
  };
  const auto best = std::ranges::max_element(samples, {}, likeness);
  return best != samples.end() && likeness(*best).first ? &*best : nullptr;
}

std::optional<Kernel> read_kernel(const std::filesystem::path& hook_folder, const std::string& id) {
  return read_json<Kernel>(hook_folder / (id + ".json"));
}

std::vector<GridTally> read_tallies(const std::filesystem::path& run_folder) {
  std::vector<GridTally> all;
  std::error_code ignored;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(run_folder, ignored)) {
    if (file.extension() != ".triton") continue;
    if (const auto some = read_json<std::vector<GridTally>>(file)) std::ranges::copy(*some, std::back_inserter(all));
  }
  return all;
}

}  // namespace warpsweep::triton
