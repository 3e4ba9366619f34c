#pragma once

#include <regex.h>

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "capture/orders.h"
#include "textures/textures.h"

// What a capture library leaves of one run for the main process: a folder for each kernel, which all of a program's
// processes share.
namespace warpsweep::capture {

constexpr const char* folder_variable = "WARPSWEEP_CAPTURE_FOLDER";
std::filesystem::path run_folder();  // Within the program.

// Beside the kernels' folders: a line for each thing that kept a library from working.
constexpr const char* problems_file = "problems";
constexpr const char* run_tally_file = "run-tally";
constexpr const char* tally_file = "tally";
constexpr const char* first_launch_file = "first-launch";

// Of the whole run. The main process makes its file, so that a full disk cannot keep a library from telling of that.
struct RunTally {
  std::uint64_t time_ns = 0;
  int write_error = 0;  // The system's, if some record could not be written.
};

struct TrialTally {
  std::uint64_t agreed = 0;
  std::uint64_t differed = 0;
  std::uint64_t refused = 0;  // By the driver.
  std::uint64_t own_ns = 0;   // Of the program's own shape, in the trials that agreed and were timed.
  std::uint64_t time_ns = 0;
};

struct ClassTally {
  Geometry geometry;
  std::uint64_t launches = 0;
  std::uint64_t changed_launches = 0;
  std::uint64_t timed_launches = 0;
  std::uint64_t time_ns = 0;
  double squares_ns2 = 0;
  std::uint64_t latest_ns = 0;
  std::uint64_t longest_ns = 0;
  std::uint64_t longest_launch = 0;
  std::uint64_t last_tried = 0;
  std::array<TrialTally, most_candidates> trials;

  double total_us() const;    // Launches that were still running when the program ended count as average ones.
  double typical_us() const;  // How long the launches are in which the time is spent.
};

// Whether a kernel only waits for the host. It seems so if a launch outlasts the patience while the host does nothing.
// A kernel that is merely slow has data to work on, and no quick launch beside that.
enum class Gate : std::uint8_t { no, seems_so, surely };
constexpr std::uint64_t gate_patience_ns = 5'000'000;

// It is mapped into memory, so that a crash loses none of it.
struct Tally {
  static constexpr std::size_t most_classes = 512;

  std::uint64_t launches = 0;
  std::array<std::uint64_t, band_count> band_launches{};
  std::array<std::uint64_t, band_count> band_ns{};
  bool is_in_trial = false;  // It stays set where a trial ends the program.
  Gate gate = Gate::no;
  // All the classes beyond those. Its threads are the greatest sizes that divide all of theirs.
  ClassTally rest;
  std::size_t class_count = 0;
  std::array<ClassTally, most_classes> classes;
};

// Data that the store holds.
struct Blob {
  std::string file;
  bool is_zero = false;
};

struct RecordedArgument {
  enum class Kind : std::uint8_t { value, buffer, constant_buffer, shared, repeated, part, sampler, null };
  Kind kind = Kind::value;
  std::string name;
  std::string type;  // As the source writes it, without the star.
  std::uint64_t bytes = 0;
  std::vector<std::uint8_t> value;
  std::size_t first_use = 0;  // Of a buffer that is repeated, or that this is a part of.
  std::uint64_t part_offset = 0;
  std::uint64_t address = 0;           // Where it must lie again, if anywhere.
  bool is_on_host = false;             // In pinned memory.
  std::string variable;                // The symbol of a variable of the module.
  bool is_passed = true;               // Otherwise the kernel reaches it in another way.
  std::size_t offset = 0;              // Among the kernel's parameters, where the driver tells.
  std::optional<NativeLayout> layout;  // Of a buffer that is an image or an array.
  Sampler sampler;
  Blob before;
  std::optional<Blob> after;  // None where the launch left it as it was.

  bool has_data() const { return kind == Kind::buffer || kind == Kind::constant_buffer; }
};

// Where the program launches a kernel.
struct Site {
  std::optional<std::string> file;
  std::optional<std::int64_t> line;
  std::optional<std::string> function;
};

// One text that was compiled.
struct SourceUnit {
  std::string text;
  std::string options;
  std::string working_folder;
};

// What a replay may lack. It explains one that fails. The last two cannot be helped.
enum class Gap : std::uint8_t {
  none,
  rest_of_pool,        // Only the memory near its pointers was saved.
  function_addresses,  // Its module's functions will lie elsewhere.
  heap_state,          // It allocates or frees.
};

struct RecordedLaunch {
  std::string backend;
  std::string device;
  std::string name;       // Short, and fit for a file's name.
  std::string full_name;  // With namespaces and template arguments.
  std::string symbol;
  std::string kernel;  // As a config must write it.
  Geometry geometry;
  std::optional<Sizes> drivers_work_group;  // Where the program leaves the choice to it.
  std::int64_t registers = 0;               // This and the occupancy are 0 where the driver does not tell.
  double occupancy = 0;
  bool is_cooperative = false;
  std::vector<std::int64_t> cluster;  // Empty where the launch names none.
  std::string refusal;                // Why it was not saved.
  std::string code_ending;
  unsigned architecture = 0;      // Of machine code: 90 for sm_90.
  std::vector<SourceUnit> units;  // Empty where the source is not known. Of several, the code is the linked binary.
  std::string binary_options;
  Sizes grid_offset{};
  std::vector<TextureObject> texture_objects;
  Gap gap = Gap::none;
  std::vector<RecordedArgument> arguments;
  Site site;

  Geometry as_run() const;  // With the driver's shape, where it chose one.
  std::uint64_t data_bytes() const;
  bool changes_data() const;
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

bool write_launch(const std::filesystem::path& path, const RecordedLaunch& launch);

// None where the file is missing or damaged.
std::optional<RecordedLaunch> read_launch(const std::filesystem::path& path);
std::unique_ptr<Tally> read_tally(const std::filesystem::path& path);
RunTally read_run_tally(const std::filesystem::path& folder);
std::set<std::string> read_problems(const std::filesystem::path& folder);

}  // namespace warpsweep::capture
