#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/device_info.h"
#include "plan/measurement.h"
#include "plan/plan.h"
#include "study/expression/expression.h"
#include "study/source/kernel_source.h"

namespace warpsweep {

using NamedExpressions = std::vector<std::pair<std::string, Expression>>;

// An expression that gives a list adds all its items.
struct Axis {
  std::string name;
  std::vector<Expression> values;
  bool is_real = false;  // Its whole numbers are floats too, or a kernel would divide integers.
};

// Either listed shapes, or the product of the three axes.
struct WorkGroupAxis {
  std::vector<std::vector<Expression>> shapes;
  std::vector<Axis> product;
  bool is_auto = false;  // The shapes are there to choose from.
};

// The variant in use today. An axis that it leaves out has its first value.
struct BaselineSpec {
  NamedExpressions parameters;
  std::optional<Space> memory;
  std::vector<Expression> work_group;
};

struct FillSpec {
  Fill::Kind kind = Fill::Kind::random;
  std::vector<Expression> operands;  // The constant, the two bounds, or the path.
  std::string where;
};

// Some of another buffer's bytes.
struct PartSpec {
  std::string buffer;
  AddressRange bytes;
};

struct ArgumentSpec {
  std::string name;
  std::string where;
  Expression type;
  std::vector<Expression> value;
  std::vector<Expression> extent;  // A count is an extent of one dimension.
  std::optional<Expression> pitch;
  Role role = Role::input;
  std::optional<FillSpec> fill;
  std::optional<Expression> space;
  Reduce reduce = Reduce::none;
  Sampler sampler;
  std::optional<Expression> when;
  std::vector<ArgumentSpec> fields;
  std::optional<std::int64_t> address;
  std::string variable;
  Order order = Order::fixed;
  bool has_row_table = false;
  std::vector<Expression> box;  // Of a tensor map.
  std::optional<Expression> swizzle;
  std::optional<NativeLayout> native;
  IntegerFields integers;
  std::optional<ElementType> passed_as;  // What the kernel declares, where that is not what the buffer holds.
  std::optional<PartSpec> part;
  bool is_null = false;
};

struct LaunchSpec {
  std::optional<Expression> kernel;
  std::optional<std::vector<std::string>> arguments;  // All of them, where left out.
  std::vector<Expression> work_group;                 // The variant's, where left out.
  std::vector<Expression> grid;
  bool grid_counts_groups = false;
  std::optional<Expression> shared_bytes;
  std::optional<Expression> waves;  // In place of a grid, which is then one group.
  std::optional<Expression> cooperative;
  std::vector<Expression> cluster;
  std::vector<Expression> global_offset;
};

struct StepSpec {
  enum class Kind { launch, transfer, join, block };
  Kind kind = Kind::launch;
  std::string where;
  std::optional<Expression> when;
  std::optional<Expression> queue;
  LaunchSpec launch;
  std::string from;
  std::string to;
  std::optional<Expression> offset;
  std::optional<Expression> count;
  std::optional<Axis> loop;
  std::vector<StepSpec> steps;
};

struct CodeSpec {
  std::map<std::string, KernelSource> sources;  // By back end, as the options are.
  std::map<std::string, std::vector<Expression>> options;
  std::string compiler;  // Empty for the first toolchain that can.
  std::string ptx;       // What a compiled file was made from.
  std::string ptx_digest;
  std::optional<Expression> max_registers;
  std::optional<Expression> launch_bounds;  // The groups that a unit must hold.
  std::string name_for_main;  // What the other languages call the kernel that is a shader's main function.
};

struct ProgramSpec {
  std::vector<Expression> build;  // Empty where there is nothing to build.
  std::vector<Expression> run;
  NamedExpressions environment;
  std::optional<Expression> output;
  std::vector<std::string> ignored_lines;
};

struct VerifySpec {
  enum class Kind { agreement, reference, expected, off };
  Kind kind = Kind::agreement;
  Tolerance tolerance;
  CodeSpec code;
  std::vector<StepSpec> steps;
  std::vector<Expression> work_group;
  NamedExpressions parameters;
  NamedExpressions expected;
  bool is_own_shape = false;  // The config names no reference, and this one is the kernel itself.

  bool has_reference() const { return kind == Kind::reference || kind == Kind::expected; }
};

struct SkipRule {
  Expression when;
  std::string reason;
};

struct MetricSpec {
  std::string name;
  Expression value;
  std::string unit;
};

// How variants are built, launched and checked. A study has one recipe, or one for each rival.
struct Recipe {
  std::string name;  // The rival's, or else the study's.
  std::string file_name;
  Folder folder;

  CodeSpec code;
  std::optional<ProgramSpec> program;  // In place of the code, the arguments and the steps.
  std::vector<std::string> macros;     // The parameters that the kernel sees as macros.
  std::vector<Axis> problem;
  std::vector<Axis> parameters;
  std::vector<Space> memory;  // Empty without that axis.
  WorkGroupAxis work_group;
  std::optional<BaselineSpec> baseline;
  NamedExpressions lets;
  NamedExpressions defines;
  std::vector<Expression> constraints;
  std::vector<SkipRule> skips;
  std::vector<ArgumentSpec> arguments;
  std::vector<TextureObject> texture_objects;
  std::vector<StepSpec> steps;
  std::optional<Expression> bytes;
  std::optional<Expression> flops;
  std::vector<MetricSpec> metrics;
  VerifySpec verify;
  Cache cache = Cache::cold;
  bool kernel_places_buffers = false;  // Each is in global or constant memory as the parameter that takes it says.
  std::vector<std::string> warnings;   // What the file asks for and does not get.

  bool runs_on(const std::string& backend) const;
  std::vector<std::string> backends() const;  // In order of preference.
};

// The buffers among the arguments, with those inside structs named by their path, such as "src.data".
std::vector<std::pair<std::string, const ArgumentSpec*>> buffer_specs(const std::vector<ArgumentSpec>& arguments);

// The steps and the steps inside them.
std::vector<const StepSpec*> with_nested(const std::vector<StepSpec>& steps);

// The most that any of their launches has.
std::size_t grid_dimensions(const std::vector<StepSpec>& steps);

}  // namespace warpsweep
