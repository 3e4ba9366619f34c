#pragma once

#include <elf.h>

#include <array>
#include <bit>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

// The capture library compiles this too, so it depends on no other library.
namespace warpsweep::cuda {

// These and Cubin throw std::out_of_range where the bytes are too few, or not what they should be.
std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size);

template <class Item>
Item item_at(std::string_view bytes, std::uint64_t offset) {
  std::array<char, sizeof(Item)> copy{};
  part_of(bytes, offset, copy.size()).copy(copy.data(), copy.size());
  return std::bit_cast<Item>(copy);
}

// The records of a cubin's .nv.info sections, by NVIDIA's numbers.
enum class Attribute : std::uint8_t {
  max_threads = 0x05,
  parameter_bank = 0x0a,
  externs = 0x0f,
  required_threads = 0x10,
  frame_size = 0x11,
  stack_size = 0x12,
  parameter = 0x17,
  parameter_bytes = 0x19,
  most_registers = 0x1b,
  exits = 0x1c,
  group_index_reads = 0x1d,
  cached_loads = 0x25,
  system_atomics = 0x27,
  group_instructions = 0x28,
  registers = 0x2f,
  warp_instructions = 0x31,
  large_parameter = 0x45,
  barriers = 0x4c,
};

std::vector<std::pair<Attribute, std::string_view>> records_in(std::string_view section);

struct CubinSymbol {
  std::string name;
  std::string section;  // Empty where it is defined elsewhere.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool is_kernel = false;
  bool is_variable = false;
};

struct ParameterPlace {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

// The sections and symbols of a cubin, whose bytes must outlive it.
class Cubin {
 public:
  explicit Cubin(std::string_view bytes);

  unsigned architecture() const;                      // 90 for sm_90.
  Elf64_Shdr section(const std::string& name) const;  // All zeros where there is none.
  std::string_view content(const std::string& section_name) const;
  std::vector<CubinSymbol> symbols() const;                                       // By their numbers.
  std::uint32_t number_of_kernel(const std::string& symbol) const;                // Past the last where there is none.
  std::set<std::uint64_t> relocations_in(const std::string& section_name) const;  // Their offsets.
  bool is_set_by_loader(const CubinSymbol& variable) const;  // To the address of a function or another variable.

  std::vector<ParameterPlace> parameters_of(const std::string& kernel) const;

  // As with -rdc or -G. Otherwise each kernel has its own copies of the functions that it calls.
  bool has_separate_functions() const;
  // The functions of the driver's that it may call, such as malloc.
  std::set<std::string> externs_of(const std::string& kernel) const;
  bool uses_textures(const std::string& kernel) const;  // Or surfaces. It may err towards yes.

 private:
  Elf64_Shdr section_at(std::size_t index) const;
  std::string name_in(std::size_t table, std::size_t offset) const;

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::map<std::string, Elf64_Shdr> sections_;
};

// "blur::tiled<4>" for the symbol of "void blur::tiled<4>(float*, int)".
std::string source_name(const std::string& symbol);

}  // namespace warpsweep::cuda
