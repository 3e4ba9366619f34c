#include "traits/traits.h"

#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  const std::string text(bytes);
  const bool is_ptx = text.find(".entry") != std::string::npos;
  traits_of_machine_code(text, 90, {0, 8});
  const auto traits =
      is_ptx ? traits_of_ptx(text, "k") : traits_of_opencl_c({{text}}, "k", {.has_bare_keywords = true});
  require(!traits || traits->is_exact);
}
