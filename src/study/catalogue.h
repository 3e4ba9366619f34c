#pragma once

#include <string>
#include <vector>

#include "study/model/study.h"

namespace warpsweep {

struct CatalogueEntry {
  std::string name;
  std::string description;
  std::vector<std::string> parts;  // Of a study that is a list of others.
};

std::vector<CatalogueEntry> built_in_studies();

// Loads built-in names and config paths, with lists of studies opened up. Throws InputError.
std::vector<Study> load_studies(const std::vector<std::string>& names);

}  // namespace warpsweep
