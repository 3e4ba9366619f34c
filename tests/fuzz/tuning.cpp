#include "commands/tune/tuning.h"

#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  const Tuning tuning = parse_tuning(bytes);
  require(parse_tuning(tuning_json(tuning)).kernels.size() == tuning.kernels.size());
}
