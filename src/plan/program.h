#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/command.h"
#include "base/shape.h"

namespace warpsweep {

// A shader is compiled for one function and one shape.
struct EntryPoint {
  std::string name;
  std::string function;             // The name, or the one that stands for it in this language.
  std::optional<Shape> work_group;  // None keeps the source's own.
  auto operator<=>(const EntryPoint&) const = default;
};

// One job for a compiler. Variants with equal keys share it.
struct Program {
  std::string key;
  std::string file_name;
  std::string text;  // The macros, then the source under its own line numbers.
  std::vector<std::string> options;
  std::vector<std::string> include_dirs;
  std::vector<std::string> instantiations;  // Template kernels, which exist only when named.
  bool key_covers_all_includes = true;
  std::string compiled_ending;               // Of a file that was compiled already, whose bytes are then the text.
  std::string compiler;                      // The toolchain that the config asks for, if any.
  std::vector<std::string> library_headers;  // Those that the compiler must find by itself.
  std::vector<std::string> hidden_macros;    // Those that such a header must not see. Each has a copy, WS_VALUE_NAME.
  std::string ptx;                           // What a compiled file was made from, if the config tells.
  std::set<EntryPoint> entry_points;
  std::map<std::string, std::string> constants;  // For a compiled shader, which no macro reaches.
  bool needs_report = true;                      // Of its registers, where that takes a second compile.
  Command build;                                 // Of a whole program, in place of all the above but the key.
};

// Where a line of a program's text came from, by the #line directives in it.
struct SourceLine {
  std::string file_name;
  std::size_t number = 0;
  std::string text;
};
std::vector<SourceLine> source_lines(const std::string& program_text);

// A kernel's parameter, as far as its compiler tells.
struct Parameter {
  // PTX does not tell pointers and texture handles from 64-bit integers: all are `word`.
  enum class Kind { value, word, global_pointer, constant_pointer, shared_pointer, texture, sampler, unknown };
  Kind kind = Kind::value;
  std::string name;
  std::string type_name;
  std::optional<std::int64_t> bytes;  // Of the value, or of one lane of what is pointed to.
  std::optional<bool> is_float;
  bool pads_three_lanes = false;  // Its float3 is as wide as a float4.
};

struct CompiledKernel {
  std::string name;    // As a config writes it.
  std::string symbol;  // As the driver knows it.
  std::vector<Parameter> parameters;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> scalar_registers;
  std::optional<std::int64_t> shared_bytes;
  std::optional<std::int64_t> spill_bytes;
  std::optional<std::int64_t> stack_bytes;
  std::optional<std::int64_t> barriers;
  std::optional<std::int64_t> max_threads;
  std::optional<Shape> required_work_group;
  std::string shape_tie;  // Why a shader would require another shape than it was compiled for. Follows "since".
  std::optional<std::int64_t> sub_group_size;  // Where an option or the driver chooses it.
  std::string driver_assembly;                 // Where a driver compiles the binary further, and shows the result.
};

// Why the kernel itself rules this shape out; empty where it does not.
std::string shape_refusal(const CompiledKernel& kernel, const Shape& work_group);

struct ConstantSymbol {
  std::string name;
  std::int64_t bytes = 0;
};

struct CompiledProgram {
  std::string binary;
  std::string ptx;  // Empty unless the target is NVIDIA's.
  std::vector<CompiledKernel> kernels;
  std::vector<ConstantSymbol> constants;
  std::string compiler;                             // The toolchain's name.
  std::string target;                               // The architecture, where the binary is tied to one.
  bool is_assembly = false;                         // The binary is text.
  std::map<std::string, std::string> dependencies;  // Every file that was read, with its stamp, if the toolchain tells.
  double compile_s = 0;

  // The shape chooses among a shader's compiles. Throws a RowFailure that names the nearest kernel.
  const CompiledKernel& kernel(const std::string& name, const Shape& work_group = {}) const;
};

// Throws a RowFailure where a card of that architecture could not run the program.
void require_runnable_target(const CompiledProgram& compiled, const std::string& architecture);

}  // namespace warpsweep
