#pragma once

#include <filesystem>

#include "results/results.h"

namespace warpsweep {

// Joins the shards of one sweep, for saving in `out`. Missing and unfinished shards are named in the notes, and
// leave the results incomplete. Throws InputError for a repeated shard, or one of another sweep.
Results merge_shards(const std::vector<std::string>& paths, const std::filesystem::path& out);

}  // namespace warpsweep
