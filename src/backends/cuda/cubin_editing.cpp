#include "backends/cuda/cubin_editing.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "backends/cuda/cubin.h"
#include "plan/status.h"

namespace warpsweep::cuda {
namespace {

constexpr unsigned pointer_bytes = 8;
constexpr unsigned most_parameter_bytes = 4096;  // Unless the kernel was built for more.

[[noreturn]] void refuse_to_edit(const std::string& why) { throw RowFailure(Status::skipped, why); }

// The value of the record that .nv.info has for one symbol.
std::string_view record_of(const Cubin& cubin, std::uint32_t symbol, Attribute wanted) {
  for (const auto& [attribute, value] : records_in(cubin.content(".nv.info"))) {
    if (attribute == wanted && item_at<std::uint32_t>(value, 0) == symbol) return part_of(value, 4, 4);
  }
  throw std::out_of_range("its cubin does not state its registers and its stack");
}

struct ParameterBank {
  std::uint16_t start = 0;
  std::uint16_t bytes = 0;

  unsigned next_offset() const { return (bytes + pointer_bytes - 1) / pointer_bytes * pointer_bytes; }
};

ParameterBank bank_of(const Cubin& cubin, const std::string& symbol) {
  for (const auto& [attribute, value] : records_in(cubin.content(".nv.info." + symbol))) {
    if (attribute == Attribute::parameter_bank) return item_at<ParameterBank>(value, 4);
  }
  throw std::out_of_range("machine code without parameters cannot be traced");
}

// Changes a cubin in place. The views that `cubin()` gives last until a section grows.
class CubinEditor {
 public:
  explicit CubinEditor(std::string& bytes) : bytes_(bytes) {}

  Cubin cubin() const { return Cubin(bytes_); }
  Elf64_Ehdr header() const { return item_at<Elf64_Ehdr>(bytes_, 0); }

  template <class Item>
  void put(std::string_view place, const Item& item) {
    std::memcpy(&bytes_[part_of(place, 0, sizeof item).data() - bytes_.data()], &item, sizeof item);
  }

  template <class Item>
  void change_table(std::uint64_t offset, std::size_t count, const auto& change) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view place = part_of(bytes_, offset + i * sizeof(Item), sizeof(Item));
      auto item = item_at<Item>(place, 0);
      change(item);
      put(place, item);
    }
  }

  // All that follows the section moves by a multiple of the greatest alignment.
  void grow(const std::string& name, std::string content) {
    constexpr std::size_t alignment = 1024;
    const Elf64_Shdr old = cubin().section(name);
    const std::uint64_t end = old.sh_offset + old.sh_size;
    const std::uint64_t size = content.size();
    const std::uint64_t shift = (size - old.sh_size + alignment - 1) / alignment * alignment;
    content.resize(old.sh_size + shift);
    bytes_.replace(old.sh_offset, old.sh_size, content);
    const auto move = [&](std::uint64_t& offset) { offset += offset >= end ? shift : 0; };
    change_table<Elf64_Ehdr>(0, 1, [&](Elf64_Ehdr& header) {
      move(header.e_shoff);
      move(header.e_phoff);
    });
    change_table<Elf64_Shdr>(header().e_shoff, header().e_shnum, [&](Elf64_Shdr& section) {
      if (section.sh_name == old.sh_name) section.sh_size = size;
      move(section.sh_offset);
    });
    change_table<Elf64_Phdr>(header().e_phoff, header().e_phnum, [&](Elf64_Phdr& segment) {
      if (segment.p_offset <= old.sh_offset && end <= segment.p_offset + segment.p_filesz) {
        segment.p_filesz += shift;
        segment.p_memsz += shift;
      }
      move(segment.p_offset);
    });
  }

 private:
  std::string& bytes_;
};

void set_resources(CubinEditor& editor, const MachineEdit& edit) {
  const Cubin cubin = editor.cubin();
  const std::uint32_t symbol = cubin.number_of_kernel(edit.symbol);
  editor.put<std::uint32_t>(record_of(cubin, symbol, Attribute::registers), edit.registers);
  for (const Attribute attribute : {Attribute::frame_size, Attribute::stack_size}) {
    const std::string_view bytes = record_of(cubin, symbol, attribute);
    editor.put<std::uint32_t>(bytes, item_at<std::uint32_t>(bytes, 0) + edit.more_stack_bytes);
  }
}

