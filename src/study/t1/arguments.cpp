#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "study/expression/scope.h"
#include "study/t1/data.h"

namespace warpsweep {
namespace {

std::string t1_name(const JsonNode& argument) { return argument.find("Name") ? argument.at("Name").text() : ""; }

bool is_marked_output(const JsonNode& argument) {
  return argument.find("Output") && argument.at("Output").value().truthy();
}

class T1Arguments {
 public:
  T1Arguments(const JsonNode& kernel, T1Translation& translation)
      : arguments_(kernel.items_at("Arguments")),
        references_(kernel.items_at("ReferenceArguments")),
        translation_(translation) {}

  void translate() {
    for (std::size_t i = 0; i < arguments_.size(); ++i) translate_argument(i);
    for (const JsonNode& reference : references_) translate_reference(reference);
  }

 private:
  // A name is optional in T1, and may be any text.
  std::string name_at(std::size_t index) const {
    const std::string name = t1_name(arguments_[index]);
    const bool is_usable = is_identifier(name) && std::ranges::count(arguments_, name, t1_name) == 1;
    return is_usable ? name : fmt::format("argument_{}", index);
  }

  void translate_argument(std::size_t index) {
    const JsonNode& argument = arguments_[index];
    const std::string path = fmt::format("arguments[{}]", index);
    if (const auto order = argument.find("Order"); order && order->value() != Value(static_cast<std::int64_t>(index)))
      throw order->error("arguments are passed in the order of the list; sort it");
    translation_.put(path, {{"name", name_at(index)}, {"type", t1_element_type(argument).name()}}, argument);
    translation_.warn_of_other_keys(argument, {"Name", "Type", "TypeSize", "Size", "MemoryType", "MemType", "Order",
                                               "AccessType", "Output", "FillType", "FillValue", "DataSource"});

    const std::string memory = t1_choice(argument, "MemoryType", {"Vector", "Scalar", "Local", "Symbol"}, "Vector");
    const bool is_scalar = memory == "Scalar" || (memory == "Symbol" && !argument.find("Size"));
    // Without symbols, a lone value is an ordinary argument.
    const bool is_constant =
        (memory == "Symbol" || t1_choice(argument, "MemType", {"Global", "Constant"}, "Global") == "Constant") &&
        (!is_scalar || translation_.backend->has_constant_symbols);
    if (is_constant || memory == "Local")
      translation_.put(path + ".space", is_constant ? "constant" : "shared", argument);
    if (is_scalar) {
      t1_choice(argument, "FillType", {"Constant"}, "Constant");
      translation_.put(path + ".value", t1_expression(argument.at("FillValue")), argument.at("FillValue"));
      return;
    }
    translation_.put(path + ".count", t1_count(argument, translation_), argument.find("Size").value_or(argument));
    if (memory == "Local") return;
    translation_.put(path + ".role", is_constant ? "input" : role_of(argument), argument);
    translate_fill(argument, path + ".fill");
  }

  // References, or else the marks, say which of the written buffers are results.
  std::string role_of(const JsonNode& argument) const {
    const std::string access = t1_choice(argument, "AccessType", {"ReadOnly", "WriteOnly", "ReadWrite"}, "ReadWrite");
    const bool is_target = std::ranges::any_of(
        references_, [&](const JsonNode& reference) { return reference.at("TargetName").text() == t1_name(argument); });
    if (access == "ReadOnly" && !is_target && !is_marked_output(argument)) return "input";
    const bool goes_by_marks = argument.find("Output") || std::ranges::any_of(arguments_, is_marked_output);
    const bool is_result = references_.empty() ? !goes_by_marks || is_marked_output(argument) : is_target;
    if (!is_result) return "scratch";
    return access == "WriteOnly" ? "output" : "inout";
  }

  void translate_fill(const JsonNode& argument, const std::string& path) {
    const std::string kind =
        t1_choice(argument, "FillType", {"Constant", "Random", "Generator", "BinaryRaw"}, "Constant");
    const auto value = argument.find("FillValue");
    if (kind == "Constant") {
      translation_.put(path, value ? "(" + t1_expression(*value) + ")" : "zero", value.value_or(argument));
    } else if (kind != "Random") {
      translation_.put(path, {{"file", t1_data_file(argument, argument, translation_)}}, argument.at("DataSource"));
    } else if (value && !translation_.is_kernel_tuners) {  // Only for KTT is it the upper bound.
      translation_.put(path, {{"random", {0, t1_expression(*value)}}}, *value);
    } else {
      translation_.put(path, "random", argument);
    }
  }

  void translate_reference(const JsonNode& reference) {
    const JsonNode target = reference.at("TargetName");
    const auto found = std::ranges::find(arguments_, target.text(), t1_name);
    if (found == arguments_.end()) throw target.error(fmt::format("no argument is named '{}'", target.text()));
    const std::string path = "verify.expected." + name_at(found - arguments_.begin());
    if (translation_.origins.contains(path)) throw target.error("this argument has a reference already");
    translation_.origins["verify"] = target.where();
    translation_.put(path, t1_data_file(reference, *found, translation_), reference);
    translation_.warn_of_other_keys(reference, {"Name", "TargetName", "FillType", "FillValue", "DataSource",
                                                "ValidationMethod", "ValidationThreshold"});
    if (reference.find("ValidationThreshold")) translate_tolerance(reference);
  }

  void translate_tolerance(const JsonNode& reference) {
    const std::string method = t1_choice(reference, "ValidationMethod",
                                         {"SideBySideComparison", "SideBySideRelativeComparison", "AbsoluteDifference"},
                                         "SideBySideComparison");
    if (method == "AbsoluteDifference")
      translation_.warn(reference.at("ValidationMethod"), "the threshold limits each difference, not their sum");
    const JsonNode origin = reference.at("ValidationThreshold");
    const double threshold = Scope().real(origin.expression());
    const auto tolerance =
        method == "SideBySideRelativeComparison" ? std::pair{threshold, 0.0} : std::pair{0.0, threshold};
    if (tolerance_ && tolerance_ != tolerance)
      throw origin.error("all outputs share one tolerance; give the references the same method and threshold");
    tolerance_ = tolerance;
    translation_.put("verify.rtol", tolerance.first, origin);
    translation_.put("verify.atol", tolerance.second, origin);
  }

  std::vector<JsonNode> arguments_;
  std::vector<JsonNode> references_;
  T1Translation& translation_;
  std::optional<std::pair<double, double>> tolerance_;  // Relative and absolute.
};

}  // namespace

void translate_t1_arguments(const JsonNode& kernel, T1Translation& translation) {
  T1Arguments(kernel, translation).translate();
}

}  // namespace warpsweep
