#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../study/study_folder.h"
#include "base/files.h"
#include "base/text.h"
#include "study/config/axis_reader.h"
#include "study/model/auto_shapes.h"
#include "sweep/guided_search.h"
#include "sweep/search.h"

namespace warpsweep {
namespace {

// A full sweep of the gemm study on a card. The file's first lines say how it was made.
struct RecordedSweep {
  RecordedSweep() {
    for (const std::string& line : split(trimmed(read_file(TEST_DATA_DIR "/gemm_sweep.csv", 1 << 20)), '\n')) {
      if (line.starts_with('#') || line.starts_with("method")) continue;
      const std::vector<std::string> cells = split(line, ',');
      Variant& variant =
          space.variants.emplace_back(Variant{.parameters = {Value(cells[0])}, .work_group = parse_shape(cells[4])});
      for (const std::size_t i : {1, 2, 3}) variant.parameters.emplace_back(std::int64_t{std::stol(cells[i])});
      times_us.push_back(cells[5].empty() ? INFINITY : std::stod(cells[5]));
    }
  }

  // The best time that a tenth of the space finds, over the best of all.
  double replay(Strategy strategy, std::uint64_t seed) {
    space.chosen.resize(times_us.size());
    std::iota(space.chosen.begin(), space.chosen.end(), 0);
    std::ranges::shuffle(space.chosen, std::mt19937_64(seed));
    space.planned = times_us.size() / 10;
    if (strategy == Strategy::random) space.chosen.resize(space.planned);
    Search plain(space);
    GuidedSearch guided(space, {.seed = seed, .strategy = strategy});
    std::map<std::int64_t, Row> rows;
    double best_us = INFINITY;
    const auto next = [&] { return strategy == Strategy::guided ? guided.propose(rows, 16) : plain.next_cohort(rows); };
    for (auto cohort = next(); !cohort.empty(); cohort = next()) {
      for (const std::int64_t variant : cohort) {
        if (Row& row = rows[variant]; std::isfinite(times_us[variant])) row.set_samples({times_us[variant]});
        best_us = std::min(best_us, times_us[variant]);
      }
    }
    EXPECT_EQ(rows.size(), space.planned);
    return best_us / std::ranges::min(times_us);
  }

  ProblemSpace space;
  std::vector<double> times_us;
};

TEST(Search, GuidedComesWithinFivePercentWithATenthOfTheSpaceAndBeatsRandom) {
  RecordedSweep sweep;
  ASSERT_GE(sweep.times_us.size(), 2000U);
  std::map<Strategy, int> near;
  std::map<Strategy, double> mean;
  for (const Strategy strategy : {Strategy::guided, Strategy::random}) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      const double ratio = sweep.replay(strategy, seed);
      near[strategy] += ratio <= 1.05 ? 1 : 0;
      mean[strategy] += ratio / 20;
    }
    std::cout << names_of(strategy).at(static_cast<std::size_t>(strategy)) << ": within 5% for " << near[strategy]
              << " of 20 seeds; mean ratio " << mean[strategy] << "\n";
  }
  EXPECT_GE(near[Strategy::guided], 18);
  EXPECT_LT(mean[Strategy::guided], mean[Strategy::random]);
}

// Times that rise with the distance from one best shape.
std::map<std::int64_t, Row> refine_towards(const ProblemSpace& space, const Shape& best) {
  Search search(space);
  std::map<std::int64_t, Row> rows;
  for (auto cohort = search.next_cohort(rows); !cohort.empty(); cohort = search.next_cohort(rows)) {
    for (const std::int64_t variant : cohort) {
      double time_us = 1;
      for (std::size_t axis = 0; axis < best.sizes.size(); ++axis)
        time_us += std::pow(std::log2(space.variants[variant].work_group[axis]) - std::log2(best[axis]), 2);
      rows[variant].variant = variant;
      rows[variant].set_samples({time_us});
    }
  }
  return rows;
}

using AutoShapes = StudyFolder;

TEST_F(AutoShapes, ReachAnyBestShapeWithinFortyTries) {
  for (const std::size_t dimensions : {1, 2, 3}) {
    Study loaded = study(R"("work_group": 32)");
    Recipe& recipe = loaded.recipes.front();
    recipe.steps.front().launch.grid.resize(dimensions, recipe.steps.front().launch.grid.front());
    recipe.work_group = auto_work_groups(dimensions);
    const ProblemSpace space = problem_spaces_of(loaded, {.backend = "opencl"}, {}).front();
    for (const Shape& best : auto_shapes(dimensions)) {
      const std::map<std::int64_t, Row> rows = refine_towards(space, best);
      EXPECT_LE(rows.size(), 40);
      EXPECT_TRUE(std::ranges::any_of(rows, [](const auto& entry) { return entry.second.cost() == 1; })) << best.text();
    }
  }
}

}  // namespace
}  // namespace warpsweep
