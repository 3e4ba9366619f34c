#include "backends/cuda/runtime/fixed_addresses.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "backends/cuda/runtime/driver_api.h"
#include "base/shape.h"
#include "plan/status.h"

namespace warpsweep::cuda {
namespace {

struct VirtualMemoryApi {
  const SharedLibrary& library = api().library;
  WARPSWEEP_IMPORT(cuMemAddressReserve);
  WARPSWEEP_IMPORT(cuMemGetAllocationGranularity);
  WARPSWEEP_IMPORT(cuMemCreate);
  WARPSWEEP_IMPORT(cuMemMap);
  WARPSWEEP_IMPORT(cuMemSetAccess);
};

std::vector<AddressRange> in_whole_pages(const std::set<AddressRange>& ranges, std::int64_t page_bytes,
                                         bool tells_host_apart) {
  std::vector<AddressRange> joined;
  for (const auto& [start, end, is_on_host] : ranges) {
    const std::int64_t first = std::max(start / page_bytes * page_bytes, joined.empty() ? 0 : joined.back().end);
    if (first >= end) continue;
    if (joined.empty() || first > joined.back().end || (tells_host_apart && is_on_host != joined.back().is_on_host))
      joined.push_back({first, first, is_on_host});
    joined.back().end = std::max(joined.back().end, round_up(end, page_bytes));
  }
  return joined;
}

}  // namespace

void reserve_addresses(const std::set<AddressRange>& ranges) {
  // Where the driver cannot honour an address, it succeeds with another one.
  for (const auto& [start, end, is_on_host] : in_whole_pages(ranges, address_block, false)) {
    CUdeviceptr address = 0;
    check(VirtualMemoryApi().cuMemAddressReserve(&address, end - start, 0, start, 0), "cuMemAddressReserve");
    if (std::cmp_not_equal(address, start))
      throw PassingFault(fmt::format("the addresses of the config's buffers are taken ({:#x} to {:#x})", start, end));
  }
}

void map_addresses(const std::set<AddressRange>& ranges, CUdevice card) {
  if (ranges.empty()) return;
  const VirtualMemoryApi driver;
  const CUmemAllocationProp kind{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, card}};
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  std::size_t page_bytes = 0;
  check(driver.cuMemGetAllocationGranularity(&page_bytes, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
        "cuMemGetAllocationGranularity");
  for (const auto& [start, end, is_on_host] : in_whole_pages(ranges, static_cast<std::int64_t>(page_bytes), true)) {
    const CUmemAllocationProp on_host{.type = kind.type, .location = {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0}};
    CUmemGenericAllocationHandle memory = 0;
    check(driver.cuMemCreate(&memory, end - start, is_on_host ? &on_host : &kind, 0), "cuMemCreate");
    check(driver.cuMemMap(start, end - start, 0, memory, 0), "cuMemMap");
    check(driver.cuMemSetAccess(start, end - start, &access, 1), "cuMemSetAccess");
  }
}

}  // namespace warpsweep::cuda
