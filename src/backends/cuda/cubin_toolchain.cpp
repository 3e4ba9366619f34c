#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "backends/cuda/ptx_program.h"
#include "backends/cuda/toolchains.h"
#include "backends/cuda/toolkit.h"
#include "backends/seam/build_log.h"

namespace warpsweep::cuda {
namespace {

// The records of a cubin's .nv.info sections, by NVIDIA's numbers.
enum class Attribute : std::uint8_t {
  max_threads = 0x05,
  required_threads = 0x10,
  frame_size = 0x11,
  parameter = 0x17,
  registers = 0x2f,
  large_parameter = 0x45,
  barriers = 0x4c,
};

[[noreturn]] void refuse_cubin() { fail_build("this is not a whole cubin; 'nvcc -cubin' makes one"); }

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) refuse_cubin();
  return bytes.substr(offset, size);
}

template <class Item>
Item item_at(std::string_view bytes, std::uint64_t offset) {
  std::array<char, sizeof(Item)> copy{};
  part_of(bytes, offset, copy.size()).copy(copy.data(), copy.size());
  return std::bit_cast<Item>(copy);
}

class Cubin {
 public:
  explicit Cubin(std::string_view bytes) : bytes_(bytes), header_(item_at<Elf64_Ehdr>(bytes, 0)) {
    if (!bytes.starts_with(ELFMAG) || header_.e_machine != EM_CUDA || header_.e_type != ET_EXEC) refuse_cubin();
    part_of(bytes, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
    for (std::size_t i = 0; i < header_.e_shnum; ++i)
      sections_[name_in(header_.e_shstrndx, section(i).sh_name)] = section(i);
  }

  CompiledProgram describe() const {
    CompiledProgram program{.binary = std::string(bytes_), .target = fmt::format("sm_{}", architecture())};
    const std::string_view symbols = content(".symtab");
    for (std::uint32_t i = 0; i < symbols.size() / sizeof(Elf64_Sym); ++i) {
      constexpr unsigned entry_flag = 0x10;
      const auto symbol = item_at<Elf64_Sym>(symbols, i * sizeof(Elf64_Sym));
      const std::string name = name_in(sections_.at(".symtab").sh_link, symbol.st_name);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & entry_flag) != 0) {
        program.kernels.push_back(kernel(name, i));
      } else if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx < header_.e_shnum &&
                 name_in(header_.e_shstrndx, section(symbol.st_shndx).sh_name) == ".nv.constant3") {
        program.constants.push_back({name, static_cast<std::int64_t>(symbol.st_size)});
      }
    }
    return program;
  }

 private:
  Elf64_Shdr section(std::size_t index) const {
    return item_at<Elf64_Shdr>(bytes_, header_.e_shoff + index * sizeof(Elf64_Shdr));
  }

  std::string name_in(std::size_t table, std::size_t offset) const {
    const std::string_view names = part_of(bytes_, section(table).sh_offset, section(table).sh_size);
    return std::string(part_of(names, offset, names.find('\0', offset) - offset));
  }

  Elf64_Shdr named(const std::string& name) const {
    return sections_.contains(name) ? sections_.at(name) : Elf64_Shdr{};
  }
  std::string_view content(const std::string& name) const {
    return part_of(bytes_, named(name).sh_offset, named(name).sh_size);
  }

  // It moved up a byte in version 8 of the format.
  unsigned architecture() const { return (header_.e_flags >> (header_.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U)) & 0xffU; }

  std::vector<std::pair<Attribute, std::string_view>> records(const std::string& section_name) const {
    constexpr char has_length = 4;  // The other forms hold their value in place of the length.
    std::vector<std::pair<Attribute, std::string_view>> all;
    for (std::string_view rest = content(section_name); !rest.empty();) {
      const std::size_t length = rest[0] == has_length ? item_at<std::uint16_t>(rest, 2) : 0;
      all.emplace_back(item_at<Attribute>(rest, 1),
                       rest[0] == has_length ? part_of(rest, 4, length) : part_of(rest, 2, 2));
      rest.remove_prefix(4 + length);
    }
    return all;
  }

  static void add_record(CompiledKernel& kernel, Attribute attribute, std::string_view value) {
    const auto word = [&](std::size_t i) -> std::int64_t { return item_at<std::uint32_t>(value, 4 * i); };
    if (attribute == Attribute::barriers) kernel.barriers = item_at<std::uint8_t>(value, 0);
    if (attribute == Attribute::max_threads) kernel.max_threads = Shape{{word(0), word(1), word(2)}}.total();
    if (attribute == Attribute::required_threads) kernel.required_work_group = Shape{{word(0), word(1), word(2)}};
    if (attribute != Attribute::parameter && attribute != Attribute::large_parameter) return;
    const std::size_t place = item_at<std::uint16_t>(value, 4);
    const std::int64_t bytes =
        attribute == Attribute::parameter ? word(2) / (1U << 18U) : item_at<std::uint16_t>(value, 8);
    kernel.parameters.resize(std::max(kernel.parameters.size(), place + 1));
    kernel.parameters[place] = {.kind = bytes == 8 ? Parameter::Kind::word : Parameter::Kind::value,
                                .type_name = fmt::format("{} bytes", bytes),
                                .bytes = bytes};
  }

  CompiledKernel kernel(const std::string& symbol, std::uint32_t index) const {
    // Older compilers put the barriers among the flags of the code's section.
    CompiledKernel kernel{
        .name = source_name(symbol), .symbol = symbol, .barriers = (named(".text." + symbol).sh_flags >> 20U) & 0x1fU};
    for (const auto& [attribute, value] : records(".nv.info." + symbol)) add_record(kernel, attribute, value);
    for (const auto& [attribute, value] : records(".nv.info")) {
      if (value.size() != 8 || item_at<std::uint32_t>(value, 0) != index) continue;
      if (attribute == Attribute::registers) kernel.registers = item_at<std::uint32_t>(value, 4);
      if (attribute == Attribute::frame_size) kernel.stack_bytes = item_at<std::uint32_t>(value, 4);
    }
    // From sm_90 on, the section includes the KiB that the driver reserves.
    const auto section_bytes = static_cast<std::int64_t>(named(".nv.shared." + symbol).sh_size);
    kernel.shared_bytes = std::max<std::int64_t>(section_bytes - (architecture() >= 90 ? 1024 : 0), 0);
    return kernel;
  }

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::map<std::string, Elf64_Shdr> sections_;
};

}  // namespace

Toolchain cubin_toolchain() {
  return {.name = "none",
          .compiled_ending = ".cubin",
          .serves = is_nvidia,
          .identify = [](const DeviceInfo& /*target*/) { return std::string(); },
          .compile = [](const Program& program, const DeviceInfo& /*target*/,
                        const std::string& /*scratch_prefix*/) { return Cubin(program.text).describe(); }};
}

}  // namespace warpsweep::cuda
