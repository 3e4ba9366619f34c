#include "base/scratch_folder.h"
#include "capture/recording.h"
#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  static const ScratchFolder folder;
  const std::filesystem::path path = folder.write("launch", bytes);
  const auto launch = capture::read_launch(path);
  if (!launch) return;
  require(capture::write_launch(path, *launch));
  const auto again = capture::read_launch(path);
  require(again && again->data_bytes() == launch->data_bytes() && again->as_run() == launch->as_run());
}
