# Writes OUTPUT, a C++ table of the text of FILES, whose paths are relative to ROOT.
set(entries "")
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" text)
  string(APPEND entries "    {\"${path}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"
std::span<const warpsweep::EmbeddedFile> warpsweep::embedded_files() {
  using namespace std::literals;  // Counting the characters would pass Clang's limit for constants.
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
