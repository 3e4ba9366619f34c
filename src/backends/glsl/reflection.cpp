#include "backends/glsl/reflection.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "backends/glsl/resource_reader.h"
#include "backends/glsl/texel_formats.h"
#include "backends/spirv/module.h"

namespace warpsweep::glsl {
namespace {

using spirv_cross::SPIRType;

using spirv::header_words;

Scalar scalar_of(const SPIRType& type) {
  static const std::map<SPIRType::BaseType, Scalar> scalars{
      {SPIRType::SByte, Scalar::i8},   {SPIRType::UByte, Scalar::u8}, {SPIRType::Short, Scalar::i16},
      {SPIRType::UShort, Scalar::u16}, {SPIRType::Int, Scalar::i32},  {SPIRType::Int64, Scalar::i64},
      {SPIRType::UInt64, Scalar::u64}, {SPIRType::Half, Scalar::f16}, {SPIRType::Float, Scalar::f32},
      {SPIRType::Double, Scalar::f64}};
  return scalars.contains(type.basetype) ? scalars.at(type.basetype) : Scalar::u32;
}

class Reflector : ResourceReader {
 public:
  explicit Reflector(const Spirv& module) : ResourceReader(module), words_(module) {}

  ShaderInterface interface() {
    const std::string entry = get_entry_points_and_stages().front().name;
    ShaderInterface shader{.name = entry.substr(0, entry.rfind(".main")), .version = words_.at(1)};
    for (std::uint32_t axis = 0; axis < 3; ++axis)
      shader.work_group.sizes.at(axis) = std::max(get_execution_mode_argument(spv::ExecutionModeLocalSize, axis), 1U);
    shader.capabilities.assign(get_declared_capabilities().begin(), get_declared_capabilities().end());
    if (std::ranges::count(shader.capabilities, spv::CapabilityPhysicalStorageBufferAddresses) > 0)
      refuse("buffer references");
    read_instructions(shader);
    std::map<std::uint32_t, Slot> by_binding;
    for (const auto& [kind, resource] : resources()) {
      const Slot slot = slot_of(kind, resource);
      if (const auto [first, is_new] = by_binding.try_emplace(slot.binding, slot); !is_new) merge(first->second, slot);
    }
    for (auto& [binding, slot] : by_binding) {
      for (; slot.element < slot.elements; ++slot.element) shader.slots.push_back(slot);
    }
    return shader;
  }

 private:
  std::uint32_t root_of(std::uint32_t pointer) const { return roots_.contains(pointer) ? roots_.at(pointer) : pointer; }
  bool is_touched(std::uint32_t id) const {
    return loaded_.contains(id) || stored_.contains(id) || updated_.contains(id);
  }

  // Of the instruction at that word.
  void note_accesses(std::size_t at) {
    const std::uint32_t code = words_[at] & 0xffffU;
    const auto is_among = [&](std::initializer_list<std::uint32_t> codes) {
      return std::ranges::count(codes, code) > 0;
    };
    if (is_among({spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpPtrAccessChain, spv::OpCopyObject, spv::OpLoad,
                  spv::OpImageTexelPointer}))
      roots_[words_[at + 2]] = root_of(words_[at + 3]);
    for (std::size_t i = 4; code == spv::OpFunctionCall && i < words_[at] >> 16U; ++i)
      passed_.insert(root_of(words_[at + i]));
    const std::size_t source = at + (code == spv::OpCopyMemory ? 2 : 3);
    if (is_among({spv::OpLoad, spv::OpCopyMemory})) loaded_.insert(root_of(words_[source]));
    if (is_among({spv::OpLoad, spv::OpCopyMemory, spv::OpCopyObject})) taken_whole_.insert(words_[source]);
    if (is_among({spv::OpStore, spv::OpCopyMemory, spv::OpAtomicStore, spv::OpImageWrite}))
      stored_.insert(root_of(words_[at + 1]));
    if (code == spv::OpArrayLength) measured_.insert(root_of(words_[at + 3]));
    if ((code >= spv::OpAtomicLoad && code <= spv::OpAtomicXor && code != spv::OpAtomicStore) ||
        code == spv::OpAtomicFAddEXT)
      updated_.insert(root_of(words_[at + 3]));
  }

