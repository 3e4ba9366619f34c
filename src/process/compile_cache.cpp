#include "process/compile_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/version.h"
#include "process/protocol.h"

namespace warpsweep {

namespace fs = std::filesystem;

namespace {

bool is_up_to_date(const Program& program, const CompiledProgram& compiled) {
  if (compiled.dependencies.empty()) return program.key_covers_all_includes;
  return std::ranges::all_of(compiled.dependencies,
                             [](const auto& file) { return change_stamp(file.first) == file.second; });
}

}  // namespace

CompileCache::CompileCache(fs::path folder, const DeviceInfo& target, std::uintmax_t limit_bytes)
    : folder_(std::move(folder)),
      target_identity_(fmt::format("{}\n{}\n{}\n{}\n{}\n", build_id(), target.name, target.architecture, target.driver,
                                   target.toolchains)),
      limit_bytes_(limit_bytes) {}

fs::path CompileCache::entry_path(const Program& program) const {
  return folder_ / digest(target_identity_ + program.key);
}

std::optional<CompiledProgram> CompileCache::find(const Program& program) const {
  const fs::path path = entry_path(program);
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return std::nullopt;
  try {
    const std::string entry = read_file(path, limit_bytes_);
    const std::string_view body = std::string_view(entry).substr(entry.find('\n') + 1);
    if (!entry.starts_with(digest(path.filename().string().append(body)))) return std::nullopt;
    protocol::Reply reply = protocol::decode_reply(body);
    const auto* compiled = std::get_if<CompiledProgram>(&reply);
    if (!compiled || !is_up_to_date(program, *compiled)) return std::nullopt;
    last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return std::get<CompiledProgram>(std::move(reply));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CompileCache::store(const Program& program, const CompiledProgram& compiled) {
  if (!is_up_to_date(program, compiled)) return;
  const fs::path path = entry_path(program);
  const std::string body = protocol::encode(protocol::Reply(compiled));
  if (write_if_possible(path, digest(path.filename().string() + body) + "\n" + body)) has_grown_ = true;
}

void CompileCache::trim() const {
  if (!has_grown_) return;
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored))
    entries.emplace_back(entry.last_write_time(ignored), entry.path());
  std::ranges::sort(entries, std::greater{});
  std::uintmax_t kept_bytes = 0;
  for (const auto& [time, path] : entries) {
    std::error_code gone;
    const std::uintmax_t bytes = file_size(path, gone);
    kept_bytes += gone ? 0 : bytes;
    if (kept_bytes > limit_bytes_) remove(path, ignored);
  }
}

}  // namespace warpsweep
