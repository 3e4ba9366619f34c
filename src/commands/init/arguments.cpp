#include "commands/init/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "commands/init/buffer_use.h"
#include "commands/init/layout.h"
#include "study/expression/blank.h"

namespace warpsweep::init {
namespace {

class ArgumentGuesser {
 public:
  ArgumentGuesser(const std::vector<Variable>& variables, const Body& body, const Sizes& sizes,
                  const Language& language)
      : leaves_(leaves(variables)), body_(body), sizes_(sizes), language_(language) {}

  std::vector<ArgumentDraft> drafts(const std::vector<Variable>& variables) const {
    std::vector<ArgumentDraft> all;
    for (std::size_t i = 0; i < variables.size(); ++i) {
      const bool comes_with_texture = variables[i].kind == Variable::Kind::sampler && i > 0 &&
                                      variables[i - 1].kind == Variable::Kind::texture &&
                                      !variables[i - 1].is_write_only;
      if (!comes_with_texture) all.push_back(draft(variables[i]));
    }
    return all;
  }

 private:
  ArgumentDraft draft(const Variable& variable) const {
    ArgumentDraft argument;
    argument.set("name", variable.name);
    if (variable.kind == Variable::Kind::texture) {
      add_texture(variable, argument);
    } else if (variable.kind == Variable::Kind::sampler) {
      argument.set("type", "sampler");
    } else if (variable.kind == Variable::Kind::record && !variable.is_pointer) {
      argument.set("type", "struct");
      argument.fields = drafts(variable.fields);
    } else {
      argument.set("type",
                   variable.type_axis.empty() ? element_of(variable).type.name() : "{" + variable.type_axis + "}");
      variable.is_pointer ? add_buffer(variable, argument) : add_value(variable, argument);
    }
    return argument;
  }

  Element element_of(const Variable& variable) const { return stored_element(variable, language_); }
  const Variable* pitch_of(const Variable& buffer) const { return find_pitch(buffer, leaves_, sizes_); }

  void add_value(const Variable& variable, ArgumentDraft& argument) const {
    if (variable.space == Space::constant) argument.set("space", "constant");
    if (const auto axis = sizes_.axis_of(variable)) {
      argument.set("value", *axis);
      return;
    }
    const auto buffer = std::ranges::find(leaves_, &variable, [&](const Variable* each) { return pitch_of(*each); });
    if (buffer != leaves_.end()) {
      const std::int64_t bytes = element_of(**buffer).type.bytes();
      const bool counts_bytes =
          bytes == 1 || body_.casts_to_bytes || (variable.path != variable.name && variable.name != "stride");
      argument.set("value",
                   fmt::format("{}.pitch{}", (*buffer)->path, counts_bytes ? "" : fmt::format(" // {}", bytes)));
      argument.guesses.emplace_back(counts_bytes ? "in bytes" : "in elements");
    } else {
      argument.set("value", is_float(variable.type.scalar) && variable.type_axis.empty() ? "0.5" : "1");
      argument.guesses.emplace_back("the value");
    }
  }

  // The function that the texture is given to, with its template's argument.
  std::vector<std::pair<std::string, Code>> accesses_of(const Variable& texture) const {
    const Code code = body_.code;
    Tokens names{texture.path};
    std::vector<std::pair<std::string, Code>> accesses;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (at(code, i + 1) == "=" && has(names, at(code, i + 2))) names.push_back(code[i]);
      const bool is_template = at(code, i + 1) == "<";
      if (code[i].find("_image") == std::string::npos && !code[i].starts_with("tex") && !code[i].starts_with("surf"))
        continue;
      for (const Code given : split_at(inside(code, is_template ? closing(code, i + 1) + 1 : i + 1), ",")) {
        if (has(names, at(given, 0))) accesses.emplace_back(code[i], is_template ? inside(code, i + 1) : Code());
      }
    }
    return accesses;
  }

