#include "backends/cuda/capture/loaded_code.h"

#include <algorithm>
#include <cstring>

#include "capture/fingerprint.h"

namespace warpsweep::cuda {
namespace {

// NVIDIA's container of cubins and PTX.
struct FatHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t bytes;
};

struct FatEntry {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t bytes;
  std::array<std::uint32_t, 3> unused;
  std::uint32_t architecture;
};

constexpr std::string_view fat_magic = "\x50\xed\x55\xba";
constexpr std::string_view wrapper_magic = "\xb1\x43\x62\x46";

thread_local std::vector<std::uint32_t> just_loaded;

// The entry that a driver would compile for that architecture, in a container of its own.
std::string ptx_part_of(std::string_view fat, unsigned architecture) {
  constexpr std::uint16_t ptx_kind = 1;
  auto header = item_at<FatHeader>(fat, 0);
  std::map<unsigned, std::string_view> entries;
  for (std::size_t offset = header.header_bytes; offset + sizeof(FatEntry) <= fat.size();) {
    const auto entry = item_at<FatEntry>(fat, offset);
    const std::size_t bytes = std::max<std::size_t>(entry.header_bytes + entry.bytes, sizeof entry);
    if (entry.kind == ptx_kind && entry.architecture <= architecture)
      entries[entry.architecture] = fat.substr(offset, bytes);
    offset += bytes;
  }
  if (entries.empty()) return "";
  header.header_bytes = sizeof header;
  header.bytes = entries.rbegin()->second.size();
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(entries.rbegin()->second);
}

}  // namespace

bool ModuleCode::names(const std::string& symbol) const {
  return std::ranges::count(symbols, symbol, &CubinSymbol::name) > 0;
}

void LoadedCode::add(std::uint32_t id, std::string_view cubin) {
  auto module = std::make_shared<ModuleCode>(
      ModuleCode{std::string(cubin), Cubin(cubin).symbols(), capture::fingerprint_of(cubin).text()});
  const std::scoped_lock lock(mutex_);
  modules_[id] = std::move(module);
  just_loaded.push_back(id);
}

void LoadedCode::remove(std::uint32_t id) {
  const std::scoped_lock lock(mutex_);
  modules_.erase(id);
  origins_.clear();  // A new kernel may get the handle of an old one.
}

void LoadedCode::begin_loading() { just_loaded.clear(); }

void LoadedCode::end_loading(CUmodule handle) {
  const std::scoped_lock lock(mutex_);
  for (const std::uint32_t id : just_loaded) {
    if (modules_.contains(id)) modules_.at(id)->handle = handle;
  }
}

void LoadedCode::keep_ptx(const void* owner, const void* image) {
  const auto* start = static_cast<const char*>(image);
  const auto starts_with = [&](std::string_view magic) { return std::strncmp(start, magic.data(), magic.size()) == 0; };
  // What nvcc has wrapped lies in the program's file, and so stays where it is.
  const bool is_wrapped = starts_with(wrapper_magic);
  if (is_wrapped) start = item_at<const char*>({start, 16}, 8);
  std::string_view bytes;
  if (starts_with(fat_magic)) {
    const auto header = item_at<FatHeader>({start, sizeof(FatHeader)}, 0);
    bytes = {start, header.header_bytes + header.bytes};
  } else if (!starts_with(ELFMAG)) {
    bytes = start;
  }
  const std::scoped_lock lock(mutex_);
  images_[owner] = is_wrapped ? bytes : std::string_view(copied_images_[owner] = bytes);
}

void LoadedCode::note_origin(const void* handle, KernelOrigin origin) {
  const std::scoped_lock lock(mutex_);
  origins_[handle] = std::move(origin);
}

KernelOrigin LoadedCode::origin_of(const void* handle) const {
  const std::scoped_lock lock(mutex_);
  return origins_.contains(handle) ? origins_.at(handle) : KernelOrigin{};
}

std::shared_ptr<const ModuleCode> LoadedCode::module_of(CUmodule handle, const std::string& kernel) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const ModuleCode> latest;  // A module is loaded by its first launch, at the latest.
  for (const auto& [id, module] : modules_) {
    if ((!latest || latest->handle != handle || module->handle == handle) && module->names(kernel)) latest = module;
  }
  return latest;
}

std::string LoadedCode::ptx_of(const void* owner, unsigned architecture) const {
  const std::scoped_lock lock(mutex_);
  const std::string_view image = images_.contains(owner) ? images_.at(owner) : "";
  return image.starts_with(fat_magic) ? ptx_part_of(image, architecture) : std::string(image);
}

}  // namespace warpsweep::cuda
