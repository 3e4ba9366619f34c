#include "constants/named_constant.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <map>
#include <set>

#include "base/text.h"

namespace warpsweep::constants {
namespace {

constexpr std::int64_t largest_value = 65536;
constexpr std::size_t longest_list = 64;  // In tokens. A '<' may be a comparison, which never closes.

// The names of each template's parameters. A type's is of no use, and does no harm.
using Templates = std::map<std::string, std::vector<std::string>>;

Code list_at(Code code, std::size_t open) {
  return c_code::inside(c_code::between(code, open, open + longest_list), 0);
}

void add_templates(Templates& templates, Code code) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] != "template" || at(code, i + 1) != "<") continue;
    const Code parameters = list_at(code, i + 1);
    std::vector<std::string> names;
    for (const Code each : c_code::split_declarations(parameters))
      names.push_back(at(each, c_code::position(each, "=") - 1));
    const std::size_t start = i + parameters.size() + 3;
    for (std::size_t end = start; end < start + longest_list && !names.empty(); ++end) {
      if (!is_any(at(code, end), "( { : ;") || at(code, end - 1).starts_with("__")) continue;
      templates[at(code, end - 1)] = names;
      break;
    }
  }
}

// Names whose value changes, somewhere in the file.
std::set<std::string> variables_in(Code code) {
  std::set<std::string> names;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (is_any(code[i], "+= -= *= /= <<= >>= |= &= ^= ++ --")) names.insert(at(code, i - 1));
    if (is_any(code[i], "++ --")) names.insert(at(code, i + 1));
    const bool is_plain = is_any(at(code, i + 2), "; , } @") && !is_identifier(at(code, i + 1));
    const bool starts_loop = at(code, i - 3) == "for" || at(code, i - 4) == "for";
    if (code[i] == "=" && (starts_loop || (!is_plain && is_any(at(code, i - 2), "; { } ) : else ."))))
      names.insert(at(code, i - 1));
  }
  return names;
}

class Finder {
 public:
  Finder(const Words& words, std::size_t file, Dialect dialect, const Templates& templates,
         std::map<std::pair<std::string, std::int64_t>, Constant>& found)
      : words_(words), file_(file), dialect_(dialect), templates_(templates), found_(found) {}

  void run() {
    const std::set<std::string> variables =
        dialect_ == Dialect::build_script ? std::set<std::string>() : variables_in(code_);
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (is_identifier(code_[i]) && (at(code_, i - 1) == "define" || !variables.contains(code_[i]))) look_at(i);
    }
  }

 private:
  void look_at(std::size_t i) {
    const std::string& name = code_[i];
    const std::string& before = at(code_, i - 1);
    const std::string& next = at(code_, i + 1);
    const bool is_script = dialect_ == Dialect::build_script;
    if (before == "define" || (is_script && before == "(" && lowercase(at(code_, i - 2)) == "set")) {
      take(name, name, i + 1);
    } else if (is_script && is_any(next, "? :") && at(code_, i + 2) == "=") {
      take(name, name, i + 3);
    } else if (next == "=" && at(code_, i + 2) != "{") {
      before == "." ? take(at(code_, i - 2) + "." + name, at(code_, i - 2), i + 2) : take(name, name, i + 2);
    } else if (is_any(before, "dim3 NDRange") && is_any(next, "( {")) {
      take_list(i + 1, [&](std::size_t axis) { return std::pair(name + "." + "xyz"[axis % 3], name); });
    } else if (next == "{" && is_any(before, "int unsigned size_t uint32_t auto")) {
      take(name, name, i + 2);
    } else if (next == "[" && before == "size_t") {
      const std::size_t open = i + list_at(code_, i + 1).size() + 4;
      if (at(code_, open) == "{")
        take_list(open, [&](std::size_t axis) { return std::pair(fmt::format("{}[{}]", name, axis), name); });
    } else if (next == "<" && templates_.contains(name)) {
      const std::vector<std::string>& names = templates_.at(name);
      take_list(i + 1, [&](std::size_t number) { return std::pair(at(names, number), at(names, number)); });
    }
  }

  void take_list(std::size_t open, const auto& names_for) {
    for (std::size_t number = 0; const Code item : c_code::split_declarations(list_at(code_, open))) {
      const auto [name, token] = names_for(number++);
      const bool is_unused_axis = number > 1 && name != token && at(item, 0) == "1";
      if (item.size() == 1 && !name.empty() && !is_unused_axis) take(name, token, item.data() - code_.data());
    }
  }

  // Where a number stands alone from `start` on, with or without brackets.
  void take(const std::string& name, const std::string& token, std::size_t start) {
    std::size_t i = start;
    while (at(code_, i) == "(") ++i;
    std::size_t end = i + 1;
    for (std::size_t open = i - start; open > 0 && at(code_, end) == ")"; --open) ++end;
    const bool is_option = is_any(at(code_, start - 3), "- D") && at(code_, start - 1) == "=";
    const bool ends_option =
        is_option && end < code_.size() && words_.offsets[end] > words_.offsets[end - 1] + code_[end - 1].size();
    if (is_any(at(code_, end), "+ - * / % << ? | & ^ [ .") && !ends_option) return;
    const std::string& number = at(code_, i);
    if (end < code_.size() && std::isdigit(static_cast<unsigned char>(code_[end][0])) != 0) return;  // As in 1'024.
    std::int64_t value = 0;
    const bool is_hex = number.starts_with("0x");
    const std::size_t length =
        std::from_chars(number.data() + (is_hex ? 2 : 0), number.data() + number.size(), value, is_hex ? 16 : 10).ptr -
        number.data();
    if (value < 1 || value > largest_value || (number[0] == '0' && !is_hex) ||
        number.find_first_not_of("uUlL", length) != std::string::npos)
      return;
    Constant& constant = found_.try_emplace({name, value}, Constant{name, token, value, {}}).first->second;
    constant.places.push_back({file_, words_.offsets[i], length});
  }

  const Words& words_;
  Code code_ = words_.tokens;
  std::size_t file_;
  Dialect dialect_;
  const Templates& templates_;
  std::map<std::pair<std::string, std::int64_t>, Constant>& found_;
};

}  // namespace

std::vector<Constant> find_constants(std::span<const SourceFile> files, std::span<const Words> words) {
  Templates templates;
  for (const Words& each : words) add_templates(templates, each.tokens);
  std::map<std::pair<std::string, std::int64_t>, Constant> found;
  for (std::size_t file = 0; file < files.size(); ++file)
    Finder(words[file], file, files[file].dialect, templates, found).run();
  std::vector<Constant> constants;
  constants.reserve(found.size());
  for (auto& [key, constant] : found) constants.push_back(std::move(constant));
  return constants;
}

}  // namespace warpsweep::constants
