#include "study/resolve/program_builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/compiling.h"
#include "backends/seam/build_log.h"
#include "backends/table.h"
#include "base/digest.h"
#include "base/enum_names.h"
#include "base/source_text.h"
#include "occupancy/model.h"

namespace warpsweep {

std::string macro_text(const std::string& name, const Value& value) {
  if (value.is_list()) {
    std::vector<std::string> items;
    for (const Value& item : value.list()) items.push_back(macro_text(name, item));
    return fmt::to_string(fmt::join(items, ", "));
  }
  if (value.is_integer()) return fmt::to_string(value.integer());
  std::string text = value.display();
  if (text.find_first_of("\r\n") != std::string::npos || trimmed(text).ends_with('\\') ||
      without_comments(text) != text) {
    throw InputError(fmt::format(
        "the value of '{}' cannot be a macro: it holds a line break or a comment, or ends in a backslash", name));
  }
  return text;
}

namespace {

// A macro also matters where an option, a kernel's name or another macro's text mentions it.
std::map<std::string, std::string> macros_that_matter(const NamedValues& macros, const KernelSource& source,
                                                      std::string other_code) {
  std::map<std::string, std::string> texts;
  if (!source.compiled_ending.empty()) return texts;
  for (const auto& [name, value] : macros) {
    // A captured program may have given one of these names a meaning of its own.
    if (name.starts_with("WG_") && mentions(other_code, {"-D" + name + "=", "-D " + name + "="})) continue;
    other_code += " " + (texts[name] = macro_text(name, value));
  }
  const std::set<std::string> mentioned = identifiers_in(other_code);
  std::erase_if(texts,
                [&](const auto& macro) { return !source.may_use(macro.first) && !mentioned.contains(macro.first); });
  MacroUses::Macros known = texts;
  std::erase_if(
      known, [&](const auto& macro) { return source.may_use_unseen(macro.first) || mentioned.contains(macro.first); });
  // One that only skipped code reads is still defined, but alike in all variants.
  for (const auto& [name, text] : known) {
    if (source.macro_uses.is_idle(name, known)) texts[name] = "0";
  }
  return texts;
}

std::map<std::string, std::string> constants_among(const NamedValues& macros, const KernelSource& source) {
  std::map<std::string, std::string> texts;
  for (const auto& [name, value] : macros) {
    if (source.module && source.module->constants.contains(name)) texts[name] = macro_text(name, value);
  }
  return texts;
}

// A header that may be missing, or that lies outside the compiler's folders, is left as it is.
std::vector<std::string> library_headers_of(const KernelSource& source) {
  std::vector<std::string> headers;
  std::ranges::copy_if(source.unread_headers, std::back_inserter(headers), [&](const std::string& name) {
    return !source.tested_headers.contains(name) && !name.starts_with('/') && name.find("..") == std::string::npos;
  });
  return headers;
}

// Launch bounds come down to the most registers with which a unit holds that many groups. None where all are allowed.
std::optional<std::int64_t> register_cap(const CodeSpec& code, const Plan& plan, const DeviceInfo& device,
                                         Scope& scope) {
  constexpr std::int64_t all = 255;
  constexpr std::int64_t fewest = 24;
  const std::int64_t stated = code.max_registers ? scope.integer(*code.max_registers, 0) : 0;
  const std::int64_t groups = code.launch_bounds ? scope.integer(*code.launch_bounds, 0) : 0;
  std::int64_t cap = stated > 0 ? std::min(stated, all) : all;
  const auto target = occupancy::find_target(device.architecture);
  for (const Launch* launch : plan.launches()) {
    const auto held_with = [&](std::int64_t registers) {
      return occupancy_of(target.value().architecture, {launch->work_group.total(), registers}).groups_per_unit;
    };
    // More groups than the unit has room for cannot be had by any cap.
    while (groups > 0 && target && cap > fewest && held_with(cap) < std::min(groups, held_with(fewest))) --cap;
  }
  return cap < all ? std::optional(cap) : std::nullopt;
}

std::vector<std::string> options_of(const CodeSpec& code, const Plan& plan, const DeviceInfo& device, Scope& scope) {
  std::vector<std::string> options;
  for (const Expression& option : code.options.at(device.backend)) {
    if (std::string text = scope.text(option); !trimmed(text).empty()) options.push_back(std::move(text));
  }
  if (const auto cap = register_cap(code, plan, device, scope); cap && can_cap_registers(code, device))
    options.push_back(backend_of(device).register_option + fmt::to_string(*cap));
  return options;
}

std::set<EntryPoint> entry_points_of(const Plan& plan, const CodeSpec& code, const Backend& backend) {
  std::set<EntryPoint> entries;
  const std::string& main = backend.language.main_function;
  for (const Launch* launch : plan.launches()) {
    const std::string& name = launch->kernel.empty() ? main : launch->kernel;
    const bool is_main = name == code.name_for_main && code.sources.at(backend.name).identifiers.contains(main);
    entries.insert({name, is_main ? main : name, launch->work_group});
  }
  return entries;
}

}  // namespace

bool can_cap_registers(const CodeSpec& code, const DeviceInfo& device) {
  return runs_ptx(device) && code.sources.at(device.backend).compiled_ending != ".cubin";
}

NamedValues device_macros(const DeviceInfo& device) {
  NamedValues macros{{"WS_" + uppercase(name_of(device.vendor)), Value(true)}};
  if (device.is_gpu) macros.emplace_back("WS_GPU", Value(true));
  return macros;
}

Program build_program(const CodeSpec& code, const NamedValues& macros, const Plan& plan, const DeviceInfo& device,
                      Scope& scope) {
  const KernelSource& source = code.sources.at(device.backend);
  Program program{.file_name = source.file_name,
                  .include_dirs = source.include_dirs,
                  .compiled_ending = source.compiled_ending,
                  .ptx = code.ptx};
  const Backend& backend = backend_of(device);
  if (source.compiled_ending.empty() && std::ranges::count(backend.toolchains, code.compiler, &Toolchain::name) > 0)
    program.compiler = code.compiler;
  program.options = options_of(code, plan, device, scope);
  program.key_covers_all_includes =
      !source.has_computed_includes && std::ranges::none_of(program.options, may_name_headers);
  if (!program.key_covers_all_includes && backend.language.pastes_includes && !backend.language.is_for_shaders()) {
    // What could not be pasted in, the compiler must find. Not every one takes a folder with spaces.
    for (const std::string& folder : source.include_dirs) {
      if (folder.find_first_of(" \t\"") == std::string::npos) program.options.push_back("-I" + folder);
    }
  }
  std::set<std::string> instantiations;
  for (const Launch* launch : plan.launches()) {
    if (launch->kernel.find('<') != std::string::npos && source.compiled_ending.empty())
      instantiations.insert(launch->kernel);
  }
  program.instantiations.assign(instantiations.begin(), instantiations.end());
  const std::string other_code =
      fmt::format("{}\n{}", fmt::join(program.options, "\n"), fmt::join(instantiations, "\n"));
  std::string macro_lines;
  for (const auto& [name, text] : macros_that_matter(macros, source, other_code)) {
    macro_lines += fmt::format("#define {} {}\n", name, text);
    if (source.unread_headers.empty() || !source.hides_from_libraries(name) || source.overridden_macros.contains(name))
      continue;
    program.hidden_macros.push_back(name);
    macro_lines += fmt::format("#define WS_VALUE_{} {}\n", name, text);
  }
  if (!program.hidden_macros.empty()) {
    program.library_headers = library_headers_of(source);
    macro_lines += "#define WS_OUTSIDE_LIBRARY\n";
  }
  program.text = macro_lines + source.text;
  program.key = digest(fmt::format("{}\n{}\n{}\n{}", source.digest, program.compiler, macro_lines, other_code));
  if (backend.language.is_for_shaders()) program.entry_points = entry_points_of(plan, code, backend);
  for (const auto& [name, function, shape] : program.entry_points)
    program.key = digest(fmt::format("{} {} {} {}", program.key, name, function, shape.value_or(Shape{}).text()));
  program.constants = constants_among(macros, source);
  if (!program.constants.empty()) program.key = digest(fmt::format("{} {}", program.key, program.constants));
  if (!code.ptx.empty()) program.key = digest(program.key + code.ptx_digest);
  // Equal texts in two folders may then read different headers.
  if (!program.key_covers_all_includes)
    program.key = digest(fmt::format("{}\n{}", program.key, fmt::join(source.include_dirs, "\n")));
  return program;
}

std::vector<Program> support_programs(const DeviceInfo& device) {
  constexpr std::array shaders{"ws_fill",  "ws_compare", "ws_survey",   "ws_add_noise",
                               "ws_evict", "ws_move",    "ws_checksum", "ws_watch"};
  const Language& language = backend_of(device).language;
  const CodeSpec code{{{device.backend, load_kernel_source({"kernels", true}, language.support_file, {}, language)}},
                      {{device.backend, {}}}};
  Scope scope;
  // The first variant waits for the slowest part, but each compiler that opens the card delays the others.
  const std::int64_t gpu_parts = compiling_opens_device(backend_of(device), device) ? 4 : 7;
  const std::int64_t kernel_parts = device.is_gpu ? gpu_parts : 1;
  const std::int64_t parts = language.is_for_shaders() ? std::ssize(shaders) : kernel_parts;
  std::vector<Program> programs;
  for (std::int64_t part = 0; part < parts; ++part) {
    NamedValues macros = device_macros(device);
    macros.insert(macros.end(), {{"PARTS", Value(parts)}, {"PART", Value(part)}});
    Plan plan;
    if (language.is_for_shaders()) {
      const bool watches = part + 1 == parts;
      if (watches && device.vendor != Vendor::nvidia) break;
      if (device.has_fp64) macros.emplace_back("WS_FP64", Value(true));
      const std::int64_t threads = std::min<std::int64_t>(device.is_gpu ? 256 : 16, device.max_threads);
      plan.steps.emplace_back(Launch{shaders.at(part), {{watches ? 1 : threads, 1, 1}}});
    }
    programs.push_back(build_program(code, macros, plan, device, scope));
    programs.back().needs_report = false;
  }
  return programs;
}

}  // namespace warpsweep
