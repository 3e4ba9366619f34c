#include "counting/caches.h"

#include <algorithm>
#include <bit>
#include <list>
#include <unordered_map>

namespace warpsweep::counting {
namespace {

// Of the four sectors of a line, a bit for each.
struct LineState {
  std::uint64_t line = 0;
  unsigned present = 0;
  unsigned dirty = 0;
};

class LruCache {
 public:
  explicit LruCache(double bytes) : most_lines_(std::max(bytes / 128, 1.0)) {}

  LineState& touch(std::uint64_t line) {
    const auto [entry, is_new] = places_.try_emplace(line);
    is_new ? lines_.push_front({line}) : lines_.splice(lines_.begin(), lines_, entry->second);
    entry->second = lines_.begin();
    if (static_cast<double>(lines_.size()) > most_lines_) {
      places_.erase(lines_.back().line);
      lines_.pop_back();
    }
    return lines_.front();
  }

 private:
  double most_lines_;
  std::list<LineState> lines_;
  std::unordered_map<std::uint64_t, std::list<LineState>::iterator> places_;
};

// Sets the bits, and says how many were not set before.
double newly_set(unsigned& bits, unsigned wanted) {
  const int count = std::popcount(wanted & ~bits);
  bits |= wanted;
  return count;
}

// A warp issues a block's accesses in a burst. Logging lets other warps come between them.
std::vector<Record> in_bursts(std::span<const Record> log) {
  std::unordered_map<std::uint32_t, std::size_t> starts;
  std::vector<std::pair<std::size_t, std::size_t>> order;
  order.reserve(log.size());
  for (std::size_t i = 0; i < log.size(); ++i)
    order.emplace_back(starts.try_emplace(log[i].request, i).first->second, i);
  std::ranges::sort(order);
  std::vector<Record> records;
  records.reserve(log.size());
  for (const auto& [start, i] : order) records.push_back(log[i]);
  return records;
}

}  // namespace

CacheTraffic replay_caches(const std::vector<Site>& sites, const CountingHeader& header, std::span<const Record> log,
                           const CacheSizes& sizes) {
  const double l1_share = header.watched_line_limit / 0x1p32;
  const double l2_share = header.line_limit / 0x1p32;
  // A log that overflowed holds the start of the run.
  const double scale = log.empty() ? 1 : header.logged / static_cast<double>(log.size());
  LruCache l1(sizes.l1_bytes * l1_share);
  LruCache l2(sizes.l2_bytes * l2_share);
  std::unordered_map<std::uint64_t, LineState> ever;
  CacheTraffic traffic{std::vector<Misses>(sites.size())};
  for (const Record& record : in_bursts(log)) {
    if (record.site >= sites.size()) continue;
    const Site& site = sites[record.site];
    if (!site.may_be_global() || record.is_shared != 0 || record.is_local != 0) continue;
    Misses& misses = traffic.sites[record.site];
    const std::uint64_t line = record.address / 128;
    const unsigned place = record.address / 32 % 4;
    const unsigned sector = 1U << place;
    if (record.is_watched != 0 && line_hash(record.address) < header.watched_line_limit &&
        site.kind != Site::Kind::atomic)
      misses.l1_sectors += newly_set(l1.touch(line).present, sector) * scale / l1_share;
    if (line_hash(record.address) >= header.line_limit) continue;

    const double sector_bytes = 32 * scale / l2_share;
    LineState& state = l2.touch(line);
    const double first_bytes = newly_set(ever[line].present, sector) * sector_bytes;
    traffic.footprint_bytes += first_bytes;
    if (site.kind != Site::Kind::store) {
      traffic.first_read_bytes += first_bytes;
      // DRAM delivers sectors in pairs.
      if ((state.present & sector) == 0)
        misses.dram_read_bytes += newly_set(state.present, 3U << (place & 2U)) * sector_bytes;
    }
    if (site.kind == Site::Kind::load) continue;
    state.present |= sector;
    misses.dram_written_bytes += newly_set(state.dirty, sector) * sector_bytes;
    traffic.written_bytes += newly_set(ever[line].dirty, sector) * sector_bytes;
  }
  return traffic;
}

}  // namespace warpsweep::counting
