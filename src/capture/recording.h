#pragma once

#include <regex.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

// What a capture library leaves for the main process: a folder for each kernel, which all of a program's processes
// share.
namespace warpsweep::capture {

// The main process sets these in the program's environment.
constexpr const char* folder_variable = "WARPSWEEP_CAPTURE_FOLDER";
constexpr const char* kernel_variable = "WARPSWEEP_CAPTURE_KERNEL";
constexpr const char* launch_variable = "WARPSWEEP_CAPTURE_LAUNCH";
constexpr const char* bytes_variable = "WARPSWEEP_CAPTURE_BYTES";

// Beside the kernels' folders: a line for each thing that kept a library from working.
constexpr const char* problems_file = "problems";

// The files of a kernel's folder, beside the data of its arguments.
constexpr const char* tally_file = "tally";
constexpr const char* first_launch_file = "first-launch";
constexpr const char* chosen_launch_file = "chosen-launch";
constexpr const char* code_file = "code";
constexpr const char* ptx_file = "ptx";  // As text, or packed as the program had it.

// The one for after the launch may be left out where nothing changed.
inline std::string data_file(std::size_t argument, bool is_after) {
  return std::to_string(argument) + (is_after ? ".after" : ".before");
}

// It is mapped into memory, so that a crash loses none of it.
struct Tally {
  std::uint64_t launches = 0;
  std::uint64_t timed_launches = 0;
  std::uint64_t time_ns = 0;
  std::uint64_t first_shape = 0;  // Packed, and never 0 once it is set.
  std::uint64_t launches_of_other_shapes = 0;

  double total_us() const;  // Launches that were still running when the program ended count as average ones.
};

struct RecordedArgument {
  enum class Kind : std::uint8_t { value, buffer, constant_buffer, shared, repeated };
  Kind kind = Kind::value;
  std::string name;
  std::string type;  // As the source writes it, without the star.
  std::uint64_t bytes = 0;
  std::vector<std::uint8_t> value;
  std::size_t first_use = 0;  // Of a buffer that is repeated.
  std::uint64_t address = 0;  // Where it must lie again, if anywhere.
  std::string variable;       // The symbol of a variable of the module.
  bool is_passed = true;      // Otherwise the kernel reaches it in another way.

  bool has_data() const { return kind == Kind::buffer || kind == Kind::constant_buffer; }
};

struct RecordedLaunch {
  std::string backend;
  std::string device;
  std::string name;       // Short, and fit for a file's name.
  std::string full_name;  // With namespaces and template arguments.
  std::string symbol;
  std::string kernel;  // As a config must write it.
  std::vector<std::int64_t> global_size;
  std::vector<std::int64_t> work_group;  // Empty where the program left it to the driver.
  std::int64_t shared_bytes = 0;         // Dynamic, beside that of the arguments.
  std::int64_t registers = 0;            // This and the occupancy are 0 where the driver does not tell.
  double occupancy = 0;
  bool is_cooperative = false;
  std::vector<std::int64_t> cluster;  // Empty where the launch names none.
  std::string refusal;                // Why it was not saved.
  std::string code_ending;
  std::string options;
  std::string working_folder;
  bool may_use_textures = false;
  std::vector<RecordedArgument> arguments;

  std::int64_t group_threads() const;
  std::vector<std::int64_t> groups() const;  // Empty where the work-group is.
};

// A POSIX extended regular expression.
class Pattern {
 public:
  explicit Pattern(const std::string& text);  // Throws std::invalid_argument.
  bool is_found_in(const std::string& text) const;
  bool matches(const RecordedLaunch& launch) const { return is_found_in(launch.name) || is_found_in(launch.full_name); }

 private:
  std::shared_ptr<regex_t> compiled_;
};

void write_launch(const std::filesystem::path& path, const RecordedLaunch& launch);

// None where the file is missing or was cut short.
std::optional<RecordedLaunch> read_launch(const std::filesystem::path& path);
Tally read_tally(const std::filesystem::path& path);
std::set<std::string> read_problems(const std::filesystem::path& folder);

}  // namespace warpsweep::capture
