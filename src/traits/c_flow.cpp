#include "traits/c_flow.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"

namespace warpsweep::flow {
namespace {

using namespace c_code;

// A value, or a place that can be read and written.
struct Operand {
  enum class Kind : std::uint8_t { value, variable, memory };
  Kind kind = Kind::value;
  Name name = Flow::nothing;  // For memory, its address.
  int arrays = 0;             // How many more subscripts lead to an element.
};

int precedence_of(const std::string& mark) {
  constexpr std::array levels{"= += -= *= /= %= &= |= ^= <<= >>=",
                              "?",
                              "||",
                              "&&",
                              "|",
                              "^",
                              "&",
                              "== !=",
                              "< > <= >=",
                              "<< >>",
                              "+ -",
                              "* / %"};
  const auto* level = std::ranges::find_if(levels, [&](const char* marks) { return is_any(mark, marks); });
  return level == levels.end() ? 0 : static_cast<int>(level - levels.begin()) + 1;
}

Op op_of(const std::string& mark) {
  if (is_any(mark, "< > <= >=")) return Op::compare;
  if (is_any(mark, "<< <<=")) return Op::shift_left;
  if (is_any(mark, "* *=")) return Op::multiply;
  if (is_any(mark, "- -= --")) return Op::subtract;
  return is_any(mark, "+ += ++") ? Op::add : Op::other;
}

Bits pointee_of(Code type) {
  for (const std::string& word : type) {
    const std::string lane = word.substr(0, word.find_first_of("12348"));
    if (lane == "half") return Bits::f16;
    if (is_any(lane, "float double")) return lane == "float" ? Bits::f32 : Bits::f64;
  }
  return Bits::integer;
}

// It knows no types: a name that is no variable and is not called starts a declaration or a cast.
class CReader {
 public:
  explicit CReader(const Outline& outline) : outline_(outline) {}

  Flow read(const Function& kernel) {
    std::vector<Name> arguments;
    for (const Code parameter : split_at(kernel.parameters, ",")) {
      const bool is_local = has(parameter, "local") || has(parameter, "__local");
      const bool is_memory = std::ranges::any_of(parameter, [](const std::string& word) {
        return word == "*" || (word.starts_with("image") && word.ends_with("_t"));
      });
      const Name global = is_memory ? flow_.argument({arguments.size()}) : flow_.fresh();
      arguments.push_back(is_local ? Flow::shared_memory : global);
    }
    call(kernel, arguments);
    return std::move(flow_);
  }

 private:
  using Scope = std::map<std::string, Operand>;

  // Of the function that is being read.
  struct Frame {
    std::vector<Scope> scopes;
    Name result = Flow::nothing;
    std::vector<Name> conditions;  // Of the branches around the statement.
    std::vector<std::vector<Name>> loop_exits;
    std::vector<Stretch> after_returns;
    bool has_just_returned = false;
  };

  // Counts how deep the reader is, and how much it has done.
  class Descent {
   public:
    explicit Descent(CReader& reader) : reader_(reader) {
      constexpr std::size_t deepest = 400;
      constexpr std::size_t most_work = 4'000'000;
      if (reader.depth_ >= deepest || ++reader.work_ > most_work) throw InputError("the kernel is too intricate");
      ++reader.depth_;
    }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --reader_.depth_; }

   private:
    CReader& reader_;
  };

  Name call(const Function& function, const std::vector<Name>& arguments) {
    Frame outer = std::exchange(frame_, {.scopes = {Scope()}, .result = flow_.fresh()});
    for (std::size_t i = 0; const Code written : split_at(function.parameters, ",")) {
      const Tokens parameter = without_attributes(written);
      const Name name = flow_.compute(Op::copy, {i < arguments.size() ? arguments[i++] : Flow::nothing});
      frame_.scopes.back()[at(parameter, position(parameter, "[") - 1)] = {Operand::Kind::variable, name};
    }
    // Atomic sums of floats are made of these.
    if (std::ranges::any_of(function.body, [](const std::string& word) { return word.ends_with("xchg"); })) {
      if (has(function.body, "float") || has(function.parameters, "float")) flow_.traits.atomic_float_bytes = 4;
      if (has(function.body, "double") || has(function.parameters, "double")) flow_.traits.atomic_float_bytes = 8;
    }
    block(function.body);
    for (const Stretch& rest : frame_.after_returns)
      flow_.guarded.push_back({rest.first_step, flow_.steps.size(), rest.conditions});
    return std::exchange(frame_, std::move(outer)).result;
  }

