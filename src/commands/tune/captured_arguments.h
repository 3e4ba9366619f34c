#pragma once

#include <nlohmann/json_fwd.hpp>

#include "commands/tune/buffer_types.h"
#include "commands/tune/kernel_code.h"
#include "plan/program.h"

namespace warpsweep {

// A saved launch's arguments as a config has them: their types, their roles, and the files of their data.
class CapturedArguments {
 public:
  // Puts the data into the folder. Throws InputError where the launch can prove nothing.
  CapturedArguments(const capture::Store& store, const capture::RecordedLaunch& launch, const KernelTraits& traits,
                    std::filesystem::path folder);

  // The launch changed nothing but roundings, or gave no numbers. So it starts from random values.
  bool has_other_start() const;
  bool restart_floats();  // Gives its float data random values of both signs. False where it has none.
  bool has_unknown_types() const;
  void take_types(const CompiledKernel& kernel);

  // The keys `arguments`, `steps` and `texture_objects`, as far as they are needed.
  nlohmann::ordered_json keys() const;
  nlohmann::ordered_json expected_files() const;
  std::vector<std::pair<std::uint64_t, Scalar>> outputs() const;  // The bytes and the type of each.

 private:
  struct Item {
    capture::RecordedArgument recorded;
    std::optional<ElementType> declared;
    std::optional<BufferType> floats;  // Where the declared type does not tell.
    bool is_output = false;
    bool is_restarted = false;
    bool is_scratch = false;

    Scalar scalar() const;
    bool has_integers() const { return floats && !floats->integers.at.empty(); }
  };

  std::filesystem::path file_of(const Item& item, const char* ending) const {
    return folder_ / (item.recorded.name + ending);
  }
  std::string relative(const Item& item, const char* ending) const;
  void find_floats(const capture::RecordedLaunch& launch, const KernelTraits& traits);
  void restart_if_void();
  void restart_if_only_rounded();
  void restart_idle_launch(const std::set<std::size_t>& written);
  nlohmann::ordered_json json_of(const Item& item) const;
  nlohmann::ordered_json buffer_keys(const Item& item) const;

  std::filesystem::path folder_;
  capture::Geometry geometry_;
  std::vector<TextureObject> texture_objects_;
  bool appends_;
  std::vector<Item> items_;
};

// A size of shared memory, as capture::shared_growth has it.
nlohmann::ordered_json growing_with_the_group(std::int64_t size, const capture::Geometry& launch);

}  // namespace warpsweep
