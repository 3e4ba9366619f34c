#include "commands/plot/drawing.h"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "base/tool.h"
#include "process/child_process.h"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// The exit statuses of scripts/draw_report.py.
constexpr int bad_input_status = 2;
constexpr int lacks_libraries_status = 4;

// A distribution's packages are visible only to its own Python, which need not be first on the PATH.
std::vector<std::string> python_candidates() {
  if (const char* const chosen = std::getenv("WARPSWEEP_PYTHON"); chosen && *chosen != '\0') return {chosen};
  const std::string system_python = "/usr/bin/python3";
  std::vector<std::string> pythons;
  if (const auto first = find_tool({"python3"}); first && first != system_python) pythons.push_back(*first);
  pythons.push_back(system_python);
  return pythons;
}

// Gives what Python printed.
std::string run_drawing_script(const fs::path& folder) {
  std::string attempts;
  for (const std::string& python : python_candidates()) {
    try {
      ChildProcess process({python, "-B", folder / "scripts/draw_report.py", folder});
      process.let_finish(HUGE_VAL);
      const int status = process.wait();
      std::string output = trimmed(process.take_output());
      if (status == 0) return output;
      if (WEXITSTATUS(status) == bad_input_status) throw InputError(output);
      if (WEXITSTATUS(status) != lacks_libraries_status)
        throw OutputError(fmt::format("{} could not draw the figures ({})\n{}", python, describe_end(status), output));
      attempts += fmt::format("\n  {}: {}", python, output);
    } catch (const NoDeviceError& cannot_start) {
      attempts += fmt::format("\n  {}", cannot_start.what());
    }
  }
  throw OutputError(
      fmt::format("plot needs Python 3.10 or later, with matplotlib 3.6 or later and pandas:{}\n"
                  "Install them with 'apt install python3-matplotlib python3-pandas' or 'pip install matplotlib "
                  "pandas', or set WARPSWEEP_PYTHON to a Python that has them.",
                  attempts));
}

}  // namespace

Drawing draw_report(const std::string& request_json) {
  const ScratchFolder scratch;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with("scripts/")) scratch.write(file.path, file.text);
  }
  scratch.write("request.json", request_json);
  Drawing drawing{.warnings = run_drawing_script(scratch.path())};
  drawing.report_html = scratch.read("report.html");
  for (const auto& figure : nlohmann::json::parse(scratch.read("figures.json"))) {
    const std::string name = figure.at("file_name");
    drawing.figures.push_back({name, figure.at("kind"), figure.at("subject"), scratch.read(name)});
  }
  return drawing;
}

}  // namespace warpsweep