  const Operand* variable(const std::string& name) const {
    for (const auto& scope : std::views::reverse(frame_.scopes)) {
      if (const auto found = scope.find(name); found != scope.end()) return &found->second;
    }
    return nullptr;
  }

  void block(Code code) {
    frame_.scopes.emplace_back();
    while (!code.empty()) statement(code);
    frame_.scopes.pop_back();
  }

  static Code take(Code& code, std::size_t count) {
    const Code taken = between(code, 0, count);
    code = between(code, count, code.size());
    return taken;
  }

  static Code take_brackets(Code& code) { return inside(take(code, closing(code, 0) + 1), 0); }

  void statement(Code& code) {
    const Descent descent(*this);
    const std::string word = at(code, 0);
    if (word == "{") return block(take_brackets(code));
    if (is_any(word, "if switch for while __attribute__ _Pragma") && at(code, 1) == "(") {
      take(code, 1);
      const Code head = take_brackets(code);
      if (is_any(word, "for while")) return loop(head, code);
      const Name condition = flow_.compute(Op::other, {value_of(head)});
      if (is_any(word, "if switch")) branches(condition, code);
    } else if (is_any(word, "else do")) {
      take(code, 1);
      statement(code);
    } else if (word == "case" || at(code, 1) == ":") {
      take(code, next_stop(code, 0, ":") + 1);
    } else {
      const Code simple = take(code, next_stop(code, 0, ";"));
      take(code, 1);
      simple_statement(simple);
    }
  }

  void branches(Name condition, Code& code) {
    const std::size_t first = flow_.steps.size();
    frame_.conditions.push_back(condition);
    frame_.has_just_returned = false;
    statement(code);
    if (frame_.has_just_returned && frame_.conditions.size() == 1) {
      frame_.after_returns.push_back({flow_.steps.size(), 0, {condition}});
    } else {
      flow_.guarded.push_back({first, flow_.steps.size(), {condition}});
    }
    if (const std::size_t other = flow_.steps.size(); at(code, 0) == "else") {
      statement(code);
      flow_.guarded.push_back({other, flow_.steps.size()});  // A failed test of an index protects nothing.
    }
    frame_.conditions.pop_back();
    frame_.has_just_returned = false;
  }

  void loop(Code head, Code& code) {
    const std::vector<Code> parts = split_at(head, ";");
    const auto part = [&](std::size_t i) { return i < parts.size() ? parts[i] : Code(); };
    const bool is_for = has(head, ";");
    frame_.scopes.emplace_back();
    if (is_for) simple_statement(part(0));
    const std::size_t first = flow_.steps.size();
    const Name condition = flow_.compute(Op::other, {value_of(part(is_for ? 1 : 0))});
    const std::size_t body = flow_.steps.size();
    frame_.loop_exits.push_back({condition});
    statement(code);
    value_of(part(2));
    flow_.guarded.push_back({body, flow_.steps.size(), {condition}});
    flow_.loops.push_back({first, flow_.steps.size(), std::move(frame_.loop_exits.back())});
    frame_.loop_exits.pop_back();
    frame_.scopes.pop_back();
    frame_.has_just_returned = false;
  }

  void note_exit(const std::string& word) {
    frame_.has_just_returned = word == "return";
    const std::size_t open = frame_.loop_exits.size();
    const std::size_t left = is_any(word, "return goto") ? open : std::min<std::size_t>(open, word == "break" ? 1 : 0);
    for (std::vector<Name>& exits : std::span(frame_.loop_exits).last(left))
      std::ranges::copy(frame_.conditions, std::back_inserter(exits));
  }

