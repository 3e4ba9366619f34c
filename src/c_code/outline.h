#pragma once

#include <map>

#include "backends/seam/language.h"
#include "c_code/code.h"

namespace warpsweep::c_code {

struct Function {
  std::string name;  // With its namespaces.
  bool is_kernel = false;
  Code template_parameters;
  Code head;  // All before the body, with its attributes.
  Code parameters;
  Code body;
};

struct Record {
  Code template_parameters;
  Code base;
  Code members;
};

// What a file declares outside functions. It points into the file's tokens. Types go by their unqualified names.
struct Outline {
  const Language& language;
  std::vector<Function> functions;
  std::map<std::string, Record> records;
  std::map<std::string, Tokens> aliases;
  std::map<std::string, std::int64_t> constants;
  std::vector<Code> constant_symbols;  // The __constant__ variables that the host must fill.
  std::vector<Code> dynamic_shared;

  std::optional<std::int64_t> value_of(Code expression) const;
};

Outline read_outline(Code code, const Language& language);

// The declaration without attributes, alignment and launch bounds.
Tokens without_attributes(Code code);

}  // namespace warpsweep::c_code
