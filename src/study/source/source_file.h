#pragma once

#include <filesystem>
#include <string>

namespace warpsweep {

// A kernel or a header, on disk or among the files compiled into the program.
struct SourceFile {
  std::filesystem::path path;
  bool is_embedded = false;

  std::string name() const;
  std::string identity() const;  // The same by whichever path it is reached.
  bool exists() const;
  bool is_program() const;   // As the `vector` that was built from vector.cu, which <vector> does not mean.
  std::string read() const;  // With CRLF made LF. Throws InputError.
};

SourceFile file_at(const std::filesystem::path& path, bool is_embedded);

// NVRTC reads neither a BOM nor a lone CR.
std::string without_bom_or_cr(std::string text);

}  // namespace warpsweep
