#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/device_info.h"

namespace warpsweep {

// A folder on disk, or one among the files compiled into the program.
struct Folder {
  std::filesystem::path path;
  bool is_embedded = false;
};

// A kernel file with all that it includes.
struct KernelSource {
  std::string file_name;
  // For OpenCL the includes are pasted in, since it cannot take a folder whose name has spaces. For CUDA, only those
  // with a BOM or lone CRs are.
  std::string text;
  std::vector<std::string> include_dirs;
  std::map<std::string, std::string> file_digests;
  std::string digest;
  std::set<std::string> identifiers;
  bool is_portable = false;
  bool has_unread_includes = false;    // Of the compiler's own headers.
  bool has_computed_includes = false;  // The compiler may read files that the digests do not cover.
  bool pastes_tokens = false;

  // False only where the macro certainly cannot change the code.
  bool may_use(const std::string& macro) const {
    return has_unread_includes || has_computed_includes || pastes_tokens || identifiers.contains(macro);
  }
};

KernelSource load_kernel_source(const Folder& folder, const std::string& file,
                                const std::vector<std::filesystem::path>& include_dirs, Backend backend);

}  // namespace warpsweep
