#include "study/config/json_syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/size_limits.h"
#include "base/text.h"
#include "study/expression/expression.h"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

// Builds the document from the parser's events, which alone show duplicate keys and how a number was written.
class DocumentBuilder : public nlohmann::json_sax<Json> {
 public:
  DocumentBuilder(std::string_view text, std::string file_name)
      : text_(text), stream_(std::string(text)), file_name_(std::move(file_name)) {}

  Json build() {
    Json::sax_parse(stream_, this, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool flag) override { return add(flag); }
  bool number_integer(std::int64_t number) override { return add(number); }
  bool number_unsigned(std::uint64_t number) override { return add(number); }
  bool number_float(double number, const std::string& written) override {
    const Value value = number_as_written(number, written);
    return value.is_integer() ? add(value.integer()) : add(number);
  }
  bool string(std::string& text) override {
    if (text.find('\0') != std::string::npos) fail(position(), "text cannot hold the character \\u0000");
    return add(text);
  }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    if (open_.back()->contains(name)) fail(position(), fmt::format("duplicate key '{}'", name));
    if (open_.back()->size() >= limits::names)
      fail(position(), fmt::format("more keys than the limit of {}", limits::names));
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t offset, const std::string& token, const Json::exception& error) override {
    const std::string_view message = error.what();
    const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
    if (says("unexpected ']'; expected '['") || says("unexpected '}'; expected string")) {
      fail(offset, "a trailing comma before this bracket; remove the comma");
    }
    if (says("ill-formed UTF-8")) fail(offset, "the text is not UTF-8; save the file as UTF-8");
    if (says("forbidden character after backslash")) fail(offset, "a lone backslash; write paths with /");
    if (says("unexpected end of input") || says("an empty input"))
      fail(offset, open_.empty() ? "the file is empty" : "the file ends before a bracket is closed");
    const std::string_view rest = text_.substr(std::clamp<std::size_t>(offset, 1, text_.size()) - 1);
    if (rest.starts_with('\'') || rest.starts_with("“") || rest.starts_with("”"))
      fail(offset, "JSON takes straight double quotes only");
    if (rest.starts_with("\u00a0")) fail(offset, "a no-break space; type a plain one");
    const std::size_t cause = message.find(" - ");
    fail(offset, cause == std::string_view::npos ? fmt::format("cannot read '{:.80}'", token)
                                                 : fmt::format("{:.200}", message.substr(cause + 3)));
  }

 private:
  std::size_t position() { return stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in); }

  [[noreturn]] void fail(std::size_t offset, const std::string& problem) const {
    const std::string_view before = text_.substr(0, std::max<std::size_t>(offset, 1) - 1);
    const std::size_t line_start = before.rfind('\n') + 1;  // 0 on the first line.
    throw LocatedError(fmt::format("{}: line {}, column {}", file_name_, std::ranges::count(before, '\n') + 1,
                                   before.size() - line_start + 1),
                       problem);
  }

  Json& place(Json value) {
    if (open_.empty()) return root_ = std::move(value);
    Json& parent = *open_.back();
    return parent.is_array() ? parent.emplace_back(std::move(value)) : (parent[key_] = std::move(value));
  }

  bool add(Json value) {
    place(std::move(value));
    return true;
  }

  bool open(Json container) {
    if (open_.size() >= limits::nesting)
      fail(position(), fmt::format("nested deeper than the limit of {}", limits::nesting));
    open_.push_back(&place(std::move(container)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  std::istringstream stream_;
  std::string file_name_;
  Json root_;
  std::vector<Json*> open_;
  std::string key_;
};

}  // namespace

Json parse_config_json(std::string_view text, const std::string& file_name) {
  refuse_wide_text(text, file_name);
  return DocumentBuilder(text, file_name).build();
}

}  // namespace warpsweep
