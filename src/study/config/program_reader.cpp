#include "study/config/program_reader.h"

#include "capture/recording.h"

namespace warpsweep {
namespace {

Expression read_word(const JsonNode& node) {
  return parse_template(node.is_text() ? node.text() : node.value().display(), node.where());
}

std::vector<Expression> read_words(const JsonNode& node) {
  if (!node.is_list() || node.items().empty())
    throw node.error(R"(give a list of words, such as ["./app", "{n}"]; no shell is involved)");
  std::vector<Expression> words;
  for (const JsonNode& item : node.items()) words.push_back(read_word(item));
  return words;
}

}  // namespace

ProgramSpec read_program(const JsonNode& config) {
  for (const char* key : {"kernel", "memory", "defines", "global_size", "groups", "shared_bytes", "cooperative",
                          "cluster", "global_offset", "texture_objects", "arguments", "steps", "cache"}) {
    if (config.find(key)) throw config.at(key).error("this key is for a kernel, and does not go with 'program'");
  }
  if (const auto verify = config.find("verify"); verify && verify->is_object()) verify->allow_keys({"rtol", "atol"});
  const JsonNode node = config.at("program");
  node.allow_keys({"build", "run", "environment", "output", "ignore_lines"});
  ProgramSpec program{.run = read_words(node.at("run"))};
  if (const auto build = node.find("build")) program.build = read_words(*build);
  for (const auto& [name, value] : node.members_at("environment")) {
    if (name.empty() || name.find('=') != std::string::npos) throw value.error("that is no name for a variable");
    program.environment.emplace_back(name, read_word(value));
  }
  if (const auto output = node.find("output")) program.output = output->text_template();
  for (const JsonNode& pattern : node.items_at("ignore_lines")) {
    try {
      const capture::Pattern checked(program.ignored_lines.emplace_back(pattern.text()));
    } catch (const std::invalid_argument& error) {
      throw pattern.error(error.what());
    }
  }
  return program;
}

}  // namespace warpsweep
