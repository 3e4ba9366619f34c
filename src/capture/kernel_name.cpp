#include "capture/kernel_name.h"

#include <algorithm>
#include <optional>

#include "capture/words.h"

namespace warpsweep::capture {
namespace {

// A function, a class or a lambda within a kernel's name.
struct Mention {
  std::string word;  // For a lambda, that of the function around it.
  std::string lambda_number;
  bool is_librarys = false;
  int depth = 0;
  bool is_lambda() const { return !lambda_number.empty(); }
};

std::string word_of(const std::string& segment) { return segment.substr(0, segment.find_first_of("<($ ")); }

bool is_built_in(const std::string& word) {
  const std::string stem = word.substr(0, word.find_first_of("1234"));
  return word.empty() || std::isalpha(static_cast<unsigned char>(word[0])) == 0 ||
         is_any_of(stem, {"void", "bool",  "true",     "false",     "char",     "short",   "int",
                          "long", "float", "double",   "signed",    "unsigned", "uchar",   "ushort",
                          "uint", "ulong", "longlong", "ulonglong", "dim",      "decltype"});
}

// They describe the data or the tuning, and not the work.
bool is_plumbing(const std::string& word) {
  return holds_any(word, {"olicy", "_ptr", "Calculator", "Metadata"}) || is_any_of(word, {"View", "pointer", "array"});
}

void add_segment(Mention& own, const std::string& segment) {
  if (own.is_lambda()) return;
  if (segment.starts_with("{lambda")) {
    own.lambda_number = segment.substr(segment.rfind('#') + 1, segment.rfind('}') - segment.rfind('#') - 1);
    return;
  }
  // Thrust calls each of its own "functor", within a namespace such as "__fill".
  const std::string word = word_of(segment);
  const std::string scope = own.word.substr(std::min(own.word.find_first_not_of('_'), own.word.size()));
  if (word != "operator") own.word = word == "functor" && !scope.empty() ? scope + "_functor" : word;
}

// Adds the name itself, and then all within its template arguments.
void add_mentions(std::vector<Mention>& all, const std::string& name, int depth) {
  constexpr int deepest = 32;
  std::vector<std::string> segments = outer_parts(name.substr(name.starts_with(' ') ? 1 : 0), ':');
  std::erase(segments, "");
  if (segments.empty() || depth > deepest || name.ends_with('*')) return;
  const std::string space = segments.size() > 1 ? segments.front() : "";
  constexpr std::string_view libraries = " std cuda thrust cub Kokkos RAJA at at_cuda_detail c10 cudnn cute ";
  Mention own{.is_librarys = space.starts_with("cutlass") || holds_any(libraries, {" " + space + " "}), .depth = depth};
  for (const std::string& segment : segments) {
    add_segment(own, segment);
    if (depth > 0 && is_plumbing(word_of(segment)) && own.is_librarys) return;
  }
  if (depth > 0 && (is_built_in(own.word) || (is_plumbing(own.word) && !own.is_lambda()))) return;
  all.push_back(own);
  for (const std::string& segment : segments) {
    const std::size_t open = word_of(segment).size();
    if (open == segment.size() || segment[open] != '<') continue;
    const std::string rest = outer_parts(segment.substr(open + 1), '>').front();
    for (const std::string& argument : outer_parts(rest, ',')) add_mentions(all, argument, depth + 1);
  }
}

bool only_runs_its_argument(const Mention& kernel) {
  return holds_any(kernel.word, {"static_kernel", "dynamic_kernel", "kernel_agent", "transform_kernel",
                                 "parallel_launch", "elementwise_kernel", "apply_kernel", "forall"}) ||
         is_any_of(kernel.word, {"reduce_kernel", "Kernel", "Kernel2", "device_kernel"});
}

// The innermost is the most particular.
std::optional<Mention> librarys_work_in(const std::vector<Mention>& arguments) {
  std::optional<Mention> found;
  for (const Mention& each : arguments) {
    const bool is_work = each.is_lambda() || holds_any(each.word, {"unctor", "Op", "Agent", "ViewFill", "ViewCopy"});
    if (is_work && (!found || each.depth > found->depth)) found = each;
  }
  return found;
}

std::string telling_words(std::vector<Mention> all) {
  const Mention kernel = all.front();
  all.erase(all.begin());
  auto users = std::ranges::find_if(all, [](const Mention& each) { return !each.is_librarys && each.is_lambda(); });
  if (users == all.end() && kernel.is_librarys) users = std::ranges::find(all, false, &Mention::is_librarys);
  if (users == all.end()) {
    const bool is_generic = kernel.is_librarys && only_runs_its_argument(kernel);
    return (is_generic ? librarys_work_in(all) : std::nullopt).value_or(kernel).word;
  }
  std::string words = users->word;
  if (users->is_lambda()) words += "_lambda" + (users->lambda_number == "1" ? "" : users->lambda_number);
  return kernel.is_librarys && !only_runs_its_argument(kernel) ? words + "_" + kernel.word : words;
}

}  // namespace

std::vector<std::string> outer_parts(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  for (int depth = 0; const char c : text) {
    if (c == separator && depth == 0) {
      parts.emplace_back();
      continue;
    }
    depth += int{c == '(' || c == '<' || c == '{'} - int{c == ')' || c == '>' || c == '}'};
    parts.back() += c;
  }
  return parts;
}

std::string readable_name(std::string demangled) {
  for (std::size_t at = 0; (at = demangled.find("[abi:", at)) != std::string::npos;)
    demangled.erase(at, std::min(demangled.find(']', at), demangled.size()) - at + 1);
  return without(std::move(demangled), "_3clocals_3e::");
}

std::string short_name(const std::string& full_name) {
  constexpr std::size_t longest = 60;
  std::vector<Mention> all;
  add_mentions(all, full_name, 0);
  std::string name = all.empty() ? "" : telling_words(std::move(all)).substr(0, longest);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name.empty() ? "kernel" : name;
}

}  // namespace warpsweep::capture
