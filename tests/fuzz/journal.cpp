#include "results/journal.h"

#include <sstream>

#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  std::istringstream text{std::string(bytes)};
  const Results results = Journal::parse(text).results();
  for (const Verdict& verdict : results.verdicts) require(!verdict.best || results.rows.at(*verdict.best).is_timed());
}
