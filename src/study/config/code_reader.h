#pragma once

#include <optional>

#include "study/config/json_node.h"
#include "study/model/recipe.h"

namespace warpsweep {

// Loads `file`, one path or one per back end, with the options, preludes and include folders of the config's `kernel`.
CodeSpec read_code(const JsonNode& file, const JsonNode& kernel, const Folder& folder);

// The toolchain that the config's `kernel` asks for; empty where it does not.
std::string read_compiler(const JsonNode& kernel, const CodeSpec& code);

// Beside a source, kernel.ptx is ignored: the compiler makes its own.
void read_ptx(const JsonNode& kernel, const Folder& folder, CodeSpec& code);

void refuse_idle_prelude(const JsonNode& kernel, const CodeSpec& code);

// What follows -I or --include-path; none for any other option.
std::optional<std::string> folder_named_by(const std::string& option);

// For a file with a kernel's ending, and no config.
CodeSpec code_of_file(const std::string& file, const std::vector<std::string>& include_dirs,
                      const std::vector<std::string>& preludes = {});

bool has_several_languages(const CodeSpec& code);
std::optional<std::string> default_kernel_name(const CodeSpec& code);  // Only shaders have one.

}  // namespace warpsweep
