# A target that parses the usual libraries' headers, and any others named, once for the targets that reuse it.
function(add_precompiled_headers name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
  target_precompile_headers(${name} PRIVATE <algorithm> <filesystem> <fmt/format.h> <fmt/ranges.h> <functional> <future>
                                            <map> <nlohmann/json.hpp> <random> <ranges> <set> ${ARGN})
endfunction()
