#include "study/config/step_reader.h"

#include <algorithm>

#include "base/text.h"
#include "study/config/axis_reader.h"

namespace warpsweep {
namespace {

std::string argument_name(const JsonNode& node, const std::vector<ArgumentSpec>& arguments) {
  std::vector<std::string> names;
  names.reserve(arguments.size());
  for (const ArgumentSpec& argument : arguments) names.push_back(argument.name);
  if (std::ranges::find(names, node.text()) == names.end())
    throw node.error(unknown_name("argument", node.text(), names));
  return node.text();
}

LaunchSpec completed(const JsonNode& node, LaunchSpec launch) {
  if (!launch.kernel) throw node.error("the kernel's name is missing");
  if (launch.grid.empty()) throw node.error("the key 'global_size' or 'groups' is missing");
  return launch;
}

LaunchSpec read_launch_step(const JsonNode& node, const LaunchSpec& defaults,
                            const std::vector<ArgumentSpec>& arguments) {
  node.allow_keys({"kernel", "arguments", "work_group", "global_size", "groups", "shared_bytes", "cooperative",
                   "cluster", "global_offset", "queue", "when", "for", "copy", "join", "steps"});
  LaunchSpec launch = read_launch_size(node, defaults);
  if (const auto kernel = node.find("kernel")) launch.kernel = kernel->text_template();
  if (const auto shape = node.find("work_group")) launch.work_group = read_shape(*shape);
  if (const auto names = node.find("arguments")) {
    launch.arguments.emplace();
    for (const JsonNode& name : names->items()) launch.arguments->push_back(argument_name(name, arguments));
  }
  return completed(node, std::move(launch));
}

StepSpec read_step(const JsonNode& node, const LaunchSpec& defaults, const std::vector<ArgumentSpec>& arguments) {
  StepSpec step{.where = node.where(), .when = node.expression_at("when"), .queue = node.expression_at("queue")};
  if (node.find("steps") || node.find("for")) {
    node.allow_keys({"for", "in", "steps", "when"});
    step.kind = StepSpec::Kind::block;
    if (node.find("for") || node.find("in")) {
      step.loop = Axis{node.at("for").text()};
      check_identifier(step.loop->name, step.where);
      for (const JsonNode& item : node.at("in").items()) step.loop->values.push_back(item.expression());
    }
    for (const JsonNode& inner : node.at("steps").items()) step.steps.push_back(read_step(inner, defaults, arguments));
  } else if (node.find("copy")) {
    node.allow_keys({"copy", "to", "offset", "count", "queue", "when"});
    step.kind = StepSpec::Kind::transfer;
    step.from = argument_name(node.at("copy"), arguments);
    step.to = argument_name(node.at("to"), arguments);
    step.offset = node.expression_at("offset");
    step.count = node.expression_at("count");
  } else if (node.find("join")) {
    node.allow_keys({"join", "when"});
    step.kind = node.at("join").boolean() ? StepSpec::Kind::join : StepSpec::Kind::block;
  } else {
    step.launch = read_launch_step(node, defaults, arguments);
  }
  return step;
}

}  // namespace

LaunchSpec read_launch_size(const JsonNode& node, LaunchSpec defaults) {
  if (node.find("global_size") && node.find("groups")) throw node.error("give 'global_size' or 'groups', not both");
  for (const std::string key : {"global_size", "groups"}) {
    if (!node.find(key)) continue;
    defaults.waves.reset();
    if (key == "groups" && node.at(key).is_object()) {
      node.at(key).allow_keys({"waves"});
      defaults.waves = node.at(key).at("waves").expression();
    }
    defaults.grid = defaults.waves ? std::vector{Expression("1", node.where())} : node.expressions_at(key);
    defaults.grid_counts_groups = key == "groups";
    if (defaults.grid.empty() || defaults.grid.size() > 3) throw node.at(key).error("a grid has one to three sizes");
  }
  if (node.find("shared_bytes")) defaults.shared_bytes = node.expression_at("shared_bytes");
  if (node.find("cooperative")) defaults.cooperative = node.expression_at("cooperative");
  if (const auto cluster = node.find("cluster")) defaults.cluster = read_shape(*cluster);
  if (node.find("global_offset")) defaults.global_offset = node.expressions_at("global_offset");
  if (defaults.global_offset.size() > 3) throw node.at("global_offset").error("an offset has one to three numbers");
  return defaults;
}

std::vector<StepSpec> read_steps(const JsonNode& node, const LaunchSpec& defaults,
                                 const std::vector<ArgumentSpec>& arguments) {
  if (!node.find("steps")) return {StepSpec{.where = node.where(), .launch = completed(node, defaults)}};
  std::vector<StepSpec> steps;
  for (const JsonNode& item : node.items_at("steps")) steps.push_back(read_step(item, defaults, arguments));
  if (steps.empty()) throw node.at("steps").error("the list is empty");
  return steps;
}

}  // namespace warpsweep
