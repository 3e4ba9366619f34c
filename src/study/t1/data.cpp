#include "study/t1/data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "study/expression/scope.h"
#include "study/expression/tokens.h"
#include "study/t1/generated_folder.h"

namespace warpsweep {
namespace {

constexpr std::int64_t generated_limit_bytes = std::int64_t{4} << 30U;

// The count for the first value of each parameter. Should another variant's differ, the file's size is refused.
std::int64_t t1_first_count(const JsonNode& argument, const T1Translation& translation) {
  const Expression count(t1_count(argument, translation), argument.find("Size").value_or(argument).where());
  const auto lets = translation.config.value("let", nlohmann::ordered_json::object());
  const Expression problem_size(lets.value("ProblemSize", "[]"), count.where());
  Scope scope;
  scope.define("ProblemSize", problem_size);
  for (const auto& [name, values] : translation.parameters) scope.set(name, values.list().front());
  return scope.integer(count, 1);
}

std::string generated_bytes(const Expression& generator, Scalar scalar, std::int64_t count) {
  Scope scope;
  Scope::Slot& index = scope.slot("i");
  const Scope::Bound bound = scope.bind(generator);
  std::string bytes;
  bytes.reserve(count * bytes_of(scalar));
  for (std::int64_t i = 0; i < count; ++i) {
    scope.set(index, Value(i));
    const auto bits = std::bit_cast<std::array<char, 8>>(encode(scalar, scope.evaluate(bound)));
    bytes.append(bits.data(), bytes_of(scalar));
  }
  return bytes;
}

std::string generated_file(const JsonNode& formula, ElementType type, std::int64_t count) {
  namespace fs = std::filesystem;
  if (count > generated_limit_bytes / type.bytes())
    throw formula.error(fmt::format("generated data is limited to {}", format_bytes(generated_limit_bytes)));
  const std::string text = is_float(type.scalar) ? t1_expression(formula) : "int(" + t1_expression(formula) + ")";
  const fs::path path = generated_folder() / digest(fmt::format("{}\n{}\n{}", type.name(), count, text));
  std::error_code ignored;
  if (std::cmp_not_equal(file_size(path, ignored), count * type.bytes())) {
    const std::string bytes = located(formula.where(), [&] {
      return generated_bytes(Expression(text, formula.where()), type.scalar, count * type.lanes);
    });
    create_directories(path.parent_path(), ignored);
    write_atomically(path, bytes);
  }
  // The name says what it holds. A new date would make a resume or a merge take it for other data.
  last_write_time(path, fs::file_time_type::clock::from_sys(std::chrono::sys_seconds{}), ignored);
  return path;
}

}  // namespace

ElementType t1_element_type(const JsonNode& argument) {
  // In kernels these are vectors of 32-bit integers, and in T1 they count bits.
  static const std::map<std::string, std::string> bit_counted{
      {"int8", "i8"}, {"uint8", "u8"}, {"int16", "i16"}, {"uint16", "u16"}};
  const JsonNode node = argument.at("Type");
  const std::string name = lowercase(trimmed(node.text()));
  if (name == "custom") throw node.error("a custom type is not supported; a config of warpsweep's own takes structs");
  const ElementType type = located(
      node.where(), [&] { return parse_element_type(bit_counted.contains(name) ? bit_counted.at(name) : name); });
  if (const auto size = argument.find("TypeSize"); size && Scope().integer(size->expression(), 0) != type.bytes())
    throw size->error(fmt::format("{} has {}, not {}", name, counted(type.bytes(), "byte"), size->dump()));
  return type;
}

std::string t1_count(const JsonNode& argument, const T1Translation& translation) {
  if (const auto source = argument.find("DataSource");
      source && !argument.find("Size") && argument.at("FillType").text() == "BinaryRaw") {
    std::error_code failure;
    const auto bytes = file_size(translation.folder / source->text(), failure);
    if (failure) throw source->error(fmt::format("{}: {}", source->text(), failure.message()));
    return fmt::to_string(bytes / t1_element_type(argument).bytes());
  }
  // max(P) is over all of P's values. P itself stays in, for a larger one given by --set.
  const std::vector<Token> tokens = tokenize(t1_expression(argument.at("Size")));
  std::vector<std::string> words;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    words.push_back(tokens[i].text);
    const Value* values = translation.values_of(tokens[i].text);
    if (!values || i < 2 || tokens[i - 1].text != "(" || tokens[i + 1].text != ")") continue;
    if (tokens[i - 2].text != "max" && tokens[i - 2].text != "min") continue;
    Scope scope;
    scope.set("values", *values);
    words.push_back(", " + scope.text(Expression(tokens[i - 2].text + "(values)", argument.at("Size").where())));
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string t1_data_file(const JsonNode& source, const JsonNode& argument, const T1Translation& translation) {
  const std::string kind = t1_choice(source, "FillType", {"Constant", "Generator", "BinaryRaw"}, "");
  if (kind == "BinaryRaw") return source.at("DataSource").text();
  return generated_file(source.at(kind == "Constant" ? "FillValue" : "DataSource"), t1_element_type(argument),
                        t1_first_count(argument, translation));
}

}  // namespace warpsweep