  void add_texture(const Variable& variable, ArgumentDraft& argument) const {
    bool is_solid = variable.texture_type == "image3d_t";
    bool is_written = variable.is_write_only;
    std::string type = "f32x4";
    for (const auto& [function, texel_type] : accesses_of(variable)) {
      is_solid |= function.find("3D") != std::string::npos;
      is_written |= function.ends_with("write");
      if (function.ends_with("imagei")) type = "i32x4";
      if (function.ends_with("imageui")) type = "u32x4";
      if (function.starts_with("surf")) type = "f32";
      if (const auto texel = find_element_type(fmt::to_string(fmt::join(texel_type, " ")))) type = texel->name();
    }
    argument.set("type", type);
    Tokens extent(is_solid ? 3 : 2, blank_mark);
    for (std::size_t axis = 0; axis < extent.size() && sizes_.grid().size() >= extent.size(); ++axis)
      extent[axis] = sizes_.grid()[axis].text();
    argument.keys.emplace_back("extent", fmt::format(R"(["{}"])", fmt::join(extent, R"(", ")")));
    argument.set("space", "texture");
    if (is_written) argument.set("role", "output");
    if (!is_written) argument.keys.emplace_back("sampler", R"({ "filter": "nearest", "address": "clamp" })");
    argument.guesses.emplace_back("the type and the extent");
  }

  Product farthest(const BufferUse& use, Product least, const Product& unknown) const {
    for (const Tokens& offset : use.offsets) {
      const Product reach = sizes_.reach(offset, unknown);
      if (sizes_.value_of(reach) > sizes_.value_of(least)) least = reach;
    }
    return least;
  }

  bool is_one_per_group(const BufferUse& use) const {
    return use.is_written && !sizes_.grid_counts_groups() && sizes_.grid().size() == 1 && !use.offsets.empty() &&
           std::ranges::all_of(use.offsets, [](const Tokens& offset) { return offset == Tokens{"@group0"}; });
  }

  void add_size(const Variable& variable, const BufferUse& use, ArgumentDraft& argument) const {
    const Element element = element_of(variable);
    const Product per_item{element.per_item};
    if (variable.is_table) {
      argument.keys.insert(argument.keys.end(),
                           {{"extent", fmt::format(R"(["{0}", "{0}"])", blank_mark)}, {"row_pointers", "true"}});
      return;
    }
    if (pitch_of(variable)) {
      const auto& grid = sizes_.grid();
      const Product width = farthest(use, grid[0], grid[0]) * per_item;
      const Product height = grid.size() > 2 ? grid[1] * grid[2] : grid[1];
      argument.keys.emplace_back("extent", fmt::format(R"(["{}", "{}"])", width.text(), height.text()));
      argument.set("pitch", Product{element.type.bytes(), {fmt::format("round_up({}, 128)", width.text())}}.text());
      argument.guesses.emplace_back("a pitched image");
      return;
    }
    Product unknown = sizes_.threads();
    if (variable.space == Space::constant || !use.atomic.empty()) unknown = sizes_.bins().value_or(Product{256});
    const bool is_single =
        use.offsets.empty() && !use.is_handed_on && (use.is_read || use.is_written || !use.atomic.empty());
    Product count =
        farthest(use, (use.offsets.empty() || use.is_handed_on) && !is_single ? unknown : Product{}, unknown);
    if (!use.atomic.empty() && count.names == Tokens{"WG_X"}) count = unknown;
    if (variable.length > 0) count = {variable.length.value_or(1)};
    std::string text = (count * per_item).text();
    if (is_one_per_group(use))
      text = Product{element.per_item, {fmt::format("ceil_div({}, WG_X)", sizes_.threads().text())}}.text();
    const auto is_unknown = [&](const Tokens& offset) { return sizes_.hides_a_size(offset); };
    if (variable.length.value_or(0) == 0 && use.atomic.empty() && std::ranges::any_of(use.offsets, is_unknown))
      text = blank_mark;
    argument.set("count", text);
    if (variable.length.value_or(0) == 0)
      argument.guesses.emplace_back(is_one_per_group(use) ? "one result per group" : "the count");
  }