  void simple_statement(Code written) {
    const Tokens code = without_attributes(written);
    const std::string& word = at(code, 0);
    note_exit(word);
    flow_.traits.acts_elsewhere |= word == "static" && !has(code, "constant") && !has(code, "__constant");
    if (word == "return") return flow_.assign(frame_.result, Op::copy, {value_of(between(code, 1, code.size()))});
    if (is_any(word, "asm __asm__")) call_built_in(flow_, word, {});
    const bool declares =
        is_identifier(word) && variable(word) == nullptr && (is_identifier(at(code, 1)) || is_any(at(code, 1), "* {"));
    if (!declares) return void(value_of(code));
    const std::vector<Code> declarators = split_at(code, ",");
    const Code first = declarators.front().first(next_stop(declarators.front(), 0, "="));
    const bool is_local = has(first, "local") || has(first, "__local");
    for (const Code declarator : declarators) declare(declarator, is_local);
  }

  void declare(Code declarator, bool is_local) {
    const std::size_t equals = next_stop(declarator, 0, "=");
    const Code head = declarator.first(equals);
    const Code start = head.first(next_stop(head, 0, "["));
    const auto backwards = std::views::reverse(start);
    const auto name = std::ranges::find_if(backwards, [](const auto& word) { return is_identifier(word); });
    if (name == backwards.end()) return;
    Operand declared{Operand::Kind::variable, flow_.fresh()};
    constexpr std::int64_t most_items = 1 << 20;
    std::int64_t items = 1;
    for (Code rest = head.subspan(start.size()); at(rest, 0) == "["; ++declared.arrays)
      items =
          std::min(items * std::clamp<std::int64_t>(outline_.value_of(take_brackets(rest)).value_or(0), 0, most_items),
                   most_items);
    const bool is_shared = is_local && !has(start, "*");
    if (is_shared || declared.arrays > 0) {
      declared.kind = Operand::Kind::memory;
      declared.name = is_shared ? Flow::shared_memory : Flow::private_memory;
      if (is_shared && declared.arrays > 0) flow_.traits.add_shared_array(items);
    }
    if (equals < declarator.size()) write(declared, value_of(declarator.subspan(equals + 1)));
    frame_.scopes.back()[*name] = declared;
  }

  Name read(const Operand& operand) {
    if (operand.kind != Operand::Kind::memory || operand.arrays > 0) return operand.name;
    return flow_.compute(Op::load, {operand.name});
  }

  void write(const Operand& place, Name value) {
    if (place.kind == Operand::Kind::memory) flow_.compute(Op::store, {place.name, value});
    if (place.kind == Operand::Kind::variable) flow_.assign(place.name, Op::copy, {value});
  }

  // Of a list of expressions. What is not understood is passed over, and all its names go into the value.
  Name value_of(Code code) {
    std::vector<Name> values;
    while (!code.empty()) {
      values.push_back(read(expression(code, 1)));
      if (at(code, 0) == ",") take(code, 1);
    }
    return values.size() == 1 ? values.front() : flow_.compute(Op::other, std::move(values));
  }

  Operand expression(Code& code, int least_precedence) {
    const Descent descent(*this);
    Operand left = unary(code);
    for (int precedence = 0; (precedence = precedence_of(at(code, 0))) >= least_precedence;) {
      const std::string mark = take(code, 1).front();
      if (mark == "?") {
        const Name condition = read(left);
        const Name either = read(expression(code, 1));
        take(code, 1);
        left = {.name = flow_.compute(Op::other,
                                      {flow_.compute(Op::compare, {condition}), either, read(expression(code, 2))})};
        continue;
      }
      const bool assigns = precedence == 1;
      Name value = read(expression(code, assigns ? 1 : precedence + 1));
      if (mark != "=") value = flow_.compute(op_of(mark), {read(left), value});
      if (assigns) write(left, value);
      left = {.name = value};
    }
    return left;
  }

  Operand count(const Operand& place, const std::string& mark) {
    write(place, flow_.compute(op_of(mark), {read(place), flow_.number(1)}));
    return place;
  }

