#include "report/dispatch_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"

namespace warpsweep {
namespace {

constexpr std::string_view dispatch_preamble = R"(// Written by 'warpsweep report --format dispatch'.
// Each function gives the variant of the nearest measured problem, where sizes are near by their ratio. Text must be
// equal, or else it gives the best single variant. A variant was verified only on the problems that were measured.
// Where none passed on the nearest problem, it gives NULL.
#pragma once

#include <string.h>

#ifndef WARPSWEEP_RATIO
#define WARPSWEEP_RATIO
static inline double warpsweep_ratio(double a, double b) {
  const double low = a < b ? a : b, high = a < b ? b : a;
  return low > 0 ? high / low : 1 + high - low;
}
#endif
)";

// Question marks could form a trigraph.
std::string c_literal(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char c : text)
    literal += c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' ? fmt::format("\\{:03o}", c)
                                                                       : std::string(1, static_cast<char>(c));
  return literal + '"';
}

// Keeps the names of one scope apart from each other and from the languages' words.
class CNames {
 public:
  explicit CNames(const std::string& own_words) {
    for (const std::string& word :
         split(own_words + " auto bool break case char class const continue default delete do double else enum extern "
                           "false float for goto if inline int long namespace new operator private public register "
                           "restrict return short signed sizeof static struct switch template this true typedef union "
                           "unsigned using virtual void volatile while xor",
               ' '))
      taken_.insert(word);
  }

  std::string operator()(std::string name) {
    std::ranges::replace_if(name, [](char c) { return !is_identifier_char(c); }, '_');
    while (!taken_.insert(name).second) name += '_';
    return name;
  }

 private:
  std::set<std::string> taken_;
};

struct CField {
  std::string name;
  std::string type;
  std::vector<std::string> values;

  bool is_text() const { return type.ends_with('*'); }
  std::string declaration() const { return type + " " + name; }
};

// One for each axis. A number that a rival lacks is 0.
std::vector<CField> c_fields(const std::vector<NamedValues>& rows, CNames names) {
  std::vector<CField> fields;
  for (std::size_t axis = 0; axis < rows.front().size(); ++axis) {
    const auto any = [&](const auto& test) {
      return std::ranges::any_of(rows, [&](const NamedValues& row) { return test(row[axis].second); });
    };
    const bool is_text = any([](const Value& value) { return !value.is_number() && value != Value(""); });
    const bool is_real = any([](const Value& value) { return value.kind() == Value::Kind::real; });
    const char* const number_type = is_real ? "double" : "long long";
    CField& field = fields.emplace_back(CField{names(rows.front()[axis].first), is_text ? "const char*" : number_type});
    for (const NamedValues& row : rows) {
      const Value& value = row[axis].second;
      const std::string number = is_real ? fmt::to_string(value.real()) : fmt::to_string(value.integer());
      field.values.push_back(is_text ? c_literal(value.display()) : number);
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

std::string variant_table(const Dispatch& dispatch, const std::string& name) {
  std::vector<NamedValues> rows;
  for (const Row* row : dispatch.variants) rows.emplace_back(row->parameters).emplace_back("memory", row->memory);
  const std::vector<CField> fields = c_fields(rows, CNames("index work_group"));
  std::string text = fmt::format(
      "typedef struct {{ int index; int work_group[3];{1} }} {0}_variant;\n"
      "static const {0}_variant {0}_variants[] = {{\n",
      name, c_members(fields));
  for (std::size_t i = 0; i < rows.size(); ++i)
    text += fmt::format("  {{{}, {{{}}}{}}},\n", i, fmt::join(dispatch.variants[i]->work_group.sizes, ", "),
                        c_values(fields, i));
  return text + "};\n";
}

std::string lookup_function(const Dispatch& dispatch, const std::string& name) {
  std::vector<NamedValues> rows;
  rows.reserve(dispatch.entries.size());
  for (const Dispatch::Entry& entry : dispatch.entries) rows.push_back(entry.problem);
  const std::vector<CField> fields = c_fields(rows, CNames("variant measured best nearest distance each strcmp"));
  std::vector<std::string> parameters;
  std::string steps;
  for (const CField& field : fields) {
    parameters.push_back(field.declaration());
    steps += fmt::format(
        fmt::runtime(field.is_text() ? "    if (strcmp({0}, measured[each].{0}) != 0) continue;\n"
                                     : "    distance *= warpsweep_ratio((double){0}, (double)measured[each].{0});\n"),
        field.name);
  }
  std::string entries;
  for (std::size_t i = 0; const Dispatch::Entry& entry : dispatch.entries) {
    entries +=
        fmt::format("    {{{}{}}},  // {}\n", entry.variant ? fmt::to_string(*entry.variant) : "-1",
                    c_values(fields, i++), entry.variant ? "loses " + format_percent(entry.loss) : "no variant passed");
  }
  return fmt::format(R"(static inline const {0}_variant* {0}({1}) {{
  static const struct {{ int variant;{2} }} measured[] = {{
{3}  }};
  int best = {4};
  double nearest = 0;
  for (size_t each = 0; each < sizeof measured / sizeof measured[0]; ++each) {{
    double distance = 1;
{5}    if (nearest == 0 || distance < nearest) nearest = distance, best = measured[each].variant;
  }}
  return best < 0 ? NULL : &{0}_variants[best];
}}
)",
                     name, fields.empty() ? "void" : fmt::to_string(fmt::join(parameters, ", ")), c_members(fields),
                     entries, dispatch.best_single, steps);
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
      c_literal(dispatch.study), counted(std::ssize(used), "variant"), counted(served, "problem"),
      format_percent(allowed_loss), dispatch.best_single, format_percent(dispatch.worst_loss),
      dispatch.unserved > 0 ? gaps : "");
}

}  // namespace

std::string dispatch_header(const std::vector<Dispatch>& studies, double allowed_loss) {
  std::string text(dispatch_preamble);
  CNames names("warpsweep_ratio");
  for (const Dispatch& dispatch : studies) {
    const std::string name = names("warpsweep_" + dispatch.study);
    names(name + "_variant");
    names(name + "_variants");
    text += "\n" + summary_comment(dispatch, allowed_loss) + variant_table(dispatch, name) +
            lookup_function(dispatch, name);
  }
  return text;
}

}  // namespace warpsweep
