#include "results/saved_json.h"

#include <nlohmann/json.hpp>
#include <span>

#include "base/error.h"

namespace warpsweep {
namespace {

// The library's own parser takes a callback too, but then searches the enclosing list after every object.
class SavedJsonBuilder {
  using Json = nlohmann::ordered_json;

 public:
  explicit SavedJsonBuilder(RowTaker take_row) : take_row_(std::move(take_row)) {}

  Json build(auto& text) {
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
    return hand_over_row();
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
    return hand_over_row();
  }

  bool hand_over_row() {
    if (open_.size() != 2 || !take_row_ || innermost().first != "rows") return true;
    take_row_(values_.back().second);
    values_.back().second.clear();  // Its destructor would first move every member to a list.
    values_.pop_back();
    return true;
  }

  RowTaker take_row_;
  std::vector<Member> values_;     // The open containers, each followed by what it will hold.
  std::vector<std::size_t> open_;  // Where those containers are.
  std::string key_;
};

}  // namespace

nlohmann::ordered_json parse_saved_json(std::string_view text) { return SavedJsonBuilder(nullptr).build(text); }

nlohmann::ordered_json parse_saved_json(std::istream& text, const RowTaker& take_row) {
  return SavedJsonBuilder(take_row).build(text);
}

}  // namespace warpsweep
