#include "results/saved_json.h"

#include <algorithm>
#include <array>
#include <istream>
#include <nlohmann/json.hpp>
#include <span>

#include "base/error.h"

namespace warpsweep {
namespace {

// The library's own builder takes time that grows with the square of an object's size.
class SavedJsonBuilder {
  using Json = nlohmann::ordered_json;

 public:
  Json build(std::string_view text) {
    Json::sax_parse(text, this);
    return std::move(values_.front().second);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(std::int64_t number) { return add(number); }
  bool number_unsigned(std::uint64_t number) { return add(number); }
  bool number_float(double number, const std::string& /*written*/) { return add(number); }
  bool string(const std::string& text) { return add(text); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) { return open(Json::array()); }

  bool key(const std::string& name) {
    key_ = name;
    return true;
  }

  // Filled at once: an object searches itself for each key that is inserted, and copies its members as it grows.
  bool end_object() {
    auto& members = innermost().second.get_ref<Json::object_t&>();
    members.reserve(contents().size());
    for (auto& [name, value] : contents()) members.emplace_back(std::move(name), std::move(value));
    return close();
  }

  bool end_array() {
    auto& items = innermost().second.get_ref<Json::array_t&>();
    items.reserve(contents().size());
    for (auto& [name, value] : contents()) items.push_back(std::move(value));
    return close();
  }

  template <class Error>
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const Error& error) {
    throw Error(error);
  }

 private:
  using Member = std::pair<std::string, Json>;

  Member& innermost() { return values_[open_.back()]; }
  std::span<Member> contents() { return std::span(values_).subspan(open_.back() + 1); }

  bool add(Json value) {
    values_.emplace_back(std::move(key_), std::move(value));
    return true;
  }

  bool open(Json container) {
    constexpr std::size_t deepest = 100;
    if (open_.size() > deepest) throw InputError("it is nested too deeply");
    open_.push_back(values_.size());
    values_.emplace_back(std::move(key_), std::move(container));
    return true;
  }

  bool close() {
    values_.resize(open_.back() + 1);
    open_.pop_back();
    return true;
  }

  std::vector<Member> values_;     // The open containers, each followed by what it will hold.
  std::vector<std::size_t> open_;  // Where those containers are.
  std::string key_;
};

class RowCutter {
 public:
  explicit RowCutter(std::function<void(std::string)> take_row) : take_row_(std::move(take_row)) {}

  void read(std::string_view chunk) {
    std::size_t kept = 0;
    const auto keep_up_to = [&](std::size_t end) {
      (is_in_row_ ? row_ : rest_).append(chunk.substr(kept, end - kept));
      kept = end;
    };
    for (std::size_t i = 0; i < chunk.size(); ++i) {
      // Most bytes mean nothing here, but a key of the top level is kept.
      while (depth_ > 1 && !is_escaped_ && i + 1 < chunk.size() && !is_mark(chunk[i])) ++i;
      const char c = chunk[i];
      if (is_in_string_) {
        read_in_string(c);
      } else if (c == '"') {
        is_in_string_ = true;
        if (depth_ == 1) key_.clear();
      } else if ((c == '{' || c == '[') && ++depth_ == 3 && c == '{' && key_ == "rows") {
        keep_up_to(i);
        is_in_row_ = true;
      } else if ((c == '}' || c == ']') && --depth_ == 2 && is_in_row_) {
        keep_up_to(i + 1);
        end_row();
      }
    }
    keep_up_to(chunk.size());
  }

  std::string rest() const { return rest_ + row_; }

 private:
  static bool is_mark(char c) {
    static constexpr auto marks = [] {
      std::array<bool, 256> all{};
      for (const char mark : std::string_view("\"\\{}[]")) all.at(mark) = true;
      return all;
    }();
    return marks.at(static_cast<unsigned char>(c));
  }

  void read_in_string(char c) {
    is_in_string_ = is_escaped_ || c != '"';
    is_escaped_ = !is_escaped_ && c == '\\';
    if (depth_ == 1 && is_in_string_) key_ += c;
  }

  void end_row() {
    rest_.append("0").append(std::ranges::count(row_, '\n'), '\n');  // So that errors give the right line.
    is_in_row_ = false;
    take_row_(row_);
    row_.clear();
  }

  std::function<void(std::string)> take_row_;
  std::string rest_;
  std::string row_;
  std::string key_;  // The last string of the top level.
  std::int64_t depth_ = 0;
  bool is_in_row_ = false;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

}  // namespace

nlohmann::ordered_json parse_saved_json(std::string_view text) { return SavedJsonBuilder().build(text); }

std::string cut_out_rows(std::istream& text, const std::function<void(std::string)>& take_row) {
  RowCutter cutter(take_row);
  for (std::string chunk(1 << 16, '\0'); text.read(chunk.data(), std::ssize(chunk)).gcount() > 0;)
    cutter.read(std::string_view(chunk).substr(0, text.gcount()));
  return cutter.rest();
}

}  // namespace warpsweep
