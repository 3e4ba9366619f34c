// What may go into the program of a study whose rivals have other code. It needs no device and reads no file.
#pragma once

#include <map>

#include "commands/tune/proposals.h"
#include "results/results.h"

namespace warpsweep {

constexpr const char* own_rival = "own";
constexpr const char* unbounded_rival = "reassembled";  // The kernel's PTX as it is.

// A second study of a saved launch.
struct RivalStudy {
  enum class Kind : std::uint8_t { macros, bounds, configs };
  Kind kind = Kind::macros;
  std::map<std::string, capture::Proposal> variants;  // By the names of their rivals.
  std::set<std::string> listed;                       // Those that the program's autotuner may choose too.
  std::string name;
  std::filesystem::path config;
};

// `evidence` has the rows of that study.
void add_rivals(Proposals& proposals, const SweepEvidence& evidence, const RivalStudy& study);

std::vector<const Row*> rows_of(const std::string& study, const Results& results);  // On the first device that has any.
const Row* row_of(const std::string& rival, const std::vector<const Row*>& rows);   // Null where it has none.

}  // namespace warpsweep
