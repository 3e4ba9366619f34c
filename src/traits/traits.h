#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "backends/seam/language.h"
#include "plan/element_type.h"

// What a kernel's code shows about the shapes that it can take. An equal output on one input cannot show that.
namespace warpsweep {

// How the kernel uses its indexes along one axis.
struct AxisTraits {
  bool reads_thread = false;  // Its index in the group.
  bool reads_group = false;
  bool reads_group_count = false;
  bool follows_group_size = false;      // It multiplies the group's index by the group's size.
  bool knows_only_the_grid = false;     // Nothing but its place in the grid, and the grid's size in threads.
  bool only_deals_out_items = false;    // Its place in the group decides which items a thread takes, and nothing else.
  bool tests_index = false;             // Whatever it writes, or reaches by its index, lies behind that test.
  bool strides_over_group = false;      // All that a thread reaches by its index, it reaches in a loop of that stride.
  bool strides_over_grid = false;       // Likewise.
  bool ties_items_to_threads = false;   // It strides, but its results depend on which thread takes which items.
  bool writes_by_group = false;         // To a place that the group's index gives, and not its size.
  bool writes_value_per_group = false;  // And not the thread's index either.
  bool operator==(const AxisTraits&) const = default;
};

// Where a pointer lies among a launch's arguments.
struct ArgumentPlace {
  std::size_t argument = 0;
  std::size_t offset = 0;  // Within a struct.
  auto operator<=>(const ArgumentPlace&) const = default;
};

// What a kernel keeps in a buffer.
struct Contents {
  std::set<Scalar> floats;
  bool has_others = false;  // It stores integers too, or bits of which nothing is known.

  void add(const Contents& more) {
    floats.insert(more.floats.begin(), more.floats.end());
    has_others |= more.has_others;
  }
  bool operator==(const Contents&) const = default;
};

struct KernelTraits {
  std::array<AxisTraits, 3> axes;
  bool has_barrier = false;
  bool has_shared_memory = false;
  std::optional<std::int64_t> shared_items;  // Of its smallest shared array whose size is compiled in; 0 if unknown.
  bool shares_by_thread = false;             // Some place in shared memory grows with the thread's index.
  bool shares_by_group_size = false;         // And some with the group's size, or in a loop up to that.
  bool uses_warps = false;
  bool appends = false;                    // An atomic counter tells it where to write.
  int atomic_float_bytes = 0;              // Of the floats that it adds atomically, and so in no fixed order.
  bool always_writes_an_output = false;    // One that it never reads, whatever its data.
  std::set<std::uint64_t> tested_numbers;  // That are compiled into its tests of an index.
  std::set<std::uint64_t> tested_scales;   // Those that may be factors, divisors or shifts there.
  bool prints = false;
  bool acts_elsewhere = false;  // It allocates or launches, which no copy of its buffers undoes.
  std::set<ArgumentPlace> written;
  std::set<ArgumentPlace> read;
  std::set<ArgumentPlace> summed;  // With those atomic additions.
  std::map<ArgumentPlace, Contents> contents;
  std::set<Scalar> narrow_floats;  // The types of 16 bits that it works out.
  // Machine code reuses its registers, so what flows where is partly a guess, and nothing may be dropped on its word.
  bool is_exact = true;

  void add_shared_array(std::int64_t items) { shared_items = std::min(shared_items.value_or(items), items); }
  bool operator==(const KernelTraits&) const = default;
};

// Each gives none where the code cannot be followed.
std::optional<KernelTraits> traits_of_ptx(const std::string& ptx, const std::string& symbol);
// `listing` is as cuobjdump prints it, and `offsets` are those of the kernel's parameters.
std::optional<KernelTraits> traits_of_machine_code(const std::string& listing, unsigned architecture,
                                                   const std::vector<std::size_t>& offsets);

struct SourceText {
  std::string text;  // Its includes are pasted in already.
  std::string options;
};

// Several units are linked.
std::optional<KernelTraits> traits_of_opencl_c(const std::vector<SourceText>& units, const std::string& kernel,
                                               const Language& language);

}  // namespace warpsweep
