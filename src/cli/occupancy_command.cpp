#include <CLI/CLI.hpp>

#include "base/csv.h"
#include "base/text.h"
#include "cli/commands.h"
#include "commands/inspect/inspector.h"

namespace warpsweep {
namespace {

struct OccupancyOptions {
  SubjectRequest subject;
  std::vector<std::string> architectures;
  std::string device;
  occupancy::Usage usage;
  std::optional<std::int64_t> grid_groups;
  std::optional<std::int64_t> units;
  bool shows_curves = false;
  bool is_csv = false;
};

std::vector<occupancy::Query> typed_in_queries(const occupancy::Target& target, const OccupancyOptions& options) {
  std::vector<occupancy::Query> queries;
  for (const Shape& shape : requested_shapes(options.subject.overrides))
    queries.push_back({.target = target, .work_group = shape, .usage = options.usage});
  return queries;
}

std::vector<occupancy::Query> occupancy_queries(const OccupancyOptions& options) {
  const bool is_typed_in = options.subject.name.empty();
  const std::vector<std::string> backends = is_typed_in ? backend_names() : backends_of(options.subject);
  if (options.architectures.empty()) {
    Inspector inspector(options.device, backends);
    return is_typed_in ? typed_in_queries(inspector.target(), options) : inspector.queries(options.subject);
  }
  std::vector<occupancy::Query> queries;
  for (const std::string& name : comma_separated(options.architectures)) {
    const occupancy::Target target = located("--arch", [&] { return occupancy::require_target(name); });
    std::ranges::copy(
        is_typed_in ? typed_in_queries(target, options) : Inspector(target, backends).queries(options.subject),
        std::back_inserter(queries));
  }
  return queries;
}

void explore_occupancy(const OccupancyOptions& options, Invocation& invocation) {
  std::vector<occupancy::Query> queries = occupancy_queries(options);
  for (occupancy::Query& query : queries) {
    if (options.grid_groups) query.grid_groups = options.grid_groups;
    if (options.units) query.target.units = options.units;
    // Beside a kernel, --shared is still the group's whole use.
    query.usage.shared_bytes = std::max(query.usage.shared_bytes, options.usage.shared_bytes);
  }
  const occupancy::Exploration exploration = occupancy::explore(queries);
  if (std::ranges::none_of(queries, &std::string::empty, &occupancy::Query::error)) invocation.status = 1;
  if (invocation.json) return invocation.print(exploration_json(exploration));
  if (!options.is_csv) return invocation.print(printable(exploration_text(exploration, options.shows_curves)));
  const occupancy::TidyTable table = options.shows_curves ? curve_table(exploration) : row_table(exploration);
  std::string text = csv_record(table.header);
  for (const auto& row : table.rows) text += csv_record(row);
  invocation.print(text);
}

}  // namespace

void add_occupancy_command(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<OccupancyOptions>();
  CLI::App& command = add_command(app, "occupancy", "Show occupancy and its limit, with or without a GPU",
                                  {"occupancy --arch h100 --work-group 32,128,256 --registers 48 --shared 4096",
                                   "occupancy workgroup/transpose --arch sm_90,gfx942",
                                   "occupancy --arch rtx4090 --work-group 256 --registers 43 --grid 1000 --curves"},
                                  [=, &invocation] { explore_occupancy(*options, invocation); });
  CLI::Option* subject =
      command.add_option("subject", options->subject.name, "A kernel file, a config or a built-in study");
  CLI::Option* architecture = add_list_option(command, "--arch", options->architectures,
                                              "Architectures or cards, such as sm_90,gfx942,rtx4090");
  command.add_option("--device", options->device, "A live device (default: the best GPU)")
      ->type_name("ID")
      ->excludes(architecture);
  command.add_option("--kernel", options->subject.kernel, "Only the kernel of this name")
      ->type_name("NAME")
      ->needs(subject);
  add_axis_options(command, options->subject.overrides);
  add_include_option(command, options->subject.include_dirs);
  occupancy::Usage& usage = options->usage;
  add_integer_option(
      command, "--registers", 0, [&](std::int64_t count) { usage.registers = count; }, "Per thread")
      ->excludes(subject);
  add_integer_option(
      command, "--shared", 0, [&](std::int64_t bytes) { usage.shared_bytes = bytes; },
      "The group's whole use of shared memory")
      ->type_name("BYTES");
  add_integer_option(
      command, "--barriers", 0, [&](std::int64_t count) { usage.barriers = count; }, "Distinct barriers in the kernel")
      ->excludes(subject);
  add_integer_option(
      command, "--scalar-registers", 0, [&](std::int64_t count) { usage.scalar_registers = count; }, "Per wave, on AMD")
      ->excludes(subject);
  add_integer_option(
      command, "--sub-group", 1, [&](std::int64_t size) { usage.sub_group_size = size; },
      "Threads per wave, where the architecture offers a choice")
      ->excludes(subject);
  command
      .add_option_function<std::string>(
          "--grid",
          [=](const std::string& text) {
            options->grid_groups = located("--grid", [&] { return parse_shape(text); }).total();
          },
          "The grid in groups, such as 1000 or 64x64, to show its waves")
      ->type_name("GROUPS");
  add_integer_option(
      command, "--units", 1, [=](std::int64_t count) { options->units = count; },
      "The card's units, where its name does not tell");
  command.add_flag("--curves", options->shows_curves, "Chart occupancy over group size, registers and shared memory");
  command.add_flag("--csv", options->is_csv, "Print the rows, or with --curves the curves, as CSV");
}

}  // namespace warpsweep
