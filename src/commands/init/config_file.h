#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpsweep::init {

struct Request {
  std::string kernel_file;
  std::string kernel_name;  // Every kernel, where empty.
  std::string out;          // Beside the kernel, where empty.
  std::vector<std::string> include_dirs;
  std::vector<std::string> preludes;
  std::vector<std::string> defines;  // NAME=VALUE
};

struct Outcome {
  std::filesystem::path config;
  std::vector<std::string> kernels;
  std::vector<std::string> guesses;
  std::vector<std::string> blanks;
  std::vector<std::string> left_out;
  bool was_compiled = false;
};

// Never replaces a file. Throws InputError or OutputError.
Outcome write_config(const Request& request);

}  // namespace warpsweep::init
