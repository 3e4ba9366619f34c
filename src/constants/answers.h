// Whether two runs of a program gave the same answers. docs/constants.md states the rule.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "capture/handovers.h"
#include "constants/data_match.h"
#include "constants/patch.h"
#include "constants/printed_match.h"
#include "judge/judge.h"
#include "plan/element_type.h"

namespace warpsweep::constants {

// A file that is large, or no text.
struct WrittenData {
  std::uint64_t bytes = 0;
  capture::Fingerprint fingerprint;

  bool operator==(const WrittenData&) const = default;
};

struct Answers {
  capture::Handovers handovers;
  // Its standard output, and the files that it writes in its tree, by what a message calls them.
  std::map<std::string, std::string> texts;
  std::map<std::string, WrittenData> data;
  std::string errors;
};

// A buffer that some kernel writes. A handover tells no type of its own.
struct KnownOutput {
  std::uint64_t bytes = 0;
  Scalar scalar = Scalar::u8;
};

struct Likeness {
  Judgement judgement;
  bool is_exact = true;  // To the last bit.
  std::string text;      // Where they differ.
};

Leeway leeway_for(const Changes& changes, bool has_rounding);

class Reference {
 public:
  using Runs = std::vector<const Answers*>;

  // From two runs of the unchanged program. `store` has the handovers' data. Floats may always differ by `rtol`.
  Reference(Answers first, Answers second, std::filesystem::path store, std::vector<KnownOutput> outputs,
            double rtol = 0);

  const Doubt& doubt() const { return doubt_; }  // Why no build can be judged.
  Likeness compare(const Answers& other, const Changes& changes) const;
  // Where the texts differ in run after run, for runs that `compare` has each passed. A few runs cannot tell a time
  // from a result.
  std::optional<std::string> steady_change(const Runs& before, const Runs& after, const Leeway& leeway) const;

 private:
  Likeness compare_data(const capture::Handovers& other, double& noise) const;
  std::optional<std::string> changed_file(const Answers& other, const Leeway& leeway) const;
  Doubt find_doubt();

  Answers own_;
  Answers again_;
  std::filesystem::path store_;
  std::vector<KnownOutput> outputs_;
  Margin margin_;
  Doubt doubt_;
};

}  // namespace warpsweep::constants
