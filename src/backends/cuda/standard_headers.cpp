#include "backends/cuda/standard_headers.h"

#include <fmt/format.h>

#include <map>

#include "base/digest.h"
#include "base/embedded.h"
#include "base/files.h"

namespace warpsweep::cuda {

std::filesystem::path unpack_standard_headers() {
  std::map<std::string, std::string> headers;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.path.starts_with("kernels/nvrtc/")) continue;
    const std::filesystem::path name = std::filesystem::path(file.path).filename();
    headers[name] = file.text;
    if (name.extension() == ".h" && name != "cuda.h")
      headers["c" + name.stem().string()] = fmt::format("#include \"{}\"\n", name.string());
  }
  std::string all;
  for (const auto& [name, text] : headers) all += name + text;
  std::filesystem::path folder = cache_folder() / "headers" / digest(all);
  for (const auto& [name, text] : headers) {
    std::error_code ignored;
    // A crash can leave a file of the cache empty.
    if (file_size(folder / name, ignored) != text.size()) write_if_possible(folder / name, text);
  }
  return folder;
}

}  // namespace warpsweep::cuda
