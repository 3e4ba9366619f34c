#include "capture/orders.h"

#include "capture/json_forms.h"
#include "capture/recording.h"

namespace warpsweep::capture {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their arguments.
WARPSWEEP_JSON_FORM(SavingRule, kernel_pattern, launch, max_bytes)
WARPSWEEP_JSON_FORM(Orders, task, rule, store, kernels, binaries, home)
// NOLINTEND(misc-use-internal-linkage)

void write_orders(const std::filesystem::path& folder, const Orders& orders) {
  std::ofstream tally(folder / run_tally_file, std::ios::binary);
  if (!(tally << std::string(sizeof(RunTally), '\0')).flush() || !write_record(folder / "orders", orders))
    throw std::system_error(errno, std::generic_category(), "cannot write to " + folder.string());
}

// Like all the libraries' state it is never destroyed, since a program may launch while it exits.
const Orders& orders() {
  static const Orders& given = *new Orders(read_record<Orders>(run_folder() / "orders").value_or(Orders{}));
  return given;
}

}  // namespace warpsweep::capture
