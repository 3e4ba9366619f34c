#pragma once

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "counting/findings.h"
#include "counting/place.h"
#include "counting/space.h"

// What a kernel's instructions do, whether they were read from PTX or from machine code.
namespace warpsweep::counting {

// What a warp's instruction occupies. Every one takes an issue slot.
enum class Pipe : std::uint8_t { issue, fp32, fp64, fp16, multiply, logic, special, shuffle, spill, count };

// Warp instructions, or for `spill` the words that they move.
struct PipeLoad {
  std::array<double, static_cast<std::size_t>(Pipe::count)> all{};
  double spill_stores = 0;  // Of the spill's words.

  double& operator[](Pipe pipe) { return all.at(static_cast<std::size_t>(pipe)); }
  double operator[](Pipe pipe) const { return all.at(static_cast<std::size_t>(pipe)); }
  void add(const PipeLoad& each, double times);
};

// One instruction of the tensor cores.
struct MatrixProduct {
  std::string type;  // As the probe names it.
  double flops = 0;
  bool is_sparse = false;
  bool is_of_four_warps = false;
};

struct Operation {
  enum class Role : std::uint8_t {
    plain,
    barrier,
    global_store,
    coherent_load,  // It waits for the stores before it.
    texture_fetch,
    widens_a_float,
    narrows_a_double,
    unseen_traffic,    // It moves data, and is no site.
    unseen_call,       // To a function whose work is not counted.
    unpriced_product,  // Of matrices, whose size or rate is not known.
  };

  std::size_t block = 0;  // All of a block's instructions run equally often.
  Place place;
  Role role = Role::plain;
  PipeLoad load;  // Of one execution.
  std::optional<MatrixProduct> product;
  bool works_on_doubles = false;

  double cycles = 0;  // Until its results are there, unless they come from memory.
  std::vector<std::string> reads;
  std::vector<std::string> writes;
};

// One access to memory in the code. Of a copy to shared memory, it is the load.
struct Site {
  enum class Kind : std::uint8_t { load, store, atomic };

  std::size_t operation = 0;
  std::size_t block = 0;  // The count of its requests. That is its operation's, unless it has one of its own.
  Kind kind = Kind::load;
  Space space = Space::generic;
  std::string base;  // Names the value to which the offset is added.
  std::uint64_t offset = 0;
  bool has_fixed_address = false;
  unsigned bytes = 0;   // For each lane.
  unsigned lanes = 32;  // Those whose addresses count.
  bool skips_l1 = false;
  bool is_fragment = false;  // Of a matrix, which the whole warp moves.
  bool may_merge = false;    // With its neighbours, when it is assembled.
  // An earlier site whose addresses are these but for a constant. Only that one is logged.
  std::optional<std::size_t> follows;

  // Of an atomic.
  bool is_on_floats = false;
  bool adds_one = false;
  bool compares = false;  // And swaps, which moves two values.
  bool has_result = true;
  bool merges_lanes = false;  // The assembler will make one update of a whole warp's.

  bool may_be_global() const { return space == Space::global || space == Space::generic; }
};

struct Code {
  std::vector<Operation> operations;
  std::vector<Site> sites;
  std::size_t blocks = 0;
  // Blocks whose registers are known to carry over from their end to their start. Machine code uses a register for
  // many values, so there these are only the blocks that jump to themselves.
  std::set<std::size_t> loops;
};

bool has_any(const Code& code, Operation::Role role);

// What each operation became, over all its executions.
std::vector<PipeLoad> executed_loads(const Code& code, const std::vector<BlockCount>& counts);

}  // namespace warpsweep::counting
