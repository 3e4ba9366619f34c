#include "harness.h"
#include "sass/instrument.h"

void warpsweep::fuzz(std::string_view bytes) try {
  const sass::Listing listing(
      {{.capability = 90, .listing = std::string(bytes), .code = std::string(1024, '\0'), .registers = 32}});
  sass::counting_copy(listing.kernels.front(), listing.code);
  sass::stamping_copy(listing.kernels.front(), listing.code);
} catch (const warpsweep::sass::Untraceable&) {
  return;
}
