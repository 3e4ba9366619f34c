#include "backends/cuda/cubin.h"

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

namespace warpsweep::cuda {

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw std::out_of_range("its code is cut short");
  return bytes.substr(offset, size);
}

Cubin::Cubin(std::string_view bytes) : bytes_(bytes), header_(item_at<Elf64_Ehdr>(bytes, 0)) {
  if (!bytes.starts_with(ELFMAG) || header_.e_machine != EM_CUDA || header_.e_type != ET_EXEC)
    throw std::out_of_range("its code is no cubin");
  part_of(bytes, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
  for (std::size_t i = 0; i < header_.e_shnum; ++i)
    sections_[name_in(header_.e_shstrndx, section_at(i).sh_name)] = section_at(i);
}

// It moved up a byte in version 8 of the format.
unsigned Cubin::architecture() const {
  return (header_.e_flags >> (header_.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U)) & 0xffU;
}

Elf64_Shdr Cubin::section(const std::string& name) const {
  return sections_.contains(name) ? sections_.at(name) : Elf64_Shdr{};
}

std::string_view Cubin::content(const std::string& section_name) const {
  return part_of(bytes_, section(section_name).sh_offset, section(section_name).sh_size);
}

std::vector<CubinSymbol> Cubin::symbols() const {
  constexpr unsigned entry_flag = 0x10;
  constexpr unsigned cuda_object = STT_LOPROC;
  const std::string_view table = content(".symtab");
  std::vector<CubinSymbol> all;
  for (std::size_t offset = 0; offset + sizeof(Elf64_Sym) <= table.size(); offset += sizeof(Elf64_Sym)) {
    const auto symbol = item_at<Elf64_Sym>(table, offset);
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    const bool is_defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < header_.e_shnum;
    all.push_back({name_in(section(".symtab").sh_link, symbol.st_name),
                   is_defined ? name_in(header_.e_shstrndx, section_at(symbol.st_shndx).sh_name) : "", symbol.st_value,
                   symbol.st_size, type == STT_FUNC && (symbol.st_other & entry_flag) != 0,
                   is_defined && (type == STT_OBJECT || type == cuda_object)});
  }
  return all;
}

bool Cubin::is_set_by_loader(const CubinSymbol& variable) const {
  for (const auto& [prefix, step] : {std::pair{".rel", sizeof(Elf64_Rel)}, {".rela", sizeof(Elf64_Rela)}}) {
    const std::string_view entries = content(prefix + variable.section);
    for (std::size_t offset = 0; offset < entries.size(); offset += step) {
      if (item_at<Elf64_Rel>(entries, offset).r_offset - variable.offset < variable.bytes) return true;
    }
  }
  return false;
}

Elf64_Shdr Cubin::section_at(std::size_t index) const {
  return item_at<Elf64_Shdr>(bytes_, header_.e_shoff + index * sizeof(Elf64_Shdr));
}

std::string Cubin::name_in(std::size_t table, std::size_t offset) const {
  const std::string_view names = part_of(bytes_, section_at(table).sh_offset, section_at(table).sh_size);
  return std::string(part_of(names, offset, names.find('\0', offset) - offset));
}

std::string source_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  std::string name = boost::erase_all_copy(boost::core::demangle(symbol.c_str()), "(anonymous namespace)::");
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  std::size_t end = name.size();
  for (int depth = 0; end > 0 && (depth > 0 || end == name.size()); --end)
    depth += int{name[end - 1] == ')'} - int{name[end - 1] == '('};
  return name.ends_with(')') ? name.substr(0, end) : name;
}

}  // namespace warpsweep::cuda
