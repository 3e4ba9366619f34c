#include "backends/glsl/binding_order.h"

#include <algorithm>
#include <functional>
#include <map>

#include "backends/glsl/resource_reader.h"

namespace warpsweep::glsl {
namespace {

class Renumberer : ResourceReader {
 public:
  explicit Renumberer(const Spirv& module) : ResourceReader(module), words_(module) {}

  Spirv renumbered(const std::string& source) {
    return renumbered_by([&](Kind /*kind*/, const Resource& resource) {
      const std::size_t at = declared_at(resource, source);
      const std::size_t start = source.find_last_of(";}", at) + 1;
      return Tie{at, find_word(source.substr(start, at - start), "binding") != std::string::npos};
    });
  }

  Spirv renumbered(EqualBindings rule) {
    return renumbered_by([&](Kind kind, const Resource& resource) {
      // As HLSL's registers b, t, s and u.
      const bool is_written =
          kind == Kind::image ||
          (kind == Kind::storage && !get_buffer_block_flags(resource.id).get(spv::DecorationNonWritable));
      const std::array classes{kind == Kind::uniform, !is_written && kind != Kind::sampler, !is_written};
      const std::size_t rank = std::ranges::find(classes, true) - classes.begin();
      return Tie{rank * get_current_id_bound() + resource.id, rule == EqualBindings::alias};
    });
  }

 private:
  // What decides between bindings with equal numbers.
  struct Tie {
    std::size_t order = 0;
    bool may_alias = false;  // Storage blocks are then views of one buffer.
  };

  Spirv renumbered_by(const std::function<Tie(Kind, const Resource&)>& tie_of) {
    using Place = std::tuple<std::uint32_t, std::uint32_t, std::size_t>;
    std::multimap<Place, std::pair<Resource, bool>> by_place;
    for (const auto& [kind, resource] : resources()) {
      if (kind == Kind::push) continue;
      const std::uint32_t binding =
          holds_counters(resource) ? counter_binding(resource) : get_decoration(resource.id, spv::DecorationBinding);
      const Tie tie = tie_of(kind, resource);
      by_place.emplace(Place{get_decoration(resource.id, spv::DecorationDescriptorSet), binding, tie.order},
                       std::pair(resource, kind == Kind::storage && !holds_counters(resource) && tie.may_alias));
    }
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> storage_numbers;
    std::uint32_t next = 0;
    for (const auto& [place, entry] : by_place) {
      const auto& [set, binding, order] = place;
      const auto& [resource, may_alias] = entry;
      const std::uint32_t number = may_alias ? storage_numbers.try_emplace({set, binding}, next).first->second : next;
      next += number == next ? 1 : 0;
      overwrite(resource, spv::DecorationDescriptorSet, 0);
      overwrite(resource, spv::DecorationBinding, number);
    }
    return words_;
  }

  std::uint32_t counter_binding(const Resource& resource) const {
    const std::string& block = get_name(resource.base_type_id);
    return std::strtoul(&block[block.rfind('_') + 1], nullptr, 10);
  }

  // The first mention that follows `uniform` or `buffer` in its statement.
  std::size_t declared_at(const Resource& resource, const std::string& source) const {
    const std::string& name = name_in_source(resource);
    std::size_t at = find_word(source, name);
    for (; at != std::string::npos; at = find_word(source, name, at + 1)) {
      const std::size_t start = source.find_last_of(";{}", at) + 1;
      const std::string before = source.substr(start, at - start);
      if (std::min(find_word(before, "uniform"), find_word(before, "buffer")) != std::string::npos) break;
    }
    return at;
  }

  void overwrite(const Resource& resource, spv::Decoration decoration, std::uint32_t number) {
    if (std::uint32_t at = 0; get_binary_offset_for_decoration(resource.id, decoration, at)) words_.at(at) = number;
  }

  Spirv words_;
};

}  // namespace

Spirv with_bindings_in_order(const Spirv& module, const std::string& source) {
  return reflecting([&] { return Renumberer(module).renumbered(source); });
}

Spirv with_bindings_in_order(const Spirv& module, EqualBindings rule) {
  return reflecting([&] { return Renumberer(module).renumbered(rule); });
}

}  // namespace warpsweep::glsl