  void read_instructions(ShaderInterface& shader) {
    std::vector<std::uint32_t> shared;
    for (std::size_t at = header_words; at < words_.size(); at += words_[at] >> 16U) {
      const std::uint32_t code = words_[at] & 0xffffU;
      if (code == spv::OpVariable && words_[at + 3] == spv::StorageClassWorkgroup) shared.push_back(words_[at + 2]);
      shader.has_barrier |= code == spv::OpControlBarrier;
      note_accesses(at);
    }
    for (const std::uint32_t id : shared)
      shader.shared_bytes += is_touched(id) ? size_of(get_type_from_variable(id)) : 0;
  }

  std::int64_t length_of(const SPIRType& type, std::size_t dimension) const {
    return type.array_size_literal[dimension] ? type.array[dimension] : evaluate_constant_u32(type.array[dimension]);
  }

  // Without padding, which a driver may add.
  std::int64_t size_of(const SPIRType& type) const {
    std::int64_t bytes = type.member_types.empty() ? bytes_of(scalar_of(type)) * type.vecsize * type.columns : 0;
    for (const auto member : type.member_types) bytes += size_of(get_type(member));
    for (std::size_t i = 0; i < type.array.size(); ++i)
      bytes = std::min<std::int64_t>(bytes, INT32_MAX) * length_of(type, i);
    return bytes;
  }

  Slot slot_of(Kind kind, const Resource& resource) const {
    const SPIRType& type = get_type(resource.type_id);
    const bool is_block = type.basetype == SPIRType::Struct;
    const auto flags = is_block ? get_buffer_block_flags(resource.id) : get_decoration_bitset(resource.id);
    Slot slot{.kind = kind,
              .name = name_in_source(resource),
              .instance = is_block ? get_name(resource.id) : "",
              .binding = kind == Kind::push ? UINT32_MAX : get_decoration(resource.id, spv::DecorationBinding),
              .elements = type.array.empty() ? 1 : static_cast<std::uint32_t>(length_of(type, 0)),
              .is_used = is_touched(resource.id) || active_.contains(resource.id),
              .is_read_only =
                  !stored_.contains(resource.id) && !updated_.contains(resource.id) &&
                  (kind != Kind::image || !passed_.contains(resource.id) || flags.get(spv::DecorationNonWritable)),
              .is_write_only = flags.get(spv::DecorationNonReadable),
              .asks_length = measured_.contains(resource.id)};
    if (slot.elements == 0 || slot.elements > 1024 || type.array.size() > 1)
      refuse("an open array of bindings, " + slot.name);
    if (slot.is_texture()) add_texel(slot, type);
    if (!is_block) return slot;
    const SPIRType& block = get_type(resource.base_type_id);
    if (kind != Kind::storage) slot.bytes = static_cast<std::int64_t>(get_declared_struct_size(block));
    if (slot.bytes > 1 << 20) refuse(fmt::format("a uniform block of {} bytes", slot.bytes));
    std::set<std::uint32_t> used;
    // The library sees only the members that are picked out, and of an array of blocks takes the element for one.
    const bool uses_all = !type.array.empty() || taken_whole_.contains(resource.id);
    if (!uses_all) {
      for (const spirv_cross::BufferRange& range : get_active_buffer_ranges(resource.id)) used.insert(range.index);
    }
    for (std::uint32_t i = 0; i < block.member_types.size(); ++i)
      add_member(slot, block, i, {.offsets = {0}, .is_used = used.contains(i) || uses_all});
    return slot;
  }

  void add_texel(Slot& slot, const SPIRType& type) const {
    const SPIRType::ImageType& image = type.image;
    if (image.dim > spv::Dim3D || image.ms || image.depth || (image.arrayed && image.dim == spv::Dim1D)) {
      if (slot.is_used) refuse(fmt::format("'{}' as a cube, a texel buffer or another special image", slot.name));
    }
    slot.is_solid = image.dim == spv::Dim3D;
    if (image.arrayed) slot.form = TextureForm::layers;
    if (image.dim == spv::Dim1D) slot.form = TextureForm::line;
    slot.texel = {scalar_of(get_type(image.type)), 4};
    if (image.format == spv::ImageFormatUnknown) return;
    const TexelFormat* const format = format_numbered(image.format);
    if (!format) refuse(fmt::format("'{}' in a packed format", slot.name));
    slot.texel = format->type;
    slot.has_format = true;
    slot.is_fraction = format->is_fraction;
  }

