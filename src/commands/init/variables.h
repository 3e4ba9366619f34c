#pragma once

#include "c_code/outline.h"
#include "plan/buffer.h"

namespace warpsweep::init {

using namespace c_code;

// A kernel's parameter, a struct's field or a __constant__ symbol.
struct Variable {
  enum class Kind { number, record, texture, sampler };
  Kind kind = Kind::number;
  std::string name;
  std::string path;  // "src.cols"
  std::string texture_type;
  ElementType type;
  std::string type_axis;  // The template parameter or macro that names the type.
  bool is_pointer = false;
  bool is_table = false;  // Of pointers.
  bool is_const = false;
  bool is_write_only = false;
  Space space = Space::global;
  std::optional<std::int64_t> length;  // Of an array.
  std::vector<Variable> fields;

  bool is_integer() const { return kind == Kind::number && !is_pointer && !is_float(type.scalar) && type.lanes == 1; }
};

// A template's type parameters and the macros that stand for types, each with the type to start from.
using TypeAxes = std::map<std::string, std::string>;

// Both add to `axes` the types that look like macros, and throw InputError for what a config cannot pass.
std::vector<Variable> read_parameters(Code list, const Outline& outline, TypeAxes& axes);
std::vector<Variable> read_declarators(Code statement, const Outline& outline, TypeAxes& axes);

// The numbers, pointers and textures among the variables and in the structs that are passed by value.
std::vector<const Variable*> leaves(const std::vector<Variable>& variables);

}  // namespace warpsweep::init
