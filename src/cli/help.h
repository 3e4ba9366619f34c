#pragma once

#include <string>

namespace CLI {
class App;
}  // namespace CLI

namespace warpsweep {

// CLI11's own layout changes between its versions, and the manual page and the completion are made from this one.
std::string help_text(const CLI::App& command);

}  // namespace warpsweep
