#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace warpsweep {

struct Overrides;
struct RunRequest;

// What all commands share.
struct Invocation {
  std::vector<std::string> arguments;
  bool json = false;
  int status = 0;
  bool has_printed = false;

  void print(const std::string& text);  // To standard output. Throws OutputError.
};

// `run` is called once the whole command line is parsed.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& job,
                      const std::vector<std::string>& examples, std::function<void()> run);

void add_devices_command(CLI::App& app, Invocation& invocation);
void add_init_command(CLI::App& app, Invocation& invocation);
void add_list_command(CLI::App& app, Invocation& invocation);
void add_merge_command(CLI::App& app, Invocation& invocation);
void add_occupancy_command(CLI::App& app, Invocation& invocation);
void add_asm_command(CLI::App& app, Invocation& invocation);
void add_plot_command(CLI::App& app, Invocation& invocation);
void add_probe_command(CLI::App& app, Invocation& invocation);
void add_report_command(CLI::App& app, Invocation& invocation);
void add_explain_command(CLI::App& app, Invocation& invocation);
void add_compare_command(CLI::App& app, Invocation& invocation);
void add_run_command(CLI::App& app, Invocation& invocation);
void add_capture_command(CLI::App& app, Invocation& invocation);
void add_tune_command(CLI::App& app, Invocation& invocation);
void add_apply_command(CLI::App& app, Invocation& invocation);

// Options that several commands take.
void add_include_option(CLI::App& command, std::vector<std::string>& folders);
std::string device_examples();  // "a:0, b:0, a, b"
void add_json_flag(CLI::App& command);
void add_axis_options(CLI::App& command, Overrides& overrides);
void add_measuring_options(CLI::App& command, RunRequest& request);
CLI::Option* add_list_option(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                             const std::string& help);
CLI::Option* add_number_option(CLI::App& command, const std::string& name, double least,
                               const std::function<void(double)>& store, const std::string& help);
CLI::Option* add_integer_option(CLI::App& command, const std::string& name, std::int64_t least,
                                const std::function<void(std::int64_t)>& store, const std::string& help);

}  // namespace warpsweep
