#include "ptx/listing.h"

#include <algorithm>
#include <array>
#include <map>

namespace warpsweep::ptx {
namespace {

using Location = std::array<std::uint64_t, 3>;  // A file's number, a line and a column.

Location read_location(Cursor& cursor) {
  Location location{};
  for (std::uint64_t& number : location) number = literal_bits(cursor.take()).value_or(0);
  return location;
}

// With line information, most labels only mark where inlined code begins.
std::set<std::string_view> jump_targets(Tokens body) {
  std::set<std::string_view> targets;
  for (Cursor cursor(body); !cursor.done();) {
    const std::string_view token = cursor.take();
    if (token != "bra" && token != "bra.uni" && token != ".branchtargets") continue;
    for (const std::string_view target : cursor.take_statement()) targets.insert(target);
  }
  return targets;
}

unsigned address_bits_of(const Statement& statement, const std::map<std::string_view, unsigned>& register_bits) {
  std::string_view name;
  for (const Tokens operand : statement.operands) {
    if (operand.size() > 2 && operand.front() == "[") name = operand[1];
  }
  auto found = register_bits.find(name);
  if (found == register_bits.end()) found = register_bits.find(name.substr(0, name.find_last_not_of("0123456789") + 1));
  return found == register_bits.end() ? 0 : found->second;
}

}  // namespace

Listing::Listing(std::string ptx, const std::set<std::string>& kernels)
    : text(std::move(ptx)), tokens(tokenize(text)), outline(read_outline(tokens)) {
  for (const Function& function : outline.functions) {
    if (!function.is_defined || function.body.empty() ||
        (function.is_kernel && !kernels.contains(std::string(function.name))))
      continue;
    listed_.insert(&function);
    read_body(function);
  }
  find_places();
}

void Listing::read_body(const Function& function) {
  const std::set<std::string_view> targets = jump_targets(function.body);
  std::map<std::string_view, unsigned> register_bits;
  const std::size_t entry_block = blocks;
  bool starts_block = true;
  for (Cursor cursor(function.body); !cursor.done();) {
    if (cursor.skip("{") || cursor.skip("}") || cursor.skip(";")) continue;
    if (cursor.peek(1) == ":") {
      starts_block |= targets.contains(cursor.take());
      cursor.take();
      continue;
    }
    const Tokens words = cursor.take_statement();
    if (words.front() == ".reg") {
      for (const Variable& variable : read_variables(words)) register_bits[variable.name] = variable.type.bits;
    }
    if (words.front().starts_with('.')) continue;
    blocks += starts_block ? 1 : 0;
    Instruction& added = instructions.emplace_back(
        Instruction{read_statement(words), offset_of(words.front()), 0, blocks - 1, entry_block});
    if (function.is_kernel) added.place.kernel = function.name;
    added.address_bits = address_bits_of(added, register_bits);
    starts_block = added.name == "bra" || added.name == "brx" || added.name == "ret" || added.name == "exit";
  }
}

// Code that was inlined from a library belongs to the user's line that called it.
void Listing::find_places() {
  std::map<std::uint64_t, std::string> files;
  for (std::size_t at = text.find(".file"); at != std::string::npos; at = text.find(".file", at + 1)) {
    const std::vector<std::string_view> words =
        tokenize(std::string_view(text).substr(at + 5, text.find('\n', at) - at - 5));
    if (words.size() >= 2 && words[1].size() > 2)
      files[literal_bits(words[0]).value_or(0)] = words[1].substr(1, words[1].size() - 2);
  }
  std::map<Location, Place> places;
  Place place;
  auto instruction = instructions.begin();
  for (std::size_t start = 0, number = 1; instruction != instructions.end(); ++number) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line = std::string_view(text).substr(start, end - start);
    if (const std::size_t at = line.find(".loc");
        at == line.find_first_not_of(" \t") && at != std::string_view::npos && !line.substr(at).starts_with(".local")) {
      const std::vector<std::string_view> words = tokenize(line.substr(at + 4));
      Cursor own(words);
      Cursor caller(Tokens(std::ranges::find(words, "inlined_at"), words.end()));
      const Location location = read_location(own);
      if (counting::is_library(files[location[0]])) {
        place = caller.skip("inlined_at") ? places[read_location(caller)] : Place{};
      } else if (location[1] > 0) {
        place = {files[location[0]], static_cast<std::int64_t>(location[1])};
      }
      places[location] = place;
    }
    for (; instruction != instructions.end() && instruction->offset <= end; ++instruction) {
      instruction->ptx_line = number;
      instruction->place = {place.file, place.line, instruction->place.kernel};
    }
    start = end + 1;
  }
}

}  // namespace warpsweep::ptx
