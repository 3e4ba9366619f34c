#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpsweep {

// Under which #if lines each name's value is read. It understands `NAME`, `!NAME`, `NAME == 1`, `NAME != 1`, #ifdef
// and #ifndef. Code under any other condition counts as compiled.
class MacroUses {
 public:
  using Macros = std::map<std::string, std::string>;

  void add_file(std::string_view code_without_comments);

  // Whether, with these macros set from outside, only skipped code reads that one's value.
  bool is_idle(const std::string& name, const Macros& macros) const;

 private:
  struct Condition {
    std::string name;   // Empty where it is not understood.
    std::string value;  // What the macro is compared with. Empty for a test of whether it is defined.
    bool wants_match = true;
    auto operator<=>(const Condition&) const = default;
  };

  static Condition condition_of(const std::string& word, std::string rest);
  bool fails(const Condition& condition, const Macros& macros) const;

  std::map<std::string, std::set<std::vector<Condition>>> uses_;
  std::set<std::string> redefined_;
};

}  // namespace warpsweep
