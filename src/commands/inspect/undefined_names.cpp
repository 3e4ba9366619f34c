#include "commands/inspect/undefined_names.h"

#include <algorithm>
#include <utility>

#include "backends/seam/build_log.h"
#include "base/digest.h"
#include "base/text.h"
#include "commands/inspect/inspector.h"

namespace warpsweep {
namespace {

std::vector<std::string> names_missed_by(Inspector& inspector, const SubjectRequest& file) {
  Program program = first_subject_of(file, inspector.device()).program;
  std::vector<std::string> names;
  // A compiler stops after some errors, so it is asked again with those names defined.
  for (std::size_t known = SIZE_MAX; std::exchange(known, names.size()) != names.size();) {
    try {
      inspector.compile(program);
    } catch (const RowFailure& failure) {
      for (const std::string& line : split(failure.what(), '\n')) {
        for (const std::string& mark : backend_of(inspector.device()).language.undefined_marks) {
          const std::string name = word_after(mark, line);
          if (name.empty() || std::ranges::count(names, name) > 0 || line.ends_with(mark + name))
            continue;  // The log may be cut short.
          names.push_back(name);
          program.text.insert(0, "#define " + name + (mentions(mark, {"type"}) ? " float\n" : " 32\n"));
          program.key = digest(program.key + name);
        }
      }
    }
  }
  return names;
}

}  // namespace

std::optional<std::vector<std::string>> undefined_names(const SubjectRequest& file, const std::string& backend) {
  for (const bool uses_device : {true, false}) {
    try {
      Inspector inspector =
          uses_device ? Inspector("", {backend}) : Inspector(occupancy::find_target("sm_90").value(), {backend});
      return names_missed_by(inspector, file);
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace warpsweep
