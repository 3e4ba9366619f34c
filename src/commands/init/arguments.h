#pragma once

#include "backends/seam/language.h"
#include "commands/init/sizes.h"

namespace warpsweep::init {

// One entry of a config's `arguments`.
struct ArgumentDraft {
  std::vector<std::pair<std::string, std::string>> keys;  // Each with its JSON.
  Tokens guesses;
  std::vector<ArgumentDraft> fields;

  void set(const std::string& key, const std::string& text);
};

std::vector<ArgumentDraft> guess_arguments(const std::vector<Variable>& variables, const Body& body, const Sizes& sizes,
                                           const Language& language);

// One element for each thread of a group.
std::string per_thread(const Sizes& sizes, std::int64_t factor);

}  // namespace warpsweep::init
