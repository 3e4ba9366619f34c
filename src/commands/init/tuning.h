#pragma once

#include "c_code/preprocessor.h"
#include "commands/init/sizes.h"

namespace warpsweep::init {

using namespace c_code;

// What the config must tell the compiler, and which shapes the kernel allows.
struct Tuning {
  std::string kernel_name;  // With {NAME} for a template's arguments.
  TypeAxes types;
  Settings parameters;
  std::vector<std::pair<std::string, std::string>> defines;
  std::vector<std::string> shapes;  // Empty for "auto".
  std::string shapes_reason;
  std::string cluster;
};

// The template's type parameters, which the signature needs.
TypeAxes template_types(const Function& kernel);

Tuning guess_tuning(const Function& kernel, const Outline& outline, const Preprocessed& file, const Body& body,
                    TypeAxes types);

}  // namespace warpsweep::init
