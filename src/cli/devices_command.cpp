#include "cli/commands.h"
#include "cli/terminal.h"
#include "process/device_finder.h"
#include "report/devices_text.h"
#include "results/formats.h"

namespace warpsweep {

void add_devices_command(CLI::App& app, Invocation& invocation) {
  add_command(app, "devices", "List every device of every back end, with its limits", {"devices", "devices --json"},
              [&] {
                const DeviceList list = DeviceFinder().list_all();
                invocation.print(invocation.json ? devices_json(list) : devices_text(list, stdout_has_color()));
              });
}

}  // namespace warpsweep