  void add_buffer(const Variable& variable, ArgumentDraft& argument) const {
    if (variable.space == Space::shared) {
      argument.set("count", per_thread(sizes_, element_of(variable).per_item));
      argument.set("space", "shared");
      argument.guesses.emplace_back("one element per thread");
      return;
    }
    const BufferUse use = find_use(variable.path, body_);
    add_size(variable, use, argument);
    const Element element = element_of(variable);
    const bool may_change = use.is_written || use.is_handed_on || variable.is_table || !use.atomic.empty();
    const bool is_input = variable.is_const || variable.space == Space::constant || !may_change;
    const bool is_inout = !is_input && use.atomic.empty() && (use.is_read || use.is_handed_on || variable.is_table);
    if (variable.space == Space::constant) argument.set("space", "constant");
    if (!is_input) {
      add_output(use, is_inout, element.has_gaps, argument);
    } else if (!variable.is_const && variable.space != Space::constant) {
      argument.guesses.emplace_back("only read");
    }
    if (variable.kind == Variable::Kind::record && element.type.scalar == Scalar::u8 && (is_input || is_inout)) {
      argument.set("fill", "zero");
      argument.guesses.emplace_back("structs as bytes");
    } else if (is_input && use.holds_indexes && !is_float(element.type.scalar) && element.type.bytes() >= 4 &&
               !has_atomics()) {
      argument.set("fill", "permutation");
      argument.guesses.emplace_back("it holds indexes");
    }
  }

  bool has_atomics() const {
    return std::ranges::any_of(body_.code, [](const std::string& token) {
      return token.starts_with("atom") || token.starts_with("ws_atomic");
    });
  }

  void add_output(const BufferUse& use, bool is_inout, bool has_gaps, ArgumentDraft& argument) const {
    argument.set("role", is_inout ? "inout" : "output");
    if (is_inout) {
      argument.guesses.emplace_back("read and written");
    } else if (!use.atomic.empty()) {
      argument.set("fill", use.atomic.ends_with("min") ? "127" : "zero");
      argument.guesses.emplace_back("atomic updates start from this fill");
    } else if (is_one_per_group(use)) {
      const auto calls = [&](const std::string& name) {
        return has(body_.code, "f" + name) || has(body_.code, "f" + name + "f") || has(body_.code, name);
      };
      const std::string extreme = calls("max") ? "max" : "min";
      argument.set("reduce", calls(extreme) && !adds_to_element() ? extreme : "sum");
    } else if (has_gaps || body_.spares_border) {
      argument.set("fill", "zero");
      argument.guesses.emplace_back("not all of it is written");
    }
  }

  bool adds_to_element() const {
    return std::ranges::adjacent_find(body_.code, [](const auto& a, const auto& b) {
             return a == "]" && is_any(b, "+= +");
           }) != body_.code.end();
  }

  std::vector<const Variable*> leaves_;
  const Body& body_;
  const Sizes& sizes_;
  const Language& language_;
};

}  // namespace

void ArgumentDraft::set(const std::string& key, const std::string& text) {
  const bool is_number = text.find_first_not_of("0123456789.") == std::string::npos;
  keys.emplace_back(key, is_number ? text : '"' + text + '"');
}

std::string per_thread(const Sizes& sizes, std::int64_t factor) {
  Tokens names{"WG_X", "WG_Y", "WG_Z"};
  names.resize(sizes.grid().size());
  return Product{factor, names}.text();
}

std::vector<ArgumentDraft> guess_arguments(const std::vector<Variable>& variables, const Body& body, const Sizes& sizes,
                                           const Language& language) {
  return ArgumentGuesser(variables, body, sizes, language).drafts(variables);
}

}  // namespace warpsweep::init