  // A variable whose address is taken lives in private memory too.
  Name address_of(const Operand& place) {
    if (place.kind != Operand::Kind::variable) return place.name;
    flow_.compute(Op::store, {Flow::private_memory, place.name});
    flow_.assign(place.name, Op::load, {Flow::private_memory});
    return Flow::private_memory;
  }

  bool is_cast(Code code) const {
    const Code type = inside(code, 0);
    const std::string& next = at(code, closing(code, 0) + 1);
    const auto is_part = [&](const std::string& word) {
      return word == "*" || (is_identifier(word) && !variable(word));
    };
    const bool is_pointer = at(type, type.size() - 1) == "*";
    return !type.empty() && std::ranges::all_of(type, is_part) &&
           (is_pointer || next == "(" || next == "{" || (!next.empty() && is_identifier_char(next[0])));
  }

  Operand unary(Code& code) {
    const Descent descent(*this);
    if (at(code, 0) == "(" && is_cast(code)) {
      const Code type = take_brackets(code);
      const Name value = read(unary(code));
      if (!has(type, "*")) return {.name = value};
      const Name pointer = flow_.compute(Op::copy, {value});
      flow_.mark_last(pointee_of(type));
      return {.name = pointer};
    }
    if (!is_any(at(code, 0), "* & - + ! ~ ++ --")) return postfix(primary(code), code);
    const std::string mark = take(code, 1).front();
    const Operand operand = unary(code);
    if (mark == "*") return {Operand::Kind::memory, read(operand)};
    if (mark == "&") return {.name = address_of(operand)};
    return mark.size() == 2 ? count(operand, mark) : Operand{.name = flow_.compute(Op::other, {read(operand)})};
  }

  Operand primary(Code& code) {
    if (is_any(at(code, 0), "( {")) {
      Code inner = take_brackets(code);
      const Operand first = inner.empty() ? Operand{} : expression(inner, 1);
      return inner.empty() ? first : Operand{.name = flow_.compute(Op::other, {read(first), value_of(inner)})};
    }
    const std::string word = at(take(code, 1), 0);
    if (const Operand* known = variable(word)) return *known;
    if (!word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) != 0)
      return {.name = flow_.number(std::strtoull(word.c_str(), nullptr, 0))};
    if (!is_identifier(word) || at(code, 0) != "(") return {.name = flow_.named(word)};
    std::vector<Name> arguments;
    for (const Code argument : split_at(take_brackets(code), ",")) arguments.push_back(value_of(argument));
    std::vector<Name> results;  // It may be overloaded.
    for (const Function& function : outline_.functions) {
      if (function.name == word) results.push_back(call(function, arguments));
    }
    if (results.empty()) return {.name = call_built_in(flow_, word, arguments)};
    return {.name = flow_.compute(results.size() == 1 ? Op::copy : Op::other, results)};
  }

  Operand postfix(Operand operand, Code& code) {
    while (is_any(at(code, 0), "[ . -> ++ --")) {
      if (at(code, 0) == "[") {
        const Name address = flow_.compute(Op::add, {read(operand), value_of(take_brackets(code))});
        operand = {Operand::Kind::memory, address, std::max(operand.arrays - 1, 0)};
        continue;
      }
      const std::string mark = take(code, 1).front();
      if (is_any(mark, "++ --")) {
        count(operand, mark);
        continue;
      }
      take(code, 1);
      if (mark == "->") operand = {Operand::Kind::memory, read(operand)};
      // A member that is subscripted is an array within its struct.
      if (at(code, 0) == "[") operand = {Operand::Kind::memory, address_of(operand), 1};
      for (Code rest = code; at(rest, 0) == "[" && (take_brackets(rest), at(rest, 0) == "[");) ++operand.arrays;
    }
    return operand;
  }

  const Outline& outline_;
  Flow flow_;
  Frame frame_;
  std::size_t depth_ = 0;
  std::size_t work_ = 0;
};

}  // namespace

Flow flow_of(const Function& kernel, const Outline& outline) { return CReader(outline).read(kernel); }

}  // namespace warpsweep::flow
