#pragma once

#include <filesystem>
#include <string>

namespace warpsweep {

// A library loaded at run time, so that the program starts without it. It stays loaded until the process ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name);  // Throws NoDeviceError.

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }
  bool has(const char* name) const;
  std::filesystem::path folder() const;

 private:
  void* symbol(const char* name) const;

  std::string name_;
  void* handle_;
};

}  // namespace warpsweep

// Declares a member that holds the function from `library`. The vendors' headers rename some functions by macro to
// their current ABI, so the name is expanded before it is quoted.
#define WARPSWEEP_QUOTE(text) #text
// NOLINTBEGIN(bugprone-macro-parentheses): the name is being declared
#define WARPSWEEP_IMPORT(name) decltype(&::name) name = library.function<decltype(::name)>(WARPSWEEP_QUOTE(name))
#define WARPSWEEP_IMPORT_IF_ANY(name) \
  decltype(&::name) name = library.has(#name) ? library.function<decltype(::name)>(#name) : nullptr
// NOLINTEND(bugprone-macro-parentheses)
