#include "worker/guarded_buffer.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/digest.h"
#include "worker/file_data.h"

namespace warpsweep {
namespace {

constexpr int guard_round = 2;

// For floats a signalling NaN: reading it spoils the result, and any arithmetic in place changes it.
// It differs between buffers, or a copy that overruns both would go unseen.
std::uint64_t marker_bits(Scalar scalar, std::uint64_t seed, int round) {
  const std::uint64_t noise = (seed & ~std::uint64_t{0xc3}) | static_cast<std::uint64_t>(round + 1);
  // There are hardly any such NaNs, and arithmetic gives a positive one.
  if (is_float(scalar) && !has_rounding_noise(scalar)) return scalar == Scalar::f8e4m3 ? 0xffU : 0xfdU;
  if (is_float(scalar)) {
    const std::uint64_t infinity = infinity_bits(scalar);
    return infinity | (noise & ((infinity & -infinity) / 2 - 1));
  }
  // The two poisons of an integer lie half its range apart, so that no tolerance takes one for the other.
  const std::uint64_t mask = UINT64_MAX >> static_cast<unsigned>(64 - 8 * bytes_of(scalar));
  return ((noise | 0x80U) ^ (round == 1 ? mask / 2 + 1 : 0)) & mask;
}

}  // namespace

GuardedBuffer::GuardedBuffer(SupportKernels& support, Buffer description, std::uint64_t seed,
                             std::optional<std::int64_t> guard_bytes)
    : support_(support),
      description_(std::move(description)),
      seed_(digest_number(fmt::format("{} {}", seed, description_.name))),
      guard_bytes_{guard_bytes.value_or(0), guard_bytes.value_or(0)},
      is_watched_(guard_bytes.has_value()) {
  Device& device = support.device();
  const Space space = description_.space;
  if (const auto& placement = description_.placement) {
    const auto [start, end, is_on_host] = placement->with_guards;
    guard_bytes_ = {placement->address - start, end - placement->address - description_.bytes()};
    whole_ = device.memory_at(start);
  }
  const std::int64_t whole_bytes = guard_bytes_[0] + description_.bytes() + guard_bytes_[1];
  if (!whole_)
    whole_ = device.allocate(whole_bytes, space == Space::pinned || space == Space::managed ? space : Space::global);
  data_ = whole_->view(guard_bytes_[0], description_.bytes());
  if (space == Space::pageable) host_ = device.allocate(description_.bytes(), space);
  if (space == Space::texture) texture_ = device.make_texture(description_);
  if (description_.has_row_table) {
    std::vector<std::uint64_t> rows(description_.height);
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = data_->address() + row * description_.pitch_bytes;
    const std::string_view bytes(reinterpret_cast<const char*>(rows.data()), sizeof rows[0] * rows.size());
    row_table_ = device.allocate(std::ssize(bytes), Space::global);
    device.write(*row_table_, 0, bytes);
  }

  const Scalar scalar = description_.type.scalar;
  if (region().pitch_bytes != 0) {
    support.fill({whole_.get(), scalar, 0, whole_bytes / bytes_of(scalar)},
                 {Fill::Kind::constant, marker_bits(scalar, seed_, guard_round)}, 0);
  }
  repair_guards();
  if (description_.role == Role::input) refill();
}

Region GuardedBuffer::region() const {
  const Buffer& buffer = description_;
  return {whole_.get(),
          buffer.type.scalar,
          guard_bytes_[0],
          buffer.scalars(),
          buffer.width * buffer.type.lanes,
          buffer.pitch_bytes == buffer.row_bytes() ? 0 : buffer.pitch_bytes};
}

Memory& GuardedBuffer::part(const AddressRange& bytes) {
  std::unique_ptr<Memory>& view = parts_[bytes];
  if (!view) view = whole_->view(guard_bytes_[0] + bytes.start, bytes.end - bytes.start);
  return *view;
}

Region GuardedBuffer::guard(bool is_after) const {
  const Scalar scalar = description_.type.scalar;
  return {whole_.get(), scalar, is_after ? guard_bytes_[0] + description_.bytes() : 0,
          guard_bytes_.at(is_after ? 1 : 0) / bytes_of(scalar)};
}

void GuardedBuffer::load_file() {
  Device& device = support_.device();
  if (!std::exchange(has_file_, true)) {
    upload_file(device, description_, *data_);
    if (is_watched_) file_checksum_ = support_.checksum(region());
    return;
  }
  if (!file_data_) {
    std::unique_ptr<Memory> copy = device.allocate(description_.bytes(), Space::global);
    upload_file(device, description_, *copy);
    file_data_ = std::move(copy);
  }
  device.copy(*file_data_, *data_, 0, description_.bytes(), 0);
}

void GuardedBuffer::publish() {
  if (host_) support_.device().copy(*data_, *host_, 0, description_.bytes(), 0);
  if (!texture_) return;
  support_.device().finish();
  // From the whole allocation: PoCL crashes on a copy from a sub-buffer to an image.
  texture_->copy_from(*whole_, guard_bytes_[0]);
}

void GuardedBuffer::collect() {
  if (texture_ && description_.role != Role::input) texture_->copy_to(*whole_, guard_bytes_[0]);
  if (host_) support_.device().copy(*host_, *data_, 0, description_.bytes(), 0);
}

void GuardedBuffer::refill() {
  const std::uint64_t seed = move_.draw == 0 || description_.fill.kind != Fill::Kind::random
                                 ? seed_
                                 : digest_number(fmt::format("{} {}", seed_, move_.draw));
  description_.fill.kind == Fill::Kind::file ? load_file() : support_.fill(region(), description_.fill, seed);
  if (move_.steps > 0 && move_range_) support_.move(region(), move_, *move_range_);
  publish();
}

const std::optional<MoveRange>& GuardedBuffer::move_range() {
  const Scalar scalar = description_.type.scalar;
  const Fill& fill = description_.fill;
  if (std::exchange(has_move_range_, true) || !has_rounding_noise(scalar) || fill.kind == Fill::Kind::none ||
      description_.role == Role::output || !description_.integers.at.empty())
    return move_range_;
  if (description_.role != Role::input) refill();
  const std::vector<double> sizes = support_.sample_magnitudes(region());
  // Whole numbers in a file are likely labels or indexes, which no rounding ever changes.
  const bool holds_labels = (fill.kind == Fill::Kind::file || fill.kind == Fill::Kind::permutation) &&
                            std::ranges::all_of(sizes, [](double size) { return size == std::floor(size); });
  if (sizes.empty() || holds_labels) return move_range_;
  MoveRange& range = move_range_.emplace(MoveRange{0, sizes[sizes.size() / 10], sizes.back()});
  if (fill.kind == Fill::Kind::random) {
    const auto low = static_cast<double>(decode(scalar, fill.first_bits));
    const auto high = static_cast<double>(decode(scalar, fill.last_bits));
    range.least = std::max({low, -high, 0.0});
    range.most = low * high < 0 ? std::min(-low, high) : std::max(-low, high);
  }
  return move_range_;
}

void GuardedBuffer::move_to(const Move& move) {
  if (!can_move()) return;
  move_ = move;
  move_.seed += seed_;
  if (description_.role == Role::input) refill();
}

void GuardedBuffer::draw_again(std::uint64_t draw) {
  if (description_.fill.kind != Fill::Kind::random) return;
  if (std::exchange(move_.draw, draw) != draw && description_.role == Role::input) refill();
}

std::uint64_t GuardedBuffer::poison_bits(Pattern pattern) const {
  return pattern == Pattern::zeros ? 0
                                   : marker_bits(description_.type.scalar, seed_, pattern == Pattern::second ? 1 : 0);
}

void GuardedBuffer::poison(Pattern pattern) {
  support_.fill(region(), {Fill::Kind::constant, poison_bits(pattern)}, 0);
  publish();
}

// The type's two extremes get past a min or a max, which drop a NaN. Around a buffer that is written, the marker takes
// the first one's place, since adding to an infinity leaves no trace.
std::uint64_t GuardedBuffer::guard_bits(Pattern pattern) const {
  const Scalar scalar = description_.type.scalar;
  if (pattern == Pattern::zeros) return 0;
  if (pattern == Pattern::first && description_.role != Role::input) return marker_bits(scalar, seed_, guard_round);
  const std::uint64_t sign = sign_bit(scalar);
  if (!is_signed(scalar)) return pattern == Pattern::first ? 0 : sign | (sign - 1);
  if (!is_float(scalar)) return pattern == Pattern::first ? sign : sign - 1;
  return (infinity_bits(scalar) - (scalar == Scalar::f8e4m3 ? 1 : 0)) | (pattern == Pattern::first ? sign : 0);
}

Fill GuardedBuffer::guard_fill(bool is_after) {
  const Pattern pattern = guards_.at(is_after ? 1 : 0);
  if (pattern != Pattern::like_data) return {Fill::Kind::constant, guard_bits(pattern)};
  // Also around wider values, since a test for a range was written for the timed ones.
  if (const Scalar scalar = description_.type.scalar; description_.fill.is_default && is_float(scalar))
    return {Fill::Kind::random, 0, encode(scalar, Value(1.0))};
  if (description_.fill.kind == Fill::Kind::random) return description_.fill;
  if (description_.role != Role::input) return {Fill::Kind::constant, guard_bits(Pattern::first)};
  if (!typical_bits_) typical_bits_ = support_.read_bits(region(), region().scalars / 2);
  return {Fill::Kind::constant, *typical_bits_};
}

void GuardedBuffer::set_guard(bool is_after, Pattern pattern) {
  if (std::exchange(guards_.at(is_after ? 1 : 0), pattern) != pattern)
    support_.fill(guard(is_after), guard_fill(is_after), ~seed_);
}

void GuardedBuffer::repair_guards() {
  for (const bool is_after : {false, true}) support_.fill(guard(is_after), guard_fill(is_after), ~seed_);
}

void GuardedBuffer::check_guards() {
  for (const bool is_after : {true, false}) {
    const Region zone = guard(is_after);
    const Difference damage = support_.compare_with_fill(zone, guard_fill(is_after), ~seed_);
    if (damage.count == 0) continue;
    const std::int64_t lanes = description_.type.lanes;
    const std::int64_t elements = description_.bytes() / description_.type.bytes();
    const std::int64_t index =
        is_after ? elements + damage.first / lanes : -ceil_div(zone.scalars - damage.first, lanes);
    throw StrayWrite(fmt::format("out of bounds: {} was written to {}[{}], but the buffer has {} elements",
                                 format_bits(description_.type.scalar, support_.read_bits(zone, damage.first)),
                                 description_.name, index, elements));
  }
}

std::optional<std::string> GuardedBuffer::restore_if_changed() {
  if (has_file_ && !is_watched_) return std::nullopt;
  const Region data = region();
  if (file_checksum_ ? support_.checksum(data) == *file_checksum_
                     : support_.compare_with_fill(data, description_.fill, seed_).count == 0)
    return std::nullopt;
  const std::unique_ptr<Memory> copy = support_.device().allocate(description_.bytes(), Space::global);
  support_.device().copy(*data_, *copy, 0, description_.bytes(), 0);
  const Region changed{copy.get(), data.scalar, 0, data.scalars, data.row_scalars, data.pitch_bytes};
  refill();
  const Difference change = support_.compare(changed, data);
  if (change.count == 0) return std::nullopt;  // Only the sign of a zero, or the bits of a NaN.
  return fmt::format("an input was changed: {} is {}, expected {}; if that is meant, give it the role 'inout'",
                     place_in(description_, change.first),
                     format_bits(description_.type.scalar, support_.read_bits(changed, change.first)),
                     format_bits(description_.type.scalar, support_.read_bits(data, change.first)));
}

void GuardedBuffer::save(const std::filesystem::path& path) {
  save_as_npy(support_.device(), description_, *data_, path);
}

std::string place_in(const Buffer& buffer, std::int64_t scalar_index) {
  const std::int64_t index = scalar_index / buffer.type.lanes;
  std::string text = fmt::format("{}[{}]", buffer.name, index);
  if (buffer.type.lanes > 1) text += fmt::format(" lane {}", scalar_index % buffer.type.lanes);
  const std::int64_t row = index / buffer.width;
  const std::int64_t slice_rows = buffer.height / buffer.depth;
  const std::string slice = buffer.depth > 1 ? fmt::format(", z {}", row / slice_rows) : "";
  if (buffer.height > 1) text += fmt::format(" (x {}, y {}{})", index % buffer.width, row % slice_rows, slice);
  return text;
}

}  // namespace warpsweep
