#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "backends/seam/language.h"
#include "study/source/macro_uses.h"

namespace warpsweep {

// A folder on disk, or one among the files compiled into the program.
struct Folder {
  std::filesystem::path path;
  bool is_embedded = false;
};

// A kernel file with all that it includes.
struct KernelSource {
  std::string file_name;
  // Where the language does not have all includes pasted in, only those with a BOM or lone CRs are.
  std::string text;
  std::string compiled_ending;          // Of a file that was compiled already. No macro reaches it.
  std::optional<ModuleOutline> module;  // Of a compiled shader. Its names are the identifiers.
  std::vector<std::string> include_dirs;
  std::map<std::string, std::string> file_digests;
  std::string digest;
  std::set<std::string> identifiers;
  MacroUses macro_uses;
  std::set<std::string> overridden_macros;  // Defined outside any #if, so the file's value wins over a parameter's.
  bool is_portable = false;
  std::set<std::string> unread_headers;  // The compiler's own, or missing.
  std::set<std::string> tested_headers;  // By __has_include.
  bool has_libraries = false;
  bool has_computed_includes = false;  // The compiler may read files that the digests do not cover.
  bool pastes_tokens = false;

  // A library's templates have names such as N and T. Only a macro that is meant for it, by its prefix, may reach it.
  bool hides_from_libraries(const std::string& macro) const;

  // Whether code that we cannot read may use that macro.
  bool may_use_unseen(const std::string& macro) const {
    return (!unread_headers.empty() && !hides_from_libraries(macro)) || has_computed_includes || pastes_tokens;
  }

  // False only where the macro certainly cannot change the code.
  bool may_use(const std::string& macro) const { return may_use_unseen(macro) || identifiers.contains(macro); }
};

// The preludes come before the file, each under its own name and line numbers. A compiled file takes none.
KernelSource load_kernel_source(const Folder& folder, const std::string& file,
                                const std::vector<std::filesystem::path>& include_dirs, const Language& language,
                                const std::vector<std::string>& preludes = {});

}  // namespace warpsweep
