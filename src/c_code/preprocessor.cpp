#include "c_code/preprocessor.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>

#include "base/error.h"
#include "base/size_limits.h"
#include "base/source_text.h"
#include "base/text.h"

namespace warpsweep::c_code {
namespace {

struct Macro {
  Tokens body;
  std::optional<Tokens> parameters;
};

class Preprocessor {
 public:
  explicit Preprocessor(const Language& language) {
    for (const std::string& definition : language.predefined_macros) define(definition);
  }

  Preprocessed run(std::string_view text) {
    for (const std::string& line : split(boost::erase_all_copy(without_comments(text), "\\\n"), '\n')) {
      if (const auto directive = read_directive(line)) {
        follow(*directive);
      } else if (is_active()) {
        std::ranges::move(c_tokens(line), std::back_inserter(pending_));
      }
    }
    flush();
    return std::move(result_);
  }

 private:
  enum class Branch { taken, waiting, done };

  bool is_active() const { return branches_.empty() || branches_.back() == Branch::taken; }

  void flush() {
    expand(pending_, result_.tokens, 0);
    pending_.clear();
  }

  void follow(const Directive& directive) {
    const auto& [word, rest] = directive;
    const auto decide = [&] { return holds(directive) ? Branch::taken : Branch::waiting; };
    if (is_any(word, "if ifdef ifndef")) {
      branches_.push_back(is_active() ? decide() : Branch::done);
    } else if (is_any(word, "elif else") && !branches_.empty()) {
      branches_.back() = branches_.back() == Branch::waiting ? decide() : Branch::done;
    } else if (word == "endif" && !branches_.empty()) {
      branches_.pop_back();
    } else if (is_any(word, "define undef") && is_active()) {
      flush();
      word == "define" ? define(rest) : void(macros_.erase(rest));
    }
    guarded_ = word == "ifndef" ? rest : "";
  }

  void define(const std::string& text) {
    const Tokens tokens = c_tokens(text);
    const std::string& name = at(tokens, 0);
    // These say more by name than by what they stand for.
    if (!is_identifier(name) || name.starts_with("ws_") || name == "WS_BOUNDS") return;
    Macro macro;
    std::size_t body_start = 1;
    if (text.starts_with(name + "(")) {
      macro.parameters.emplace();
      for (const Code parameter : split_at(inside(tokens, 1), ","))
        macro.parameters->push_back(at(parameter, 0) == "..." ? "__VA_ARGS__" : at(parameter, 0));
      body_start = closing(tokens, 1) + 1;
    }
    std::ranges::copy(between(tokens, body_start, tokens.size()), std::back_inserter(macro.body));
    const auto number = name == guarded_ && !macro.parameters ? constant_value(macro.body) : std::nullopt;
    if (number) {
      result_.macros[name] = number;
      macro.body = {name};
    }
    macros_[name] = std::move(macro);
  }

  bool holds(const Directive& directive) {
    if (directive.word == "else") return true;
    if (directive.word.ends_with("def")) return macros_.contains(directive.rest) == (directive.word == "ifdef");
    const Tokens written = c_tokens(directive.rest);
    Tokens asked;
    for (std::size_t i = 0; i < written.size(); ++i) {
      asked.push_back(written[i]);
      if (written[i] != "defined") continue;
      const bool has_brackets = at(written, i + 1) == "(";
      asked.back() = macros_.contains(at(written, i + (has_brackets ? 2 : 1))) ? "1" : "0";
      i += has_brackets ? 3 : 1;
    }
    Tokens condition;
    expand(asked, condition, 0);
    for (std::string& token : condition) {
      if (is_identifier(token))
        token = result_.macros.contains(token) ? std::to_string(result_.macros[token].value_or(0)) : "0";
    }
    return constant_value(condition).value_or(0) != 0;
  }

  void spend(const std::string& token) {
    bytes_ += token.size();
    if (bytes_ > limits::source_bytes) throw InputError("the macros expand past the limit of 16 MiB");
  }

  // Appends to `output`, joining the tokens on either side of a ##.
  void substitute(const Macro& macro, Code call, std::size_t depth, Tokens& output) {
    const std::vector<Code> arguments = split_at(call, ",");
    for (std::size_t i = 0; i < macro.body.size(); ++i) {
      const std::string& token = macro.body[i];
      if (token == "##") continue;
      const std::size_t index = macro.parameters ? position(*macro.parameters, token) : arguments.size();
      Tokens part{token};
      if (macro.parameters && index < macro.parameters->size()) {
        part.clear();
        const std::size_t end = token == "__VA_ARGS__" ? arguments.size() : std::min(index + 1, arguments.size());
        for (std::size_t k = index; k < end; ++k) {
          if (k > index) part.emplace_back(",");
          expand(arguments[k], part, depth + 1);
        }
      }
      if (at(macro.body, i - 1) == "##" && !output.empty() && !part.empty()) {
        part.front().insert(0, output.back());
        output.pop_back();
      }
      for (std::string& each : part) spend(output.emplace_back(std::move(each)));
    }
  }

  void expand(Code code, Tokens& output, std::size_t depth) {
    if (depth > limits::nesting) throw InputError("the macros are nested deeper than the limit of 64");
    for (std::size_t i = 0; i < code.size(); ++i) {
      spend(code[i]);
      const auto found = macros_.find(code[i]);
      if (found == macros_.end() || has(open_, code[i]) || (found->second.parameters && at(code, i + 1) != "(")) {
        output.push_back(code[i]);
        continue;
      }
      Tokens body;
      substitute(found->second, found->second.parameters ? inside(code, i + 1) : Code(), depth, body);
      if (found->second.parameters) i = closing(code, i + 1);
      open_.push_back(found->first);
      expand(body, output, depth + 1);
      open_.pop_back();
    }
  }

  std::map<std::string, Macro> macros_;
  std::vector<Branch> branches_;
  std::string guarded_;
  Tokens open_;
  Tokens pending_;
  std::size_t bytes_ = 0;
  Preprocessed result_;
};

}  // namespace

Preprocessed preprocess(std::string_view text, const Language& language) { return Preprocessor(language).run(text); }

}  // namespace warpsweep::c_code
