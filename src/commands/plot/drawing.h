#pragma once

#include <string>
#include <vector>

namespace warpsweep {

struct DrawnFigure {
  std::string file_name;
  std::string kind;
  std::string subject;  // The study and problem, where it shows only one.
  std::string bytes;
};

struct Drawing {
  std::string report_html;
  std::vector<DrawnFigure> figures;
  std::string warnings;
};

// Runs the built-in copy of scripts/warpsweep_plot under the first Python that has its libraries.
Drawing draw_report(const std::string& request_json);

}  // namespace warpsweep
