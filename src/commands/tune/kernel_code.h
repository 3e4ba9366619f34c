#pragma once

#include <filesystem>

#include "capture/store.h"
#include "traits/traits.h"

namespace warpsweep {

// A saved kernel's code, in the folder of its config.
struct KernelCode {
  std::string file;
  bool is_source = false;
  bool has_ptx = false;
  std::string options;                              // Without the folders of headers, which are pasted in.
  std::vector<std::filesystem::path> include_dirs;  // Only where a macro names a header.
  std::optional<KernelTraits> traits;
};

// Copies it from the store, and reads it. Throws InputError where it is of no use.
KernelCode take_code(const capture::Store& store, const std::string& id, const capture::RecordedLaunch& launch,
                     const std::filesystem::path& folder);

// The buffer, by its place among the launch's arguments, that a pointer at that place leads to.
std::optional<std::size_t> buffer_at(const capture::RecordedLaunch& launch, ArgumentPlace place);
std::set<std::size_t> buffers_at(const capture::RecordedLaunch& launch, const std::set<ArgumentPlace>& places);

}  // namespace warpsweep
