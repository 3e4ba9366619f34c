#include <nlohmann/json.hpp>

#include "commands/init/config_text.h"
#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  const bool is_cuda = bytes.find("__global__") != std::string_view::npos;
  const std::string config =
      init::config_text(init::draft_config(bytes, {.pads_vectors = !is_cuda, .has_bare_keywords = !is_cuda}, ""),
                        {"kernel.cl"})
          .text;
  require(nlohmann::json::accept(config, /*ignore_comments=*/true));
}
