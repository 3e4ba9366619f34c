#include "sass/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sass/operations.h"
#include "sass/pipes.h"

namespace warpsweep::sass {
namespace {

constexpr int oldest_capability = 75;

// Lanes may also meet again at the last three, so that what follows runs in fewer warps.
bool ends_block(const Instruction& instruction) {
  return instruction.is("BRA BRX BRXU JMP JMX CALL RET EXIT BSYNC WARPSYNC ENDCOLLECTIVE");
}

bool does_the_same_anywhere(const ListedInstruction& instruction) {
  return instruction.access || pipe_of(instruction) != counting::Pipe::issue ||
         instruction.is("UIADD3 UISETP UIMAD UMOV ULOP3 USHF ULEA ULDC LDCU LDC S2R CS2R R2UR HMMA IMMA DMMA BAR EXIT");
}

// From: //## File "blur.cu", line 12 inlined at "main.cu", line 3
counting::Place place_in(const std::string& line) {
  constexpr std::string_view mark = "\", line ";
  const std::size_t start = line.find('"') + 1;
  const std::size_t end = line.find(mark, start);
  if (end == std::string::npos) return {};
  return {line.substr(start, end - start), std::strtoll(&line[end + mark.size()], nullptr, 10)};
}

// Every kernel loads R1 first, and then only moves it by fixed amounts.
unsigned stack_top_of(const std::vector<ListedInstruction>& instructions) {
  constexpr std::string_view bank = "c[0x0][";
  const auto sets_the_pointer = [](const Instruction& each) {
    const auto names_another = [](const std::string& operand) {
      return operand != "R1" && !registers_in(operand).empty();
    };
    return each.operands.front() == "R1" &&
           (std::ranges::count(each.operands, "R1") == 1 || std::ranges::any_of(each.operands, names_another));
  };
  if (instructions.empty() || !sets_the_pointer(instructions.front()) ||
      !instructions.front().operands.back().starts_with(bank) ||
      std::ranges::count_if(instructions, sets_the_pointer) > 1)
    throw Untraceable("does not keep a stack in the usual way");
  return std::strtoul(&instructions.front().operands.back()[bank.size()], nullptr, 16);
}

class KernelReader {
 public:
  KernelReader(Kernel& kernel, counting::Code& code) : kernel_(kernel), code_(code) {}

  void read(const std::string& line) {
    const std::string text = trimmed(line);
    if (text.starts_with("//## File")) {
      note_place(place_in(text));
    } else if (text.ends_with(':')) {
      starts_block_ = true;
      labels_[text.substr(0, text.size() - 1)] = code_.blocks;
    } else if (const auto instruction = read_instruction(text)) {
      add(*instruction);
    }
  }

 private:
  // Inlined code lists its callers after itself. That of a library belongs to the user's line that called it.
  void note_place(const counting::Place& place) {
    if (std::exchange(has_used_place_, false)) place_ = {};
    if (place_.line == 0 && !counting::is_library(place.file)) place_ = place;
  }

  void add(const Instruction& read) {
    if (read.address != kernel_.instructions.size() * instruction_bytes || read.address >= kernel_.code.size())
      throw Untraceable("does not match its listing");
    if (starts_block_) block_ = code_.blocks++;
    if (const auto target = labels_.find(read.label());
        read.name == "BRA" && target != labels_.end() && target->second == block_)
      code_.loops.insert(block_);
    starts_block_ = ends_block(read);
    has_used_place_ = true;
    is_collective_ = read.has("COLLECTIVE") || (is_collective_ && read.name != "ENDCOLLECTIVE");

    ListedInstruction& listed = kernel_.instructions.emplace_back(ListedInstruction{read, code_.operations.size()});
    listed.access = access_of(read);
    listed.is_movable = does_the_same_anywhere(listed) && !is_collective_ && !kernel_.relocated.contains(read.address);
    counting::Operation& operation = code_.operations.emplace_back(operation_of(read, kernel_.capability));
    operation.block = block_;
    operation.place = {place_.file, place_.line, kernel_.symbol};
    if (listed.is_movable) last_countable_block_ = block_;
    if (operation.role == counting::Operation::Role::unseen_call && last_countable_block_ != block_)
      throw Untraceable("calls a function that was compiled apart");
    if (listed.access) add_site(listed, *listed.access);
    for (const std::string& name : operation.writes) ++versions_[name];
  }

  void add_site(ListedInstruction& listed, const Access& access) {
    listed.site = code_.sites.size();
    counting::Site& site = code_.sites.emplace_back(access.site);
    site.operation = listed.operation;
    // Machine code has many short branches as guards.
    site.block = listed.is_movable && !(listed.guard + access.condition).empty() ? code_.blocks++ : block_;
    site.base = fmt::format("{} {} {}", value_in("R", access.address.own), access.address.scale,
                            value_in("UR", access.address.uniform));
    if (site.may_be_global() || !listed.is_movable) return;
    const auto [leader, is_new] = leaders_.try_emplace({site.block, site.space, site.base}, listed.site);
    if (!is_new) site.follows = leader->second;
  }

  std::string value_in(const char* file, std::optional<unsigned> number) {
    const std::string name = number ? file + std::to_string(*number) : "";
    return fmt::format("{}#{}", name, versions_[name]);
  }

  Kernel& kernel_;
  counting::Code& code_;
  std::size_t block_ = 0;
  std::size_t last_countable_block_ = 0;
  std::map<std::string, std::size_t> labels_;  // With their blocks.
  bool starts_block_ = true;
  bool is_collective_ = false;  // No branch may leave such a stretch.
  counting::Place place_;
  bool has_used_place_ = false;
  std::map<std::string, int> versions_;  // How often each register was written so far.
  std::map<std::tuple<std::size_t, counting::Space, std::string>, std::size_t> leaders_;
};

}  // namespace

Listing::Listing(const std::vector<MachineKernel>& machine_kernels) {
  for (const MachineKernel& each : machine_kernels) {
    if (each.capability < oldest_capability) throw Untraceable(fmt::format("is older than sm_{}", oldest_capability));
    Kernel& kernel = kernels.emplace_back(Kernel{each});
    KernelReader reader(kernel, code);
    for (const std::string& line : split(each.listing, '\n')) reader.read(line);
    kernel.stack_top = stack_top_of(kernel.instructions);
  }
}

}  // namespace warpsweep::sass
