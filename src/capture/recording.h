#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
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

// The files of a kernel's folder, beside the data of its arguments.
constexpr const char* tally_file = "tally";
constexpr const char* first_launch_file = "first-launch";
constexpr const char* chosen_launch_file = "chosen-launch";
constexpr const char* source_file = "source";

inline std::string data_file(std::size_t argument, bool is_after) {
  return std::to_string(argument) + (is_after ? ".after" : ".before");
}

// It is mapped into memory, so that a crash loses none of it.
struct Tally {
  std::uint64_t launches = 0;
  std::uint64_t timed_launches = 0;
  std::uint64_t time_ns = 0;
};

struct RecordedArgument {
  enum class Kind : std::uint8_t { value, buffer, constant_buffer, shared, repeated };
  Kind kind = Kind::value;
  std::string name;
  std::string type;  // As the source writes it, without the star.
  std::uint64_t bytes = 0;
  std::vector<std::uint8_t> value;
  std::size_t first_use = 0;  // Of a buffer that is repeated.

  bool has_data() const { return kind == Kind::buffer || kind == Kind::constant_buffer; }
};

struct RecordedLaunch {
  std::string backend;
  std::string device;
  std::string kernel;
  std::vector<std::int64_t> global_size;
  std::vector<std::int64_t> work_group;  // Empty where the program left it to the driver.
  std::string refusal;                   // Why it was not saved.
  std::string options;
  std::string working_folder;
  std::vector<RecordedArgument> arguments;
};

// The pattern is a POSIX extended regular expression. Throws std::invalid_argument where it is none.
bool matches(const std::string& pattern, const std::string& name);

void write_launch(const std::filesystem::path& path, const RecordedLaunch& launch);

// None where the file is missing or was cut short.
std::optional<RecordedLaunch> read_launch(const std::filesystem::path& path);
Tally read_tally(const std::filesystem::path& path);

}  // namespace warpsweep::capture
