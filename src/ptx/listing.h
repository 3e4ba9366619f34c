#pragma once

#include <set>
#include <string>

#include "base/handle.h"
#include "counting/place.h"
#include "ptx/outline.h"
#include "ptx/statement.h"

namespace warpsweep::ptx {

using counting::Place;

struct Instruction : Statement {
  std::size_t offset = 0;  // In the text.
  std::size_t ptx_line = 0;
  std::size_t block = 0;
  std::size_t entry_block = 0;  // Of its function.
  Place place;
  unsigned address_bits = 64;  // Of the register in its last pair of brackets; 0 for a variable or a number.
};

// The instructions of some kernels of a module and of all its other functions, in basic blocks.
class Listing : public Handle {
 public:
  Listing(std::string ptx, const std::set<std::string>& kernels);

  std::size_t offset_of(std::string_view token) const { return token.data() - text.data(); }
  bool lists(const Function& function) const { return listed_.contains(&function); }

  const std::string text;
  const std::vector<std::string_view> tokens;
  const Outline outline;
  std::vector<Instruction> instructions;
  std::size_t blocks = 0;

 private:
  void read_body(const Function& function);
  void find_places();

  std::set<const Function*> listed_;
};

}  // namespace warpsweep::ptx