  // `outer` tells what is known so far, with the place of the struct that holds it.
  void add_member(Slot& slot, const SPIRType& holder, std::uint32_t index, Member outer) const {
    outer.path += (outer.path.empty() ? "" : ".") + get_member_name(holder.self, index);
    outer.offsets.front() += type_struct_member_offset(holder, index);
    std::uint32_t type_id = holder.member_types[index];
    for (; !get_type(type_id).array.empty(); type_id = get_type(type_id).parent_type) {
      const std::int64_t length = length_of(get_type(type_id), get_type(type_id).array.size() - 1);
      const std::int64_t stride = get_decoration(type_id, spv::DecorationArrayStride);
      if (outer.stride == 0) std::tie(outer.stride, outer.length) = std::pair(stride, length);
      if (slot.kind != Kind::storage) repeat(outer.offsets, length, stride);
    }
    const SPIRType& type = get_type(type_id);
    if (type.basetype == SPIRType::Struct) {
      const bool is_array = type_id != holder.member_types[index];
      for (std::size_t element = 0; element < outer.offsets.size(); ++element) {
        Member inner = outer;
        inner.path += is_array ? fmt::format("[{}]", element) : "";
        inner.offsets = {outer.offsets[element]};
        for (std::uint32_t i = 0; i < type.member_types.size(); ++i) add_member(slot, type, i, inner);
      }
      return;
    }
    outer.type = {scalar_of(type), type.vecsize};
    outer.lane_stride = bytes_of(outer.type.scalar);
    if (type.columns > 1 && slot.kind != Kind::storage) {
      std::int64_t column_stride = type_struct_member_matrix_stride(holder, index);
      if (has_member_decoration(holder.self, index, spv::DecorationRowMajor))
        std::swap(column_stride, outer.lane_stride);
      repeat(outer.offsets, type.columns, column_stride);
    }
    if (slot.kind != Kind::storage && !outer.offsets.empty()) {  // Explicit offsets may put any member last.
      const std::int64_t last = outer.offsets.back() + (outer.type.lanes - 1) * outer.lane_stride;
      slot.bytes = std::max(slot.bytes, last + bytes_of(outer.type.scalar));
    }
    slot.members.push_back(std::move(outer));
  }

  static void repeat(std::vector<std::int64_t>& offsets, std::int64_t count, std::int64_t stride) {
    for (const std::int64_t start : std::exchange(offsets, {})) {
      for (std::int64_t i = 0; i < count; ++i) offsets.push_back(start + i * stride);
    }
  }

  static void merge(Slot& slot, const Slot& view) {
    slot.is_used |= view.is_used;
    slot.asks_length |= view.asks_length;
    slot.is_read_only &= view.is_read_only;
    slot.is_write_only &= view.is_write_only;
    slot.members.insert(slot.members.end(), view.members.begin(), view.members.end());
  }

  Spirv words_;
  std::unordered_set<spirv_cross::VariableID> active_ = get_active_interface_variables();
  std::set<std::uint32_t> loaded_;
  std::set<std::uint32_t> stored_;
  std::set<std::uint32_t> updated_;  // By atomics.
  std::set<std::uint32_t> passed_;   // To functions.
  std::set<std::uint32_t> taken_whole_;
  std::set<std::uint32_t> measured_;  // By length().
  std::map<std::uint32_t, std::uint32_t> roots_;
};

}  // namespace

std::vector<Spirv> modules_in(const std::string& binary) {
  Spirv words(binary.size() / sizeof(std::uint32_t));
  std::memcpy(words.data(), binary.data(), sizeof words[0] * words.size());
  std::vector<Spirv> modules;
  for (auto word = words.begin(); word < words.end();) {
    if (*word == spv::MagicNumber) modules.emplace_back();
    const auto length = static_cast<std::ptrdiff_t>(*word == spv::MagicNumber ? header_words : *word >> 16U);
    modules.back().insert(modules.back().end(), word, word + length);
    word += length;
  }
  return modules;
}

ShaderInterface interface_of(const Spirv& module) {
  return reflecting([&] { return Reflector(module).interface(); });
}

ShaderInterface interface_for(const Launch& launch, const CompiledProgram& program) {
  return interface_of(
      modules_in(program.binary).at(&program.kernel(launch.kernel, launch.work_group) - program.kernels.data()));
}

}  // namespace warpsweep::glsl
