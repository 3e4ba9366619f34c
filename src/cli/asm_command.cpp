#include <CLI/CLI.hpp>

#include "base/enum_names.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/inspect/assembly.h"
#include "commands/inspect/overwriting.h"

namespace warpsweep {
namespace {

struct AsmOptions {
  SubjectRequest subject;
  std::string architecture;
  std::string device;
  std::string format = "best";
  std::string out;
};

void show_assembly(const AsmOptions& options, Invocation& invocation) {
  const auto format = located("--format", [&] { return parse_enum<AssemblyFormat>("format", options.format); });
  const std::vector<std::string> backends = backends_of(options.subject);
  Inspector inspector = options.architecture.empty()
                            ? Inspector(options.device, backends)
                            : Inspector(occupancy::require_target(options.architecture), backends);
  const Assembly assembly = assembly_of(inspector, options.subject, format);
  refuse_to_overwrite_input(options.out, options.subject, inspector.device());
  const bool is_binary = assembly.format == AssemblyFormat::binary;
  if (!options.out.empty()) write_atomically(options.out, is_binary ? assembly.code : assembly_text(assembly));
  if (invocation.json || options.out.empty())
    invocation.print(invocation.json ? assembly_json(assembly) : assembly_text(assembly));
  if (is_binary && options.out.empty())
    print_message("the code is the vendor's binary, which --out FILE saves; --arch compiles to text for NVIDIA or AMD");
}

}  // namespace

void add_asm_command(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<AsmOptions>();
  CLI::App& command =
      add_command(app, "asm", "Show a variant's PTX, SASS, SPIR-V or other assembly, with its resource use",
                  {"asm workgroup/stencil --memory shared --work-group 32x8 --arch sm_90",
                   "asm blur.cl --kernel blur_global --arch gfx942"},
                  [=, &invocation] { show_assembly(*options, invocation); });
  command.add_option("subject", options->subject.name, "A kernel file, a config or a built-in study")->required();
  CLI::Option* architecture =
      command.add_option("--arch", options->architecture, "Compile for this architecture or card, with no GPU")
          ->type_name("NAME");
  command.add_option("--device", options->device, "A live device (default: the best GPU, else a CPU)")
      ->type_name("ID")
      ->excludes(architecture);
  command.add_option("--kernel", options->subject.kernel, "Only the kernel of this name")->type_name("NAME");
  add_axis_options(command, options->subject.overrides);
  add_include_option(command, options->subject.include_dirs);
  command.add_option("--format", options->format, "Default: the lowest level that can be shown")
      ->type_name("ptx|sass|amd|spirv|driver|binary");
  command.add_option("--out", options->out, "Write the code to this file")->type_name("FILE");
}

}  // namespace warpsweep
