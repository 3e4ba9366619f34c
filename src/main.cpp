#include <string>
#include <vector>

#include "cli/cli.h"
#include "worker/serve.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments == std::vector<std::string>{"worker"}) warpsweep::serve();
  return warpsweep::run_cli(arguments);
}
