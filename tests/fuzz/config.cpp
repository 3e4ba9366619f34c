#include "harness.h"
#include "study/config/study_reader.h"

void warpsweep::fuzz(std::string_view bytes) {
  const Folder built_in{"configs", true};  // So that no name leads to a file of this machine.
  require(!read_study(JsonNode::parse(bytes, "config.json"), "study", built_in).recipes.empty());
}
