#include <sstream>

#include "harness.h"
#include "report/results_text.h"
#include "results/formats.h"

void warpsweep::fuzz(std::string_view bytes) {
  std::istringstream text{std::string(bytes)};
  const Results results = parse_results_json(text, 0);
  require(!results_csv(results).empty());
  results_text(results, {});
}
