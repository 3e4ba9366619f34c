#include "study/expression/tokens.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace warpsweep {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t word_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && (is_identifier_char(text[length]) || text[length] == '.')) ++length;
  return length;
}

Token number_token(std::string_view text) {
  std::size_t length = word_length(text);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const bool ends_in_e = !is_hex && (text[length - 1] == 'e' || text[length - 1] == 'E');
  if (ends_in_e && length < text.size() && (text[length] == '-' || text[length] == '+')) {
    length += 1 + word_length(text.substr(length + 1));
  }
  Token token{Token::Kind::literal, std::string(text.substr(0, length))};
  std::string digits = token.text.substr(is_hex ? 2 : 0);
  std::erase(digits, '_');
  const char* const last = digits.data() + digits.size();
  std::from_chars_result read{};
  if (is_hex || digits.find_first_of(".eE") == std::string::npos) {
    std::int64_t number = 0;
    read = std::from_chars(digits.data(), last, number, is_hex ? 16 : 10);
    token.value = Value(number);
  } else {
    double number = 0;
    read = std::from_chars(digits.data(), last, number);
    token.value = Value(number);
  }
  if (read.ec == std::errc::result_out_of_range) throw InputError(fmt::format("{} overflows 64 bits", token.text));
  if (read.ec != std::errc() || read.ptr != last) throw InputError(fmt::format("'{}' is not a number", token.text));
  return token;
}

Token word_token(std::string_view text) {
  const std::string word(text.substr(0, word_length(text)));
  if (word == "True" || word == "true") return {Token::Kind::literal, word, Value(true)};
  if (word == "False" || word == "false") return {Token::Kind::literal, word, Value(false)};
  const bool is_keyword =
      word == "and" || word == "or" || word == "not" || word == "in" || word == "if" || word == "else" || word == "for";
  return {is_keyword ? Token::Kind::symbol : Token::Kind::word, word};
}

Token quoted_token(std::string_view text) {
  const std::size_t close = text.find(text.front(), 1);
  if (close == std::string_view::npos) throw InputError("a quote is never closed");
  return {Token::Kind::literal, std::string(text.substr(0, close + 1)), Value(std::string(text.substr(1, close - 1)))};
}

Token symbol_token(std::string_view text) {
  if (text.starts_with("&&") || text.starts_with("||")) throw InputError("write 'and' and 'or', as in Python");
  for (const char* symbol : {"**", "//", "<<", ">>", "<=", ">=", "==", "!="}) {
    if (text.starts_with(symbol)) return {Token::Kind::symbol, symbol};
  }
  if (text.front() == '!') throw InputError("write 'not', as in Python");
  if (text.front() == '?') throw InputError("write 'A if CONDITION else B', as in Python");
  if (text.front() == '=') throw InputError("write '==' to compare");
  if (std::string_view("+-*/%&|^~<>()[],").find(text.front()) == std::string_view::npos) {
    throw InputError(fmt::format("unexpected '{}'", text.substr(0, text.find(' '))));
  }
  return {Token::Kind::symbol, std::string(1, text.front())};
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (text.empty()) break;
    if (is_digit(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1]))) {
      tokens.push_back(number_token(text));
    } else if (is_identifier_char(text[0])) {
      tokens.push_back(word_token(text));
    } else if (text[0] == '\'' || text[0] == '"') {
      tokens.push_back(quoted_token(text));
    } else {
      tokens.push_back(symbol_token(text));
    }
    text.remove_prefix(tokens.back().text.size());
  }
  tokens.emplace_back();
  return tokens;
}

}  // namespace warpsweep
