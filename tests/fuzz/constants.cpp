#include "constants/levers.h"
#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  using constants::Dialect;
  for (const Dialect dialect : {Dialect::c, Dialect::python, Dialect::build_script}) {
    const std::vector<constants::SourceFile> files{{"a", dialect, std::string(bytes)}};
    for (const constants::Lever& lever : constants::find_levers(files, {{"k", {}}}, {"k"})) {
      for (const constants::Place& place : lever.constant.places) {
        const std::string_view digits = bytes.substr(place.offset, place.length);
        require(digits.starts_with("0x") || digits == std::to_string(lever.constant.value));
      }
    }
  }
}
