#include "explain/cures.h"

#include <map>

namespace warpsweep {

const Cure& cure_for(Cause cause) {
  static const std::set<Cause> overhead = {Cause::issue, Cause::integer, Cause::divergence};
  static const std::set<Cause> reuse = {
      Cause::issue,           Cause::integer, Cause::l1_bandwidth, Cause::shared_bandwidth,
      Cause::cache_bandwidth, Cause::barrier, Cause::texture,      Cause::dispatch};
  static const std::set<Cause> any_work = {
      Cause::issue,        Cause::integer,          Cause::compute, Cause::special_functions,
      Cause::l1_bandwidth, Cause::shared_bandwidth, Cause::constant};
  static const std::map<Cause, Cure> cures{
      {Cause::launch, {"give each launch more work, or fuse kernels", {Cause::dispatch}}},
      {Cause::dispatch, {"use larger groups, or give each thread more elements", overhead}},
      {Cause::transfer, {"keep the data on the card, pin the host's memory, or overlap the copies with kernels", {}}},
      {Cause::bandwidth,
       {"move fewer bytes: use narrower types, or fuse it with the kernels around it",
        {Cause::cache_bandwidth, Cause::dispatch}}},
      {Cause::cache_bandwidth, {"reuse the data in registers or shared memory", reuse}},
      {Cause::l1_bandwidth,
       {"compute several outputs in each thread, so that values are reused from registers", reuse}},
      {Cause::shared_bandwidth,
       {"compute several outputs in each thread, so that values are reused from registers", reuse}},
      {Cause::texture, {"fetch less often: reuse values from registers, or read with plain loads", reuse}},
      {Cause::access_pattern,
       {"let neighbouring threads touch neighbouring addresses: make the thread's x the fastest index, or pass the "
        "data through shared memory",
        overhead}},
      {Cause::bank_conflicts, {"pad each row of the array by one access's width, or swizzle its index", overhead}},
      {Cause::constant, {"hold a table that lanes index differently in shared memory", overhead}},
      {Cause::atomics,
       {"combine the updates within each warp or group first",
        {Cause::issue, Cause::integer, Cause::l1_bandwidth, Cause::cache_bandwidth, Cause::shared_bandwidth}}},
      {Cause::spills,
       {"allow more registers, keep fewer values alive, and index a thread's arrays only with constants", overhead}},
      {Cause::compute, {"do less arithmetic, or use a narrower type or the tensor cores", any_work}},
      {Cause::integer, {"simplify the index arithmetic, and divide only by constants or powers of two", any_work}},
      {Cause::issue, {"use fewer instructions: unroll, load vectors, and move checks out of loops", any_work}},
      {Cause::special_functions,
       {"take roots, exponentials and conversions out of loops, or share their results", any_work}},
      {Cause::tensor,
       {"use a narrower type, or the card's newest matrix instructions",
        {Cause::issue, Cause::integer, Cause::compute, Cause::l1_bandwidth, Cause::shared_bandwidth,
         Cause::cache_bandwidth}}},
      {Cause::divergence,
       {"let the threads of a warp take the same path, as by sorting the work, and fill whole warps",
        {Cause::issue, Cause::integer, Cause::l1_bandwidth, Cause::shared_bandwidth}}},
      {Cause::barrier,
       {"use fewer barriers, smaller groups, or shuffles within a warp",
        {Cause::issue, Cause::integer, Cause::divergence, Cause::shared_bandwidth}}},
      {Cause::tail, {"split the work into more groups of equal length, or start the longest first", overhead}},
      {Cause::latency,
       {"keep more warps resident if there is room, or load several items a thread before using any; stop before "
        "their registers lower the occupancy, or it may get slower",
        overhead}}};
  return cures.at(cause);
}

const char* cure_for(Habit habit) {
  static const std::map<Habit, const char*> cures{
      {Habit::narrow_access, "let each thread move 16 bytes at once, as a float4"},
      {Habit::neighbouring_fields,
       "its threads each take neighbouring values, as from an array of structs, so keep each field in an array of its "
       "own, or load them as one vector"},
      {Habit::irregular_addresses,
       "its addresses follow no pattern, so sort the work until neighbouring threads need neighbouring data, or keep a "
       "small table in shared memory"},
      {Habit::chasing_pointers,
       "follow several chains at once in each thread, run more threads, or put the links in a table that is read in "
       "order"},
      {Habit::passing_through_double,
       "it turns floats into doubles and back, so write constants as 0.5f and call sinf and the like, unless that "
       "precision is meant"}};
  return cures.at(habit);
}

}  // namespace warpsweep
