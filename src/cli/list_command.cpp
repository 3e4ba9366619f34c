#include <nlohmann/json.hpp>

#include "base/text_table.h"
#include "cli/commands.h"
#include "study/catalogue.h"

namespace warpsweep {

void add_list_command(CLI::App& app, Invocation& invocation) {
  add_command(app, "list", "List the built-in studies, each with the question it answers", {"list"}, [&] {
    nlohmann::ordered_json studies;
    TextColumn names{"study"};
    TextColumn questions{"question"};
    for (const CatalogueEntry& entry : built_in_studies()) {
      studies.push_back({{"name", entry.name}, {"description", entry.description}, {"parts", entry.parts}});
      names.cells.push_back((entry.name.find('/') == std::string::npos ? "" : "  ") + entry.name);
      questions.cells.push_back(entry.description);
    }
    invocation.print(invocation.json ? nlohmann::ordered_json{{"studies", studies}}.dump(2) + "\n"
                                     : aligned_columns({names, questions}));
  });
}

}  // namespace warpsweep
