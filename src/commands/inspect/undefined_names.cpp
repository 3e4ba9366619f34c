#include "commands/inspect/undefined_names.h"

#include <algorithm>
#include <utility>

#include "backends/seam/build_log.h"
#include "base/digest.h"
#include "base/source_text.h"
#include "base/text.h"
#include "commands/inspect/inspector.h"

namespace warpsweep {
namespace {

// Only a type has another name straight after it.
bool is_used_as_type(const std::string& name, const std::string& code) {
  return capture::Pattern("(^|[^[:alnum:]_])" + name + " +[[:alpha:]_]").is_found_in(code);
}

// Without its type, a variable is undefined too. So where types are missing, they come alone.
std::set<std::string> names_in(const std::string& log, const std::string& code, const Language& language) {
  std::set<std::string> types;
  std::set<std::string> others;
  for (const std::string& line : split(log, '\n')) {
    for (const std::string& mark : language.undefined_marks) {
      const std::string name = word_after(mark, line);
      if (name.empty() || line.ends_with(mark + name)) continue;  // The log may be cut short.
      (mentions(mark, {"type"}) || is_used_as_type(name, code) ? types : others).insert(name);
    }
  }
  return types.empty() ? others : types;
}

std::vector<std::string> names_missed_by(Inspector& inspector, const SubjectRequest& file, const HostMacros& given) {
  Program program = first_subject_of(file, inspector.device()).program;
  const std::string code = without_comments(program.text);
  // The last line is an error, so that the compiler stops before it optimises. It could unroll loops for minutes.
  program.text = guarded_definitions(given) + program.text + "\ntypedef int ws_stop_here[-1];\n";
  program.key = digest(program.text);
  std::vector<std::string> names;
  // A compiler stops after some errors, so it is asked again with those names defined.
  for (std::size_t known = SIZE_MAX; std::exchange(known, names.size()) != names.size();) {
    try {
      inspector.compile(program);
    } catch (const RowFailure& failure) {
      for (const std::string& name : names_in(failure.what(), code, backend_of(inspector.device()).language)) {
        if (std::ranges::count(names, name) > 0) continue;
        names.push_back(name);
        const bool is_type = is_used_as_type(name, code) || mentions(failure.what(), {"type name '" + name + "'"});
        program.text.insert(0, "#define " + name + (is_type ? " float\n" : " 32\n"));
        program.key = digest(program.key + name);
      }
    }
  }
  return names;
}

}  // namespace

std::optional<std::vector<std::string>> undefined_names(const SubjectRequest& file, const HostMacros& given,
                                                        const std::string& backend) {
  // A device's own compiler first, and then one that needs no card.
  for (const auto& target : {std::optional<occupancy::Target>(), occupancy::find_target("sm_90")}) {
    try {
      Inspector inspector = target ? Inspector(*target, {backend}) : Inspector("", {backend});
      return names_missed_by(inspector, file, given);
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace warpsweep
