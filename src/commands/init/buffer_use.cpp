#include "commands/init/buffer_use.h"

#include <set>

#include "base/text.h"

namespace warpsweep::init {
namespace {

constexpr std::size_t longest_statement = 200;

// The innermost bracket that is open at `i`, within its statement.
std::optional<std::size_t> enclosing(Code code, std::size_t i) {
  int depth = 0;
  for (std::size_t k = i - 1; k < i && i - k < longest_statement && !is_any(code[k], "; { }"); --k) {
    depth += int{is_any(code[k], ") ]")} - int{is_any(code[k], "( [")};
    if (depth < 0) return k;
  }
  return std::nullopt;
}

// The variable that gets the expression which starts at `i`.
std::string assigned_from(Code code, std::size_t i) {
  while (is_any(at(code, i - 1), "( &")) --i;
  return at(code, i - 1) == "=" ? at(code, i - 2) : "";
}

class UseFinder {
 public:
  UseFinder(const std::string& path, Code code) : code_(code), names_{path} {
    if (const std::size_t dot = path.rfind('.'); dot != std::string::npos) owner_ = path.substr(0, dot);
  }

  BufferUse find() {
    for (std::size_t i = 0; i < code_.size(); ++i) {
      const std::string& token = code_[i];
      const bool is_accessor =
          !owner_.empty() && (token == owner_ || token.starts_with(owner_ + ".")) && at(code_, i + 1) == "(";
      if (is_accessor || (names_.contains(token) && (at(code_, i + 1) != "=" || is_dereferenced(i))))
        visit(i, is_accessor);
      if (values_.contains(token) && at(code_, i - 1) == "[") use_.holds_indexes = true;
    }
    return use_;
  }

 private:
  bool is_dereferenced(std::size_t i) const {
    return at(code_, i - 1) == "*" && is_any(at(code_, i - 2), "; { } ) ( = , else +=");
  }

  // Returns where the element's expression ends, or nothing where only the pointer is meant.
  std::optional<std::size_t> read_offsets(Code rest, bool is_accessor) {
    const auto add = [&](Code offset) { use_.offsets.emplace_back(offset.begin(), offset.end()); };
    std::size_t end = is_accessor ? closing(rest, 1) + 1 : 1;
    if (is_any(at(rest, end), "+ +=")) {
      const std::size_t stop = next_stop(rest, end + 1, "; ,");
      add(between(rest, end + 1, stop));
      end = stop;
    }
    std::size_t bracket = end;
    while (at(rest, bracket) == ")") ++bracket;
    if (at(rest, bracket) == "[") {
      add(inside(rest, bracket));
      return closing(rest, bracket) + 1;
    }
    return (is_accessor && rest[0] == owner_) || at(rest, end) == "->" ? std::optional(end) : std::nullopt;
  }

  void visit(std::size_t i, bool is_accessor) {
    const Code rest = between(code_, i, i + longest_statement);
    std::optional<std::size_t> end = read_offsets(rest, is_accessor);
    std::size_t start = i;
    while (at(code_, start - 1) == "(" && !is_identifier(at(code_, start - 2))) --start;
    if (!end && is_dereferenced(start))
      end = start == i ? 1 : closing(between(code_, start, i + longest_statement), 0) + 1 - (i - start);
    const auto open = enclosing(code_, start);
    if (end && at(code_, start - 1) != "&") {
      note_access(rest, *end);
      use_.holds_indexes |= open && code_[*open] == "[";
      values_.insert(assigned_from(code_, i));
    } else if (const std::string alias = assigned_from(code_, i); !alias.empty()) {
      names_.insert(alias);
    } else if (open) {
      note_call(*open);
    }
  }

  void note_access(Code rest, std::size_t end) {
    while (is_any(at(rest, end), ". -> [")) end = rest[end] == "[" ? closing(rest, end) + 1 : end + 2;
    const std::string& next = at(rest, end);
    use_.is_written |= is_any(next, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
    use_.is_read |= next != "=";
  }

  void note_call(std::size_t open) {
    const std::string& function = at(code_, open - 1);
    if (function.starts_with("atom") || function.starts_with("ws_atomic")) {
      use_.atomic = lowercase(function);
    } else if (function.starts_with("vload") || function.starts_with("vstore")) {
      const bool stores = function.starts_with("vstore");
      (stores ? use_.is_written : use_.is_read) = true;
      const std::vector<Code> arguments = split_at(inside(code_, open), ",");
      if (arguments.size() < 2) return;
      const Code offset = arguments[arguments.size() - 2];
      const std::string lanes = function.substr(function.find_last_not_of("0123456789") + 1);
      Tokens scaled{lanes.empty() ? "1" : lanes, "*", "("};
      scaled.insert(scaled.end(), offset.begin(), offset.end());
      scaled.emplace_back(")");
      use_.offsets.push_back(std::move(scaled));
    } else if (function == "__ldg") {
      use_.is_read = true;
    } else if (!is_any(function, "if while sizeof")) {
      use_.is_handed_on = true;
    }
  }

  Code code_;
  std::set<std::string> names_;
  std::set<std::string> values_;  // Variables that hold one of its elements.
  std::string owner_;             // The struct that holds it, whose methods reach it too.
  BufferUse use_;
};

}  // namespace

BufferUse find_use(const std::string& path, const Body& body) { return UseFinder(path, body.code).find(); }

}  // namespace warpsweep::init
