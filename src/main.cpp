#include <sys/prctl.h>

#include <csignal>
#include <cstdlib>
#include <string>
#include <vector>

#include "cli/cli.h"
#include "worker/serve.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments == std::vector<std::string>{"worker"}) warpsweep::serve();
  // The Python package asks for this, or a killed notebook would leave its sweep on the card.
  if (std::getenv("WARPSWEEP_ENDS_WITH_PARENT")) prctl(PR_SET_PDEATHSIG, SIGINT);
  return warpsweep::run_cli(arguments);
}