// The symbols of the kernel and of its last routine reach to the end of the code. Older compilers state the registers
// in the section's header too.
void set_code(CubinEditor& editor, const MachineEdit& edit) {
  const std::string name = ".text." + edit.symbol;
  const Elf64_Shdr old = editor.cubin().section(name);
  const Elf64_Shdr symbols = editor.cubin().section(".symtab");
  const auto header = editor.header();
  std::size_t index = 0;
  std::size_t code_index = 0;
  editor.change_table<Elf64_Shdr>(header.e_shoff, header.e_shnum, [&](Elf64_Shdr& section) {
    constexpr unsigned registers_shift = 24;
    if (section.sh_name == old.sh_name) code_index = index;
    if (section.sh_name == old.sh_name && section.sh_info >> registers_shift != 0)
      section.sh_info = (section.sh_info & 0xffffffU) | edit.registers << registers_shift;
    ++index;
  });
  editor.change_table<Elf64_Sym>(symbols.sh_offset, symbols.sh_size / sizeof(Elf64_Sym), [&](Elf64_Sym& symbol) {
    if (symbol.st_shndx == code_index && symbol.st_value + symbol.st_size == old.sh_size)
      symbol.st_size = edit.code.size() - symbol.st_value;
  });
  editor.grow(name, edit.code);
}

// The driver may change the instructions that these list.
bool lists_instructions(Attribute attribute) {
  constexpr std::array lists{Attribute::exits,          Attribute::group_index_reads,  Attribute::cached_loads,
                             Attribute::system_atomics, Attribute::group_instructions, Attribute::warp_instructions};
  return std::ranges::count(lists, attribute) > 0;
}

void follow_edit(CubinEditor& editor, const MachineEdit& edit) {
  for (const auto& [attribute, value] : records_in(editor.cubin().content(".nv.info." + edit.symbol))) {
    if (attribute == Attribute::most_registers)
      editor.put(value, std::max<std::uint16_t>(item_at<std::uint16_t>(value, 0), edit.registers));
    for (std::size_t at = 0; lists_instructions(attribute) && at < value.size(); at += 4) {
      const auto moved = edit.moves.find(item_at<std::uint32_t>(value, at));
      if (moved != edit.moves.end()) editor.put<std::uint32_t>(value.substr(at), moved->second);
    }
  }
}

// Its record is a copy of another parameter's, in whichever form the compiler wrote that.
void add_parameter(CubinEditor& editor, const std::string& symbol) {
  const Cubin cubin = editor.cubin();
  const ParameterBank bank = bank_of(cubin, symbol);
  const auto bytes = static_cast<std::uint16_t>(bank.next_offset() + pointer_bytes);
  const std::string_view info = cubin.content(".nv.info." + symbol);
  std::optional<std::pair<Attribute, std::string_view>> model;
  for (const auto& [attribute, value] : records_in(info)) {
    if (attribute == Attribute::parameter_bytes) editor.put(value, bytes);
    if (attribute == Attribute::parameter_bank) editor.put(part_of(value, 6, 2), bytes);
    if (!model && (attribute == Attribute::parameter || attribute == Attribute::large_parameter))
      model = {attribute, value};
  }
  const bool is_large = model && model->first == Attribute::large_parameter;
  if (!model || (bytes > most_parameter_bytes && !is_large))
    throw std::out_of_range("it has no room for a further parameter");

  constexpr std::uint32_t in_the_bank = 0x1f000;
  const std::size_t start = model->second.data() - info.data() - 4;
  std::string record(part_of(info, start, 16));
  const std::array<std::uint32_t, 2> fields{
      static_cast<std::uint32_t>(cubin.parameters_of(symbol).size()) | bank.next_offset() << 16U,
      is_large ? pointer_bytes : pointer_bytes << 18U | in_the_bank};
  std::memcpy(&record[8], fields.data(), sizeof fields);
  std::string constants(cubin.content(".nv.constant0." + symbol));
  if (constants.size() != std::size_t{bank.start} + bank.bytes)
    throw std::out_of_range("other constants follow its parameters");
  constants.resize(bank.start + bytes);
  editor.grow(".nv.info." + symbol, std::string(info).insert(start, record));
  editor.grow(".nv.constant0." + symbol, constants);
}

}  // namespace

MachineKernel kernel_to_edit(const std::string& binary, const std::string& symbol) try {
  const Cubin cubin(binary);
  const std::uint32_t number = cubin.number_of_kernel(symbol);
  const ParameterBank bank = bank_of(cubin, symbol);
  MachineKernel kernel{.symbol = symbol,
                       .capability = static_cast<int>(cubin.architecture()),
                       .code = std::string(cubin.content(".text." + symbol)),
                       .relocated = cubin.relocations_in(".text." + symbol),
                       .registers = item_at<std::uint32_t>(record_of(cubin, number, Attribute::registers), 0),
                       .stack_bytes = item_at<std::uint32_t>(record_of(cubin, number, Attribute::stack_size), 0),
                       .next_parameter = bank.start + bank.next_offset()};
  if (kernel.stack_bytes == UINT32_MAX) refuse_to_edit("machine code that calls itself cannot be traced");
  return kernel;
} catch (const std::out_of_range& error) {
  refuse_to_edit(error.what());
}

std::string with_edit(std::string binary, const MachineEdit& edit) try {
  CubinEditor editor(binary);
  set_resources(editor, edit);
  follow_edit(editor, edit);
  set_code(editor, edit);
  add_parameter(editor, edit.symbol);
  return binary;
} catch (const std::out_of_range& error) {
  refuse_to_edit(error.what());
}

}  // namespace warpsweep::cuda
