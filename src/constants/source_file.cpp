#include "constants/source_file.h"

#include <algorithm>

#include "base/text.h"
#include "capture/words.h"

namespace warpsweep::constants {
namespace {

// Whatever is blanked or marked keeps its length, so offsets stay those of the file.
void blank(std::string& text, std::size_t start, std::size_t end) {
  std::fill(text.begin() + static_cast<std::ptrdiff_t>(start), text.begin() + static_cast<std::ptrdiff_t>(end), ' ');
}

std::size_t end_of(std::string_view text, std::string_view mark, std::size_t start) {
  const std::size_t found = text.find(mark, start);
  return found == std::string_view::npos ? text.size() : found + mark.size();
}

std::size_t end_of_quotes(std::string_view text, std::size_t start) {
  std::size_t i = start + 1;
  while (i < text.size() && text[i] != text[start] && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
  return std::min(i + 1, text.size());
}

struct Literal {
  std::string contents;  // With blanks in place of its quotes.
  bool is_string = true;
};

// With the literals that follow it and so belong to it.
Literal joined_literal(std::string_view text) {
  std::string contents;
  for (std::size_t start = 0; start < text.size() && text[start] == text[0];
       start = text.find_first_not_of(" \t\r\n\\", contents.size())) {
    const std::size_t end = end_of_quotes(text, start);
    contents.resize(start + 1, ' ');
    contents += text.substr(start + 1, end - start - 1);
    contents.back() = ' ';
  }
  for (std::size_t i = 0; (i = contents.find('\\', i)) != std::string::npos && i + 1 < contents.size(); i += 2) {
    if (contents[i + 1] != '\n' && contents[i + 1] != '\r')
      contents.replace(i, 2, contents[i + 1] == 'n' ? " \n" : "  ");
  }
  return {contents};
}

Literal literal_between(std::string_view text, std::size_t open_length, std::string_view close) {
  std::string contents(text.substr(0, end_of(text, close, open_length)));
  blank(contents, contents.size() - std::min(close.size(), contents.size()), contents.size());
  blank(contents, 0, std::min(open_length, contents.size()));
  return {contents};
}

// What starts at the front of the text, if it is a comment or a literal.
std::optional<Literal> literal_at(std::string_view text, char before, Dialect dialect) {
  constexpr std::size_t longest_raw_mark = 18;
  const auto comment = [](std::size_t length) { return Literal{std::string(length, ' '), false}; };
  const bool is_c = dialect == Dialect::c;
  if (text.starts_with(is_c ? "//" : "#")) return comment(std::min(text.find('\n'), text.size()));
  if (dialect == Dialect::build_script) return std::nullopt;
  if (is_c && text.starts_with("/*")) return comment(end_of(text, "*/", 2));
  if (!is_c && (text.starts_with(R"(""")") || text.starts_with("'''")))
    return literal_between(text, 3, text.substr(0, 3));
  if (is_c && text.starts_with("R\"")) {
    if (const std::size_t open = text.substr(0, longest_raw_mark + 1).find('('); open != std::string_view::npos)
      return literal_between(text, open + 1, ")" + std::string(text.substr(2, open - 2)) + '"');
  }
  if (text[0] == '"' || (text[0] == '\'' && !is_c)) return joined_literal(text);
  // Within a number, it only groups the digits.
  if (text[0] == '\'' && !is_identifier_char(before)) return comment(end_of_quotes(text, 0));
  return std::nullopt;
}

void mark_line_ends(std::string& text, Dialect dialect) {
  bool needs_mark = dialect != Dialect::c;
  for (std::size_t i = 0; i < text.size(); ++i) {
    needs_mark |= text[i] == '#';
    if (text[i] == '\\') {
      const std::size_t end = text.compare(i, 3, "\\\r\n") == 0 ? i + 3 : i + 1 + int{text.compare(i, 2, "\\\n") == 0};
      blank(text, i, end);
    } else if (text[i] == '\n') {
      text[i] = needs_mark ? *line_end : ' ';
      needs_mark = dialect != Dialect::c;
    } else if (text[i] == '"' || text[i] == '\'' || static_cast<unsigned char>(text[i]) >= 0x80) {
      text[i] = ' ';
    }
  }
}

std::string bare_code(std::string text, Dialect dialect, bool opens_strings) {
  std::vector<std::pair<std::size_t, std::string>> embedded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto literal = literal_at(std::string_view(text).substr(i), i == 0 ? ' ' : text[i - 1], dialect);
    if (!literal) continue;
    if (opens_strings && literal->is_string &&
        capture::holds_any(literal->contents, {"kernel void", "__kernel", "__global__", "#define", "-D"}))
      embedded.emplace_back(i, bare_code(literal->contents, Dialect::c, false));
    blank(text, i, i + literal->contents.size());
    i += literal->contents.size() - 1;
  }
  mark_line_ends(text, dialect);
  for (const auto& [start, code] : embedded) text.replace(start, code.size(), code);
  return text;
}

}  // namespace

std::optional<Dialect> dialect_of(const std::filesystem::path& file) {
  const std::string ending = lowercase(file.extension().string());
  if (ending == ".in") return dialect_of(file.stem());  // A build makes the file from it.
  const std::string name = lowercase(file.filename().string());
  if (is_any(ending, ".c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .inc .inl .tpp .cu .cuh .cl .clh .ocl .hip"))
    return Dialect::c;
  if (ending == ".py") return Dialect::python;
  if (is_any(ending, ".mk .cmake .sh") || name.starts_with("makefile") ||
      is_any(name, "gnumakefile cmakelists.txt meson.build"))
    return Dialect::build_script;
  return std::nullopt;
}

Words words_of(const SourceFile& file) {
  const std::string code = bare_code(file.text + '\n', file.dialect, true);
  Words words{c_code::c_tokens(code), {}};
  for (std::size_t end = 0; std::string & token : words.tokens) {
    const std::size_t start = words.offsets.emplace_back(code.find(token, end));
    end = start + token.size();
    // The name in -DNAME.
    const bool is_option = start > 0 && code[start - 1] == '-' && (start < 2 || !is_identifier_char(code[start - 2]));
    if (is_option && token.size() > 1 && token[0] == 'D' && code[end] == '=') token.erase(0, 1);
  }
  return words;
}

}  // namespace warpsweep::constants
