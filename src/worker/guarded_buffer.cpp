#include "worker/guarded_buffer.h"

#include <fmt/format.h>

#include <fstream>

#include "base/digest.h"
#include "base/files.h"
#include "plan/npy.h"

namespace warpsweep {
namespace {

constexpr int guard_round = 2;

// For floats a signalling NaN: reading it spoils the result, and any arithmetic in place changes it.
// It differs between buffers, or a copy that overruns both would go unseen.
std::uint64_t marker_bits(Scalar scalar, std::uint64_t seed, int round) {
  const std::uint64_t noise = (seed & ~std::uint64_t{0xc3}) | static_cast<std::uint64_t>(round + 1);
  if (scalar == Scalar::f16) return 0x7c00U | (noise & 0x1ffU);
  if (scalar == Scalar::f32) return 0x7f800000U | (noise & 0x3fffffU);
  if (scalar == Scalar::f64) return 0x7ff0000000000000U | (noise & 0x7ffffffffffffU);
  // The two poisons of an integer lie half its range apart, so that no tolerance takes one for the other.
  const std::uint64_t mask = UINT64_MAX >> static_cast<unsigned>(64 - 8 * bytes_of(scalar));
  return ((noise | 0x80U) ^ (round == 1 ? mask / 2 + 1 : 0)) & mask;
}

}  // namespace

GuardedBuffer::GuardedBuffer(SupportKernels& support, Buffer description, std::uint64_t seed, std::int64_t guard_bytes)
    : support_(support),
      description_(std::move(description)),
      seed_(digest_number(fmt::format("{} {}", seed, description_.name))),
      guard_bytes_(guard_bytes) {
  Device& device = support.device();
  const Space space = description_.space;
  const std::int64_t whole_bytes = description_.bytes() + 2 * guard_bytes_;
  whole_ = device.allocate(whole_bytes, space == Space::pinned || space == Space::managed ? space : Space::global);
  data_ = whole_->view(guard_bytes_, description_.bytes());
  if (space == Space::pageable) host_ = device.allocate(description_.bytes(), space);

  const Scalar scalar = description_.type.scalar;
  const Fill marker{Fill::Kind::constant, poison_bits(guard_round)};
  const Region everything{whole_.get(), scalar, 0, whole_bytes / bytes_of(scalar)};
  for (const Region& part :
       region().pitch_bytes == 0 ? std::vector{guard(false), guard(true)} : std::vector{everything})
    support.fill(part, marker, 0);
  if (description_.fill.kind == Fill::Kind::file) load_file();
  if (description_.role == Role::input) refill();
  // From the whole allocation: PoCL crashes on a copy from a sub-buffer to an image.
  if (space == Space::texture) texture_ = device.make_texture(*whole_, guard_bytes_, description_);
}

Region GuardedBuffer::region() const {
  const Buffer& buffer = description_;
  return {whole_.get(),
          buffer.type.scalar,
          guard_bytes_,
          buffer.scalars(),
          buffer.width * buffer.type.lanes,
          buffer.pitch_bytes == buffer.row_bytes() ? 0 : buffer.pitch_bytes};
}

Region GuardedBuffer::guard(bool is_after) const {
  const Scalar scalar = description_.type.scalar;
  return {whole_.get(), scalar, is_after ? guard_bytes_ + description_.bytes() : 0, guard_bytes_ / bytes_of(scalar)};
}

void GuardedBuffer::load_file() {
  const Buffer& buffer = description_;
  std::ifstream file(buffer.fill.path, std::ios::binary);
  file.seekg(buffer.fill.file_offset);
  std::string bytes(buffer.bytes(), '\0');
  for (std::int64_t row = 0; row < buffer.height; ++row)
    file.read(&bytes[row * buffer.pitch_bytes], buffer.row_bytes());
  if (!file) throw RowFailure(Status::fault, fmt::format("{} can no longer be read", buffer.fill.path));
  file_data_ = support_.device().allocate(buffer.bytes(), Space::global);
  support_.device().write(*file_data_, 0, bytes);
}

void GuardedBuffer::publish() {
  if (host_) support_.device().copy(*data_, *host_, 0, description_.bytes(), 0);
}

void GuardedBuffer::collect() {
  if (host_) support_.device().copy(*host_, *data_, 0, description_.bytes(), 0);
}

void GuardedBuffer::refill() {
  if (file_data_) {
    support_.device().copy(*file_data_, *data_, 0, description_.bytes(), 0);
  } else {
    support_.fill(region(), description_.fill, seed_);
  }
  publish();
}

std::uint64_t GuardedBuffer::poison_bits(int round) const {
  return marker_bits(description_.type.scalar, seed_, round);
}

void GuardedBuffer::poison(int round) {
  support_.fill(region(), {Fill::Kind::constant, poison_bits(round)}, 0);
  publish();
}

void GuardedBuffer::check_guards() {
  for (const bool is_after : {true, false}) {
    const Region zone = guard(is_after);
    const auto damage = support_.compare_with_fill(zone, {Fill::Kind::constant, poison_bits(guard_round)}, 0);
    if (!damage) continue;
    const std::int64_t lanes = description_.type.lanes;
    const std::int64_t elements = description_.bytes() / description_.type.bytes();
    const std::int64_t index =
        is_after ? elements + damage->first / lanes : -ceil_div(zone.scalars - damage->first, lanes);
    throw StrayWrite(fmt::format("out of bounds: {} was written to {}[{}], but the buffer has {} elements",
                                 value(support_.read_bits(zone, damage->first)), description_.name, index, elements));
  }
}

std::optional<std::string> GuardedBuffer::restore_if_changed() {
  Region data = region();
  Region original = data;
  original.memory = file_data_.get();
  original.offset_bytes = 0;
  if (is_float(data.scalar) && file_data_) {  // As integers, so that a NaN in the file equals itself.
    constexpr std::array same_size{Scalar::u16, Scalar::u32, Scalar::u64};
    data.scalar = same_size.at(static_cast<std::size_t>(data.scalar) - static_cast<std::size_t>(Scalar::f16));
  }
  const auto change =
      file_data_ ? support_.compare(data, original, 0, 0) : support_.compare_with_fill(data, description_.fill, seed_);
  if (!change) return std::nullopt;
  const std::uint64_t actual = support_.read_bits(data, change->first);
  refill();
  return fmt::format("an input was changed: {} is {}, expected {}; if that is meant, give it the role 'inout'",
                     place(change->first), value(actual), value(support_.read_bits(data, change->first)));
}

std::string GuardedBuffer::place(std::int64_t scalar_index) const {
  const Buffer& buffer = description_;
  const std::int64_t index = scalar_index / buffer.type.lanes;
  std::string text = fmt::format("{}[{}]", buffer.name, index);
  if (buffer.type.lanes > 1) text += fmt::format(" lane {}", scalar_index % buffer.type.lanes);
  if (buffer.height > 1) text += fmt::format(" (x {}, y {})", index % buffer.width, index / buffer.width);
  return text;
}

std::string GuardedBuffer::value(std::uint64_t bits) const {
  return format_number(description_.type.scalar, decode(description_.type.scalar, bits));
}

void GuardedBuffer::save(const std::filesystem::path& path) {
  const Buffer& buffer = description_;
  std::string padded(buffer.bytes(), '\0');
  support_.device().read(*data_, 0, padded);
  std::string file = npy_header_for(buffer);
  for (std::int64_t row = 0; row < buffer.height; ++row)
    file.append(padded, row * buffer.pitch_bytes, buffer.row_bytes());
  write_atomically(path, file);
}

}  // namespace warpsweep
