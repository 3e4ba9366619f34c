#include "backends/cuda/headers.h"

#include <fmt/format.h>

#include <map>

#include "base/digest.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"

namespace warpsweep::cuda {
namespace {

using Headers = std::map<std::string, std::string>;

Headers embedded_headers(std::string_view folder) {
  Headers headers;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with(folder)) headers.emplace(file.path.substr(folder.size()), file.text);
  }
  return headers;
}

std::filesystem::path unpack(const Headers& headers) {
  std::string all;
  for (const auto& [name, text] : headers) all += name + text;
  std::filesystem::path folder = absolute(cache_folder() / "headers" / digest(all));
  for (const auto& [name, text] : headers) {
    std::error_code ignored;
    // A crash can leave a file of the cache empty.
    if (file_size(folder / name, ignored) == text.size() || write_if_possible(folder / name, text)) continue;
    throw OutputError(
        fmt::format("cannot write to the cache, {}: {}; set XDG_CACHE_HOME", folder.string(), system_error_text()));
  }
  return folder;
}

}  // namespace

std::filesystem::path standard_header_folder() {
  Headers headers = embedded_headers("kernels/nvrtc/");
  for (const std::filesystem::path name : standard_header_names()) {
    if (name.extension() == ".h" && name != "cuda.h")
      headers["c" + name.stem().string()] = fmt::format("#include \"{}\"\n", name.string());
  }
  return unpack(headers);
}

std::filesystem::path portable_header_folder() {
  Headers headers;
  for (const auto& [name, text] : embedded_headers("kernels/warpsweep/")) headers["warpsweep/" + name] = text;
  return unpack(headers);
}

std::filesystem::path macro_hiding_folder(const std::vector<std::string>& headers,
                                          const std::vector<std::string>& macros) {
  std::string before;
  std::string after;
  for (const std::string& macro : macros) {
    before += fmt::format("#undef {}\n", macro);
    after += fmt::format("#undef {0}\n#define {0} WS_VALUE_{0}\n", macro);
  }
  Headers wrappers;
  // NVRTC lacks push_macro. Only the outermost wrapper acts, and none before the program's own text has begun.
  for (const std::string& name : headers) {
    wrappers[name] = fmt::format(
        "#ifdef WS_OUTSIDE_LIBRARY\n#undef WS_OUTSIDE_LIBRARY\n{0}#include_next <{1}>\n{2}#define "
        "WS_OUTSIDE_LIBRARY\n#else\n#include_next <{1}>\n#endif\n",
        before, name, after);
  }
  return unpack(wrappers);
}

std::vector<std::string> standard_header_names() {
  std::vector<std::string> names;
  for (const auto& [name, text] : embedded_headers("kernels/nvrtc/")) names.push_back(name);
  return names;
}

}  // namespace warpsweep::cuda
