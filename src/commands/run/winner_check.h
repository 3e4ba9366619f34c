#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/run/run.h"
#include "results/row.h"
#include "sweep/problem_space.h"
#include "sweep/session.h"

namespace warpsweep {

// Looks for races in local memory among one device's winners. A CPU runs a group's threads in turn, so there a race
// gives the right output.
class WinnerCheck {
 public:
  WinnerCheck(Session& session, const RunRequest& request) : session_(session), request_(request) {}

  // A winner with a race fails, and the next is checked. One that was not checked gets a note with the cause.
  // The best rows of the next few sets of parameters are checked too.
  void vet(const ProblemSpace& space, std::vector<Row>& rows);

 private:
  struct Answer {
    enum class Kind { clean, race, unchecked };
    Kind kind = Kind::clean;
    std::string text;  // The race, or why none was looked for.
  };

  int vet_winner(const ProblemSpace& space, std::vector<Row>& rows);                   // Gives how many failed.
  void vet_runners_up(const ProblemSpace& space, std::vector<Row>& rows, int places);  // The winner takes the first.
  bool uses_local_memory(const ProblemSpace& space, const Row& row);
  Answer check(const ProblemSpace& space, const Row& row);
  Answer simulate(const ResolvedVariant& small);

  Session& session_;
  const RunRequest& request_;
  std::optional<DeviceInfo> simulator_;
  std::map<std::string, Answer> answers_;  // Several problems may shrink to the same one.
  double spent_s_ = 0;
};

}  // namespace warpsweep
