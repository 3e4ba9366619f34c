#include "report/dispatch_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "base/text.h"
#include "base/units.h"
#include "report/c_condition.h"
#include "report/c_spelling.h"

namespace warpsweep {
namespace {

constexpr std::string_view dispatch_preamble = R"(// Written by 'warpsweep report --format dispatch'.
// Each function gives the variant of the nearest measured problem, where sizes are near by their ratio. It passes over
// variants that break the config's constraints at the size asked for. Text must be equal, or else it gives the best
// single variant. A variant was verified only on the problems that were measured.
// Where none passed on the nearest problem, or none meets the constraints, it gives NULL.
#pragma once

#include <string.h>

#ifndef WS_DISPATCH_MAX
static inline double ws_dispatch_ratio(double a, double b) {
  const double low = a < b ? a : b, high = a < b ? b : a;
  return low > 0 ? high / low : 1 + high - low;
}
)";

struct CField {
  std::string name;
  std::string type;
  std::vector<std::string> values;
  bool is_real = false;

  bool is_text() const { return type.ends_with('*'); }
  std::string declaration() const { return type + " " + name; }
};

// One for each axis. A number that a rival lacks is 0.
std::vector<CField> c_fields(const std::vector<NamedValues>& rows, const std::set<std::string>& taken) {
  std::vector<std::string> names;
  for (const auto& [name, value] : rows.front()) names.push_back(name);
  names = c_identifiers(names, taken);
  std::vector<CField> fields;
  for (std::size_t axis = 0; axis < rows.front().size(); ++axis) {
    const auto any = [&](const auto& test) {
      return std::ranges::any_of(rows, [&](const NamedValues& row) { return test(row[axis].second); });
    };
    const bool is_text = any([](const Value& value) { return !value.is_number() && value != Value(""); });
    const bool is_real = any([](const Value& value) { return value.kind() == Value::Kind::real; });
    const char* const number_type = is_real ? "double" : "long long";
    CField& field = fields.emplace_back(CField{names[axis], is_text ? "const char*" : number_type, {}, is_real});
    for (const NamedValues& row : rows) {
      const Value& value = row[axis].second;
      const std::string number = c_number(is_real ? Value(value.real()) : Value(value.integer()));
      field.values.push_back(is_text ? c_text(value.display()) : number);
    }
  }
  return fields;
}

std::string c_members(const std::vector<CField>& fields) {
  std::string text;
  for (const CField& field : fields) text += " " + field.declaration() + ";";
  return text;
}

std::string c_values(const std::vector<CField>& fields, std::size_t row) {
  std::string text;
  for (const CField& field : fields) text += ", " + field.values[row];
  return text;
}

// A program may have a macro of any name, such as the parameter itself.
std::string hidden_from_macros(const std::vector<CField>& fields, const std::string& code) {
  std::string before;
  std::string after;
  for (const CField& field : fields) {
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", field.name);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", field.name);
  }
  return before + code + after;
}

std::string variant_table(const Dispatch& dispatch, const std::string& name) {
  std::vector<NamedValues> rows;
  for (const Row* row : dispatch.variants) rows.emplace_back(row->parameters).emplace_back("memory", row->memory);
  const std::vector<CField> fields = c_fields(rows, {"index", "work_group"});
  std::string text = hidden_from_macros(
      fields,
      fmt::format("typedef struct {{ int index; int work_group[3];{} }} {}_variant;\n", c_members(fields), name));
  text += fmt::format("static const {0}_variant {0}_variants[] = {{\n", name);
  for (std::size_t i = 0; i < rows.size(); ++i)
    text += fmt::format("  {{{}, {{{}}}{}}},\n", i, fmt::join(dispatch.variants[i]->work_group.sizes, ", "),
                        c_values(fields, i));
  return text + "};\n";
}

// Numbers the conditions on the lookup's arguments under which a variant may serve. Equal ones share a number.
class RuleTable {
 public:
  RuleTable(const Dispatch& dispatch, const DispatchRules& rules, const std::vector<CField>& fields)
      : dispatch_(dispatch), rules_(rules) {
    const NamedValues& axes = dispatch.entries.front().row->problem;
    const std::size_t first_axis = fields.size() - axes.size();
    has_one_device_ = first_axis == 0;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const CField& field = fields[first_axis + i];
      if (!field.is_text()) sizes_[axes[i].first] = {field.name, field.is_real};
    }
  }

  int rule_of(const Dispatch::Entry& entry) {
    if (!entry.variant) return never;
    NamedValues texts = entry.row->problem;
    std::erase_if(texts, [&](const auto& axis) { return sizes_.contains(axis.first); });
    const auto [known, is_new] = known_.try_emplace({*entry.variant, entry.device, describe(texts)});
    if (is_new)
      known->second = number_of(rules_.in_c(*dispatch_.variants[*entry.variant], entry.device, texts, sizes_));
    has_inexpressible_ |= known->second == never;
    return known->second;
  }

  // It serves cards and texts that were not measured, so a constraint that reads them rules it out.
  int rule_of_best_single() {
    const DeviceInfo* const device = has_one_device_ ? dispatch_.entries.front().device : nullptr;
    return number_of(rules_.in_c(*dispatch_.variants[dispatch_.best_single], device, {}, sizes_));
  }

  const std::string& cases() const { return cases_; }
  bool has_inexpressible() const { return has_inexpressible_; }

 private:
  static constexpr int never = -1;

  int number_of(const std::optional<std::string>& condition) {
    if (!condition) return never;
    const auto [place, is_new] = numbers_.emplace(*condition, static_cast<int>(numbers_.size()));
    if (is_new) cases_ += fmt::format("    case {}: holds = {}; break;\n", place->second, *condition);
    return place->second;
  }

  const Dispatch& dispatch_;
  const DispatchRules& rules_;
  std::map<std::string, CNumber> sizes_;
  std::map<std::tuple<std::size_t, const DeviceInfo*, std::string>, int> known_;
  std::map<std::string, int> numbers_;
  std::string cases_;
  bool has_one_device_ = true;
  bool has_inexpressible_ = false;
};

