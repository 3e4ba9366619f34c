#pragma once

#include <string>
#include <vector>

namespace warpsweep {

struct PlotRequest {
  std::vector<std::string> results;  // Result folders, results.json or probe.json.
  std::string format = "png";
  std::string out;  // Empty for the first result's folder.
  bool shows_time = false;
};

struct PlotOutcome {
  std::string text;  // The files written, one a line.
  std::string json;
  std::string warnings;
};

// Writes report.html and the figures. Nothing is written unless all of them could be drawn.
PlotOutcome plot(const PlotRequest& request);

}  // namespace warpsweep
