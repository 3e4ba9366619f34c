#include "backends/cuda/cubin.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

namespace warpsweep::cuda {

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw std::out_of_range("its code is cut short");
  return bytes.substr(offset, size);
}

std::vector<std::pair<Attribute, std::string_view>> records_in(std::string_view section) {
  constexpr char has_length = 4;  // The other forms hold their value in place of the length.
  std::vector<std::pair<Attribute, std::string_view>> all;
  for (std::string_view rest = section; !rest.empty();) {
    const std::size_t length = rest[0] == has_length ? item_at<std::uint16_t>(rest, 2) : 0;
    all.emplace_back(item_at<Attribute>(rest, 1),
                     rest[0] == has_length ? part_of(rest, 4, length) : part_of(rest, 2, 2));
    rest.remove_prefix(4 + length);
  }
  return all;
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

std::uint32_t Cubin::number_of_kernel(const std::string& symbol) const {
  const std::vector<CubinSymbol> all = symbols();
  return std::ranges::find_if(all, [&](const CubinSymbol& each) { return each.is_kernel && each.name == symbol; }) -
         all.begin();
}

std::set<std::uint64_t> Cubin::relocations_in(const std::string& section_name) const {
  std::set<std::uint64_t> offsets;
  for (const auto& [prefix, step] : {std::pair{".rel", sizeof(Elf64_Rel)}, {".rela", sizeof(Elf64_Rela)}}) {
    const std::string_view entries = content(prefix + section_name);
    for (std::size_t at = 0; at < entries.size(); at += step) offsets.insert(item_at<Elf64_Rel>(entries, at).r_offset);
  }
  return offsets;
}

bool Cubin::is_set_by_loader(const CubinSymbol& variable) const {
  return std::ranges::any_of(relocations_in(variable.section),
                             [&](std::uint64_t offset) { return offset - variable.offset < variable.bytes; });
}

std::vector<ParameterPlace> Cubin::parameters_of(const std::string& kernel) const {
  std::vector<ParameterPlace> all;
  for (const auto& [attribute, value] : records_in(content(".nv.info." + kernel))) {
    if (attribute != Attribute::parameter && attribute != Attribute::large_parameter) continue;
    const std::size_t index = item_at<std::uint16_t>(value, 4);
    all.resize(std::max(all.size(), index + 1));
    all[index] = {item_at<std::uint16_t>(value, 6), attribute == Attribute::parameter
                                                        ? item_at<std::uint32_t>(value, 8) >> 18U
                                                        : item_at<std::uint16_t>(value, 8)};
  }
  return all;
}

bool Cubin::has_separate_functions() const {
  const auto is_code = [](const auto& entry) { return entry.first.starts_with(".text."); };
  return std::ranges::count_if(sections_, is_code) > std::ranges::count_if(symbols(), &CubinSymbol::is_kernel);
}

std::set<std::string> Cubin::externs_of(const std::string& kernel) const {
  const std::vector<CubinSymbol> all = symbols();
  std::set<std::string> names;
  for (const CubinSymbol& symbol : has_separate_functions() ? all : std::vector<CubinSymbol>())
    names.insert(symbol.name);
  for (const auto& [attribute, value] : records_in(content(".nv.info." + kernel))) {
    for (std::size_t at = 0; attribute == Attribute::externs && at < value.size(); at += sizeof(std::uint32_t))
      names.insert(all.at(item_at<std::uint32_t>(value, at)).name);
  }
  return names;
}

// From sm_70 on, an instruction has 16 bytes, and its first nine bits name the operation.
bool Cubin::uses_textures(const std::string& kernel) const {
  if (architecture() < 70 || has_separate_functions()) return true;
  const std::string_view code = content(".text." + kernel);
  for (std::size_t at = 0; at < code.size(); at += 16) {
    const unsigned operation = item_at<std::uint16_t>(code, at) & 0x1ffU;
    if ((operation >= 0x160 && operation <= 0x170) || (operation >= 0x194 && operation <= 0x1a0)) return true;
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
