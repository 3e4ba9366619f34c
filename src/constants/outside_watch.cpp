#include "constants/outside_watch.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/files.h"

namespace warpsweep::constants {
namespace {

namespace fs = std::filesystem;

void add_paths_that_lead_up(std::set<fs::path>& places, const std::string& text, const fs::path& folder) {
  std::vector<std::string> words;
  boost::split(words, text, boost::is_any_of(" \t\r\n=:;&|<>(){}\"'$"));
  for (const std::string& word : words) {
    const std::size_t start = word.find("../");
    if (start != std::string::npos && word.find_first_not_of("./", start) != std::string::npos)
      places.insert(folder / word.substr(start));
  }
}

}  // namespace

OutsideWatch::OutsideWatch(const SourceTree& tree, const std::vector<std::string>& command_words, fs::path out_folder)
    : out_folder_(std::move(out_folder)) {
  std::set<fs::path> named;
  for (const fs::path& link : tree.links()) named.insert(tree.root() / link);
  for (const std::string& word : command_words) add_paths_that_lead_up(named, word, tree.root());
  for (const SourceFile& file : tree.sources()) {
    if (file.dialect == Dialect::build_script)
      add_paths_that_lead_up(named, file.text, (tree.root() / file.path).parent_path());
  }
  named.insert({tree.root(), tree.root() / command_words.back()});
  std::error_code ignored;
  for (const fs::path& path : named) places_.insert(weakly_canonical(path, ignored));
  before_ = stamps();
}

std::map<fs::path, std::string> OutsideWatch::stamps() const {
  constexpr std::size_t most_in_a_place = 200'000;
  std::map<fs::path, std::string> all;
  std::error_code ignored;
  for (const fs::path& place : places_) {
    if (is_regular_file(place, ignored)) all[place] = change_stamp(place);
    fs::recursive_directory_iterator walk(place, fs::directory_options::skip_permission_denied, ignored);
    for (std::size_t count = 0; walk != end(walk) && count < most_in_a_place; walk.increment(ignored), ++count) {
      if (walk->path() == out_folder_ || walk->path().filename().string().starts_with('.')) {
        walk.disable_recursion_pending();
      } else if (walk->is_regular_file(ignored)) {
        all[walk->path()] = change_stamp(walk->path());
      }
    }
  }
  return all;
}

std::optional<fs::path> OutsideWatch::written_file() const {
  for (const auto& [path, stamp] : stamps()) {
    const auto old = before_.find(path);
    if ((old == before_.end() || old->second != stamp) && !starts_as_text(path)) return path;
  }
  return std::nullopt;
}

}  // namespace warpsweep::constants