constexpr std::string_view lookup_in_c = R"(static inline int {name}_allows(int rule{more_parameters}) {{
  int ok = 1, holds = 0;
 {uses} switch (rule) {{
{cases}    default: break;
  }}
  return holds && ok;
}}
static inline const {name}_variant* {name}({parameters}) {{
  static const struct {{ int variant; int rule;{members} }} measured[] = {{
{entries}  }};
  int best = {name}_allows({single_rule}{arguments}) ? {single} : -1;
  double nearest = 0;
  for (size_t each = 0; each < sizeof measured / sizeof measured[0]; ++each) {{
    double distance = 1;
    int is_equal = 1;
{steps}    if (!is_equal && nearest != 0 && distance >= nearest) continue;
    if (!is_equal && measured[each].variant >= 0 && !{name}_allows(measured[each].rule{arguments})) continue;
    nearest = distance;
    best = measured[each].variant;
    if (is_equal) break;
  }}
  return best < 0 ? NULL : &{name}_variants[best];
}}
)";

void add_lookup(DispatchHeader& header, const Dispatch& dispatch, const DispatchRules& rules, const std::string& name) {
  std::vector<NamedValues> rows;
  rows.reserve(dispatch.entries.size());
  for (const Dispatch::Entry& entry : dispatch.entries) rows.push_back(entry.problem);
  const std::vector<CField> fields = c_fields(rows, {"variant", "rule", "ok", "holds", "measured", "best", "nearest",
                                                     "distance", "is_equal", "each", "strcmp", "size_t"});
  std::string parameters;
  std::string arguments;
  std::string uses;
  std::string steps;
  for (const CField& field : fields) {
    parameters += ", " + field.declaration();
    arguments += ", " + field.name;
    uses += fmt::format(" (void){};\n ", field.name);
    steps += fmt::format(
        fmt::runtime(field.is_text() ? "    if (strcmp({0}, measured[each].{0}) != 0) continue;\n"
                                     : "    distance *= ws_dispatch_ratio((double){0}, (double)measured[each].{0});\n"
                                       "    is_equal &= {0} == measured[each].{0};\n"),
        field.name);
  }
  RuleTable table(dispatch, rules, fields);
  std::string entries;
  for (std::size_t i = 0; const Dispatch::Entry& entry : dispatch.entries) {
    entries += fmt::format("    {{{}, {}{}}},  // {}\n", entry.variant ? fmt::to_string(*entry.variant) : "-1",
                           table.rule_of(entry), c_values(fields, i++),
                           entry.variant ? "loses " + format_percent(entry.loss) : "no variant passed");
  }
  const int single_rule = table.rule_of_best_single();
  if (table.has_inexpressible()) {
    const std::string limit =
        "C cannot express a constraint or skip, so the variants that it concerns serve only measured problems";
    header.warnings.push_back(fmt::format("{}: {}", dispatch.study, limit));
    header.text += fmt::format("// {}.\n", limit);
  }
  header.text += hidden_from_macros(
      fields,
      fmt::format(fmt::runtime(lookup_in_c), fmt::arg("name", name), fmt::arg("more_parameters", parameters),
                  fmt::arg("parameters", fields.empty() ? "void" : parameters.substr(2)),
                  fmt::arg("arguments", arguments), fmt::arg("uses", uses), fmt::arg("cases", table.cases()),
                  fmt::arg("members", c_members(fields)), fmt::arg("entries", entries), fmt::arg("steps", steps),
                  fmt::arg("single_rule", single_rule), fmt::arg("single", dispatch.best_single)));
}

std::string take_function_name(const std::string& study, std::set<std::string>& taken) {
  constexpr std::array endings{"", "_variant", "_variants", "_allows"};
  std::string name = "warpsweep_" + c_characters(study);
  while (std::ranges::any_of(endings, [&](const char* ending) { return taken.contains(name + ending); })) name += '_';
  for (const char* ending : endings) taken.insert(name + ending);
  return name;
}

std::string summary_comment(const Dispatch& dispatch, double allowed_loss) {
  std::set<std::size_t> used;
  std::int64_t served = 0;
  for (const Dispatch::Entry& entry : dispatch.entries) {
    if (!entry.variant) continue;
    used.insert(*entry.variant);
    ++served;
  }
  const std::string gaps = fmt::format(", and has no verified time for {}",
                                       counted(static_cast<std::int64_t>(dispatch.unserved), "problem"));
  return fmt::format(
      "// {}: {} for {}, each within {} of its winner.\n// The best single variant is number {}. It loses at most "
      "{}{}.\n",
      c_text(dispatch.study), counted(std::ssize(used), "variant"), counted(served, "problem"),
      format_percent(allowed_loss), dispatch.best_single, format_percent(dispatch.worst_loss),
      dispatch.unserved > 0 ? gaps : "");
}

}  // namespace

DispatchHeader dispatch_header(const std::vector<Dispatch>& studies, const DispatchRules& rules, double allowed_loss) {
  DispatchHeader header{fmt::format("{}{}#endif\n", dispatch_preamble, c_condition_helpers())};
  std::set<std::string> taken;
  for (const Dispatch& dispatch : studies) {
    const std::string name = take_function_name(dispatch.study, taken);
    header.text += "\n" + summary_comment(dispatch, allowed_loss) + variant_table(dispatch, name);
    add_lookup(header, dispatch, rules, name);
  }
  return header;
}

}  // namespace warpsweep
