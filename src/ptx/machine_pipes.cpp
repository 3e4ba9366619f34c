#include <algorithm>
#include <map>

#include "base/text.h"
#include "ptx/pipes.h"
#include "sass/pipes.h"

namespace warpsweep::ptx {
namespace {

using counting::BlockCount;

struct MachineInstruction : sass::Instruction {
  std::size_t origin = 0;  // An instruction of the listing.
};

struct MachineBlock {
  std::string routine;  // Of the assembler's own, such as a division; empty in the user's code.
  std::string callee;
  bool is_in_loop = false;
  std::vector<MachineInstruction> instructions;
};

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

class BlockReader {
 public:
  explicit BlockReader(const Listing& listing) : listing_(listing) {}

  void read(const std::string& line) {
    std::vector<std::string> words = split(trimmed(line), ' ');
    std::erase(words, "");
    if (words.empty()) return;
    if (words[0] == "//##") {
      const auto& instructions = listing_.instructions;
      const auto found = std::ranges::lower_bound(instructions, std::strtoul(words.back().c_str(), nullptr, 10), {},
                                                  &Instruction::ptx_line);
      origin_ = std::min<std::size_t>(found - instructions.begin(), instructions.size() - 1);
    } else if (words[0].ends_with(':')) {
      add_label(words[0].substr(0, words[0].size() - 1));
    } else if (const auto instruction = sass::read_instruction(line)) {
      add_instruction(*instruction);
    }
  }

  std::vector<MachineBlock> blocks = std::vector<MachineBlock>(1);

 private:
  void add_label(const std::string& label) {
    labels_[label] = blocks.size();
    const std::string routine = contains(label, "$__internal") ? label : "";
    blocks.push_back({label.starts_with(".L") ? blocks.back().routine : routine});
  }

  void add_instruction(const sass::Instruction& instruction) {
    blocks.back().instructions.push_back({instruction, origin_});
    const std::string& name = instruction.name;
    const std::string target = instruction.label();
    if (name == "CALL") blocks.back().callee = target;
    if (name == "BRA" && labels_.contains(target)) {
      for (std::size_t i = labels_[target]; i < blocks.size(); ++i) blocks[i].is_in_loop = true;
    }
    if (name == "BRA" || name == "EXIT" || name == "RET" || name == "CALL") blocks.push_back({blocks.back().routine});
  }

  const Listing& listing_;
  std::size_t origin_ = 0;
  std::map<std::string, std::size_t> labels_;
};

std::vector<MachineBlock> read_blocks(const Listing& listing, const std::string& disassembly) {
  std::set<std::string> others;
  for (const Function& function : listing.outline.functions) {
    if (function.is_kernel && !listing.lists(function)) others.insert(".text." + std::string(function.name) + ":");
  }
  BlockReader reader(listing);
  bool is_wanted = true;
  for (const std::string& line : split(disassembly, '\n')) {
    if (line.starts_with(".text.")) is_wanted = !others.contains(split(trimmed(line), ' ').front());
    if (is_wanted) reader.read(line);
  }
  return std::move(reader.blocks);
}

// Whether the PTX instruction becomes one of this kind each time that the assembler copies it.
bool marks_a_copy(const Instruction& original, const MachineInstruction& made) {
  if (original.space == Space::parameter || original.space == Space::local) return false;
  const std::string_view name = original.name;
  if (name == "ld" || name == "st")
    return made.name == "LDG" || made.name == "STG" || made.name == "LDS" || made.name == "STS";
  if (name == "xor" && original.last_type.bits == 32) return made.name == "LOP3";
  if (name == "mad" && original.last_type.bits == 32) return made.opcode == "IMAD";
  const Pipe pipe = sass::pipe_of(made);
  return original.last_type.is_float() && (name == "fma" || name == "add" || name == "mul" || name == "sub") &&
         (pipe == Pipe::fp32 || pipe == Pipe::fp64 ||
          (pipe == Pipe::fp16 && original.last_type.kind == Type::Kind::half));
}

template <class Item>
Item middle_of(std::vector<Item> items) {
  std::ranges::sort(items);
  return items[items.size() / 2];
}

// The assembler unrolls loops and duplicates tails. The copies of a block share its executions.
std::vector<double> copies_of_blocks(const Listing& listing, const std::vector<MachineBlock>& blocks) {
  std::map<std::size_t, double> marks;
  for (const MachineBlock& block : blocks) {
    for (const MachineInstruction& made : block.instructions) {
      if (block.routine.empty() && marks_a_copy(listing.instructions[made.origin], made)) ++marks[made.origin];
    }
  }
  std::map<std::size_t, std::vector<double>> votes;
  for (const auto& [origin, count] : marks) votes[listing.instructions[origin].block].push_back(count);
  std::vector<double> copies(listing.blocks, 1);
  for (const auto& [block, counts] : votes) copies[block] = middle_of(counts);
  return copies;
}

struct Frequency {
  double warps = 0;
  std::size_t origin = 0;
  auto operator<=>(const Frequency&) const = default;
};

// Instructions move between blocks, so the majority of a block says how often it runs.
std::vector<Frequency> votes_of(const MachineBlock& block, const Listing& listing,
                                const std::vector<BlockCount>& counts, const std::vector<double>& copies) {
  std::vector<Frequency> votes;
  for (const MachineInstruction& made : block.instructions) {
    const Instruction& original = listing.instructions[made.origin];
    if (made.name == "NOP" || (!made.guard.empty() && (&made != &block.instructions.back() || !votes.empty())))
      continue;
    const double warps = static_cast<double>(counts[original.block].warps) / copies[original.block];
    const bool repeats = block.is_in_loop || copies[original.block] > 1;
    votes.push_back(
        {repeats ? warps : std::min(warps, static_cast<double>(counts[original.entry_block].warps)), made.origin});
  }
  return votes;
}

// For the rare operands that the quick form of a division or a root cannot take.
bool is_slow_path(const std::string& routine) {
  return contains(routine, "$__internal") &&
         (routine.ends_with("path") || contains(routine, "path_") || routine.ends_with("_full"));
}

}  // namespace

std::optional<std::vector<PipeLoad>> executed_by_machine_code(const Listing& listing,
                                                              const std::vector<BlockCount>& counts,
                                                              const std::string& disassembly, int capability) {
  if (!contains(disassembly, "//## File") || listing.instructions.empty()) return std::nullopt;
  const std::vector<MachineBlock> blocks = read_blocks(listing, disassembly);
  const std::vector<double> copies = copies_of_blocks(listing, blocks);
  std::map<std::string, Frequency> calls;
  std::vector<PipeLoad> executed(listing.instructions.size());
  for (const MachineBlock& block : blocks) {
    if (is_slow_path(block.callee) || is_slow_path(block.routine)) continue;
    const std::vector<Frequency> votes = votes_of(block, listing, counts, copies);
    if (votes.empty()) continue;
    const Frequency frequency = block.routine.empty() ? middle_of(votes) : calls[block.routine];
    if (!block.callee.empty()) calls[block.callee] = {calls[block.callee].warps + frequency.warps, frequency.origin};
    for (const MachineInstruction& made : block.instructions)
      executed[block.routine.empty() ? made.origin : frequency.origin].add(sass::load_of(made, capability),
                                                                           frequency.warps);
  }
  return executed;
}

}  // namespace warpsweep::ptx
