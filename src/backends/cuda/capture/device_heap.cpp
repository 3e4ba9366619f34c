#include "backends/cuda/capture/device_heap.h"

#include <array>
#include <cstring>

#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/idle_device.h"
#include "capture/held_launch.h"
#include "capture/orders.h"

namespace warpsweep::cuda {
namespace {

// A module of its own, since to load it makes the driver set the heap up. The last of its allocations, each a 64th
// smaller than the one before, gives the heap's start. The first small one lies at its end.
constexpr const char* finder_ptx = R"(.version 6.0
.target sm_50
.address_size 64
.extern .func (.param .b64 result) malloc(.param .b64 bytes);
.extern .func free(.param .b64 pointer);
.visible .global .align 8 .u64 found[3];
.visible .entry warpsweep_capture_find_heap(.param .u64 limit) {
  .reg .u64 %bytes, %step, %large, %small;
  .reg .pred %p;
  .param .b64 given;
  .param .b64 got;
  ld.param.u64 %bytes, [limit];
  shr.u64 %step, %bytes, 6;
smaller:
  sub.u64 %bytes, %bytes, %step;
  st.param.b64 [given], %bytes;
  call.uni (got), malloc, (given);
  ld.param.b64 %large, [got];
  setp.eq.u64 %p, %large, 0;
  setp.gt.and.u64 %p, %bytes, %step, %p;
  @%p bra smaller;
  st.param.b64 [given], %large;
  call.uni free, (given);
  st.param.b64 [given], 16;
  call.uni (got), malloc, (given);
  ld.param.b64 %small, [got];
  st.param.b64 [given], %small;
  call.uni free, (given);
  st.global.u64 [found], %large;
  st.global.u64 [found + 8], %bytes;
  st.global.u64 [found + 16], %small;
  ret;
}
)";

// By the ids of their contexts. The library's lock guards them.
std::map<unsigned long long, Extent>& heaps() {
  static auto& only = *new std::map<unsigned long long, Extent>;
  return only;
}

Extent find_heap() {
  constexpr std::size_t page_bytes = 64 << 10;
  wait_until_idle();
  std::size_t limit = 0;
  CUmodule module = nullptr;
  CUfunction finder = nullptr;
  CUdeviceptr answer = 0;
  std::array<void*, 1> arguments{&limit};
  std::array<std::uint64_t, 3> found{};
  require(driver().cuCtxGetLimit(&limit, CU_LIMIT_MALLOC_HEAP_SIZE));
  if (limit < page_bytes) return {};
  require(driver().cuModuleLoadData(&module, finder_ptx));
  require(driver().cuModuleGetFunction(&finder, module, "warpsweep_capture_find_heap"));
  require(driver().cuModuleGetGlobal(&answer, nullptr, module, "found"));
  require(driver().cuLaunchKernel(finder, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr));
  require(driver().cuMemcpyDtoH(found.data(), answer, sizeof found));
  const auto [large, bytes, small] = found;
  const Extent both = Extent{large, bytes}.hull_with({small, 1});
  if (large == 0 || small == 0 || both.bytes > 2 * limit) return {};
  return Extent::between(both.address / page_bytes * page_bytes,
                         (both.end() + page_bytes - 1) / page_bytes * page_bytes);
}

}  // namespace

void note_heap_in_use(bool may_look) {
  const auto [entry, is_first] = heaps().try_emplace(context_id());
  try {
    const capture::Task task = capture::orders().task;
    if (is_first && may_look && task != capture::Task::time && task != capture::Task::apply)
      entry->second = find_heap();
  } catch (const capture::Refusal&) {
    entry->second = {};
  }
}

Extent device_heap() {
  const auto found = heaps().empty() ? heaps().end() : heaps().find(context_id());
  return found == heaps().end() ? Extent{} : found->second;
}

bool has_unknown_heap() { return heaps().contains(context_id()) && device_heap().bytes == 0; }

void move_heap_pointers(std::span<char> bytes, CUdeviceptr address) {
  const Extent heap = device_heap();
  if (heap.bytes == 0) return;
  for (std::size_t at = -address % sizeof address; at + sizeof address <= bytes.size(); at += sizeof address) {
    CUdeviceptr word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    if (heap.holds(word)) std::memcpy(&bytes[at], &(word += heap_move), sizeof word);
  }
}

}  // namespace warpsweep::cuda
