#include "commands/init/config_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "study/expression/blank.h"

namespace warpsweep::init {
namespace {

std::string in_quotes(const std::string& text) {
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    throw InputError(fmt::format("'{}' is not UTF-8, so a config cannot name it", text));
  }
}

std::string json_list(const Tokens& texts) {
  Tokens items;
  for (const std::string& text : texts) items.push_back(in_quotes(text));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

template <class Pairs>
void add_members(Tokens& members, const Pairs& pairs, auto to_json) {
  for (const auto& [name, value] : pairs) members.push_back(fmt::format("{}: {}", in_quotes(name), to_json(value)));
}

std::string json_object(const Tokens& members) { return fmt::format("{{ {} }}", fmt::join(members, ", ")); }

std::string number_or_blank(const std::optional<std::int64_t>& value) {
  return value ? fmt::to_string(*value) : in_quotes(blank_mark);
}

class ConfigWriter {
 public:
  explicit ConfigWriter(const KernelInputs& inputs) : inputs_(inputs) {}

  ConfigText write(const Draft& draft) {
    line("// Written by 'warpsweep init'. Check each line marked \"guess\". A list in place of a value sweeps it.");
    open("{");
    if (draft.studies.size() == 1) {
      write_study(draft.studies.front());
    } else {
      open("\"studies\": [");
      for (const StudyDraft& study : draft.studies) {
        open("{");
        member("name", in_quotes(study.name));
        write_study(study);
        close(&study == &draft.studies.back() ? "}" : "},");
      }
      close("]");
    }
    close("}");
    return std::move(config_);
  }

 private:
  void line(const std::string& text) {
    config_.text += std::string(2 * depth_, ' ') + text + "\n";
    if (text.find(in_quotes(blank_mark)) != std::string::npos)
      config_.blanks.push_back(fmt::format("{}: line {}", kernel_, std::ranges::count(config_.text, '\n')));
  }

  void open(const std::string& text) {
    line(text);
    ++depth_;
  }

  void close(const std::string& text) {
    --depth_;
    line(text);
  }

  std::string comment(const std::string& subject, const std::string& remark) {
    constexpr std::string_view mark = "guess: ";
    if (remark.starts_with(mark))
      config_.guesses.push_back(fmt::format("{}: {}: {}", kernel_, subject, remark.substr(mark.size())));
    return remark.empty() ? "" : "  // " + remark;
  }

  void member(const std::string& key, const std::string& json, const std::string& remark = "") {
    line(fmt::format("\"{}\": {},{}", key, json, comment(key, remark)));
  }

  void write_axes(const StudyDraft& study) {
    Tuning tuning = study.tuning;
    HostMacros given = inputs_.macros;
    std::erase_if(tuning.parameters, [&](const auto& parameter) { return given.contains(parameter.first); });
    for (const char* side : {"WG_X", "WG_Y", "WG_Z"}) given.erase(side);
    for (const auto& [name, side] : tuning.defines) given.erase(name);
    Tokens problem;
    add_members(problem, study.problem, number_or_blank);
    member("problem", json_object(problem), "guess: the values");
    Tokens parameters;
    add_members(parameters, given, as_parameter);
    add_members(parameters, tuning.types, in_quotes);
    add_members(parameters, tuning.parameters, number_or_blank);
    if (!parameters.empty())
      member("parameters", json_object(parameters), "guess: the values; all must give one result");
    Tokens defines;
    add_members(defines, tuning.defines, in_quotes);
    if (!defines.empty()) member("defines", json_object(defines), "guess: these follow the work-group");
    member("work_group", tuning.shapes.empty() ? in_quotes("auto") : json_list(tuning.shapes), tuning.shapes_reason);
    if (study.needs_powers_of_two && tuning.shapes.empty())
      member("constraints", R"(["1024 % WG_X == 0"])", "guess: it needs a power of two");
    else if (!study.constraints.empty())
      member("constraints", json_list(study.constraints), "guess: it does not test its index");
    if (!tuning.cluster.empty()) member("cluster", in_quotes(tuning.cluster));
  }

  void write_study(const StudyDraft& study) {
    kernel_ = study.name;
    Tokens kernel{"\"file\": " + in_quotes(inputs_.file), "\"name\": " + in_quotes(study.tuning.kernel_name)};
    if (!inputs_.preludes.empty()) kernel.push_back("\"prelude\": " + json_list(inputs_.preludes));
    if (!inputs_.include_dirs.empty()) kernel.push_back("\"include_dirs\": " + json_list(inputs_.include_dirs));
    member("kernel", json_object(kernel));
    write_axes(study);
    Tokens grid;
    for (const Product& size : study.grid) grid.push_back(size.text());
    if (study.is_cooperative) {
      member("cooperative", "true");
      member("groups", R"({ "waves": 1 })", "guess: as many as the card holds at once");
    } else {
      member(study.grid_counts_groups ? "groups" : "global_size", json_list(grid),
             fmt::format("guess: one {} for each", study.grid_counts_groups ? "group" : "thread"));
    }
    if (!study.shared_bytes.empty())
      member("shared_bytes", in_quotes(study.shared_bytes), "guess: one element per thread");
    line(R"(// For GB/s, give what one run reads and writes as "bytes".)");
    if (study.own_shape.empty()) {
      line("// The variants are checked against each other. To check them against a plain kernel:");
      line(R"(// "verify": { "kernel": "NAME" },)");
    } else {
      const std::string shape = R"("work_group": )" + in_quotes(study.own_shape);
      member("baseline", json_object({shape}), "the source's own shape");
      member("verify", json_object({R"("kernel": )" + in_quotes(study.name), shape}));
    }
    open("\"arguments\": [");
    write_arguments(study.arguments);
    close("]");
  }

  void write_arguments(const std::vector<ArgumentDraft>& arguments) {
    for (const ArgumentDraft& argument : arguments) {
      const std::string comma = &argument == &arguments.back() ? "" : ",";
      Tokens keys;
      add_members(keys, argument.keys, std::identity());
      if (argument.fields.empty()) {
        const std::string guesses = fmt::to_string(fmt::join(argument.guesses, "; "));
        line(json_object(keys) + comma +
             comment(argument.keys.front().second, guesses.empty() ? "" : "guess: " + guesses));
        continue;
      }
      open(fmt::format("{{ {}, \"fields\": [", fmt::join(keys, ", ")));
      write_arguments(argument.fields);
      close("] }" + comma);
    }
  }

  const KernelInputs& inputs_;
  ConfigText config_;
  std::string kernel_;
  std::size_t depth_ = 0;
};

}  // namespace

ConfigText config_text(const Draft& draft, const KernelInputs& inputs) { return ConfigWriter(inputs).write(draft); }

}  // namespace warpsweep::init
