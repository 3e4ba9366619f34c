#include "process/protocol.h"

#include "base/json_types.h"
#include "textures/json_forms.h"

// A message is the list of its fields, since both ends are the same program. The structured binding does not compile
// unless every field is named.
#define WARPSWEEP_MESSAGE(Type, ...)                                                                       \
  static void to_json(nlohmann::json& json, const Type& item) {                                            \
    const auto& [__VA_ARGS__] = item;                                                                      \
    put_fields(json, __VA_ARGS__);                                                                         \
  }                                                                                                        \
  static void from_json(const nlohmann::json& json, Type& item) { /* NOLINT(bugprone-macro-parentheses) */ \
    auto& [__VA_ARGS__] = item;                                                                            \
    get_fields(json, __VA_ARGS__);                                                                         \
  }

namespace {

void put_fields(nlohmann::json& json, const auto&... fields) { (json.push_back(fields), ...); }

void get_fields(const nlohmann::json& json, auto&... fields) {
  std::size_t next = 0;
  (json.at(next++).get_to(fields), ...);
}

}  // namespace

// NOLINTBEGIN(misc-use-anonymous-namespace): the library looks these up in the namespace of each type
namespace warpsweep {

WARPSWEEP_MESSAGE(Shape, sizes)
WARPSWEEP_MESSAGE(DeviceInfo, id, backend, index, name, vendor, driver, compiler, toolchains, architecture, uuid,
                  is_gpu, units, clock_mhz, warp_size, max_threads, max_work_group, max_groups, memory_bytes,
                  max_buffer_bytes, cache_bytes, shared_bytes, constant_bytes, max_texture, bus_gb_per_s, has_fp16,
                  has_fp64, has_textures, has_pinned, has_managed, has_clusters, has_cooperative_launch, is_exclusive,
                  is_integrated, has_watchdog, is_slowed_by_cuda)
WARPSWEEP_MESSAGE(DeviceList, devices, notes, unserved)
WARPSWEEP_MESSAGE(Command, words, environment, folder)
WARPSWEEP_MESSAGE(EntryPoint, name, function, work_group)
WARPSWEEP_MESSAGE(Program, key, file_name, text, options, include_dirs, instantiations, key_covers_all_includes,
                  compiled_ending, compiler, library_headers, hidden_macros, ptx, entry_points, constants, needs_report,
                  build)
WARPSWEEP_MESSAGE(Parameter, kind, name, type_name, bytes, is_float, pads_three_lanes)
WARPSWEEP_MESSAGE(CompiledKernel, name, symbol, parameters, registers, scalar_registers, shared_bytes, spill_bytes,
                  stack_bytes, barriers, max_threads, required_work_group, shape_tie, sub_group_size, driver_assembly)
WARPSWEEP_MESSAGE(ConstantSymbol, name, bytes)
WARPSWEEP_MESSAGE(CompiledProgram, binary, ptx, kernels, constants, compiler, target, is_assembly, dependencies,
                  compile_s)
WARPSWEEP_MESSAGE(ElementType, scalar, lanes)
WARPSWEEP_MESSAGE(Fill, kind, first_bits, last_bits, path, file_offset, file_stamp, is_default)
WARPSWEEP_MESSAGE(AddressRange, start, end, is_on_host)
WARPSWEEP_MESSAGE(IntegerFields, every, at)
WARPSWEEP_MESSAGE(Placement, address, with_guards)
WARPSWEEP_MESSAGE(Buffer, name, type, width, height, pitch_bytes, role, space, fill, reduce, sampler, placement,
                  variable, order, depth, is_surface, has_row_table, texture_form, native, integers)
WARPSWEEP_MESSAGE(PointerField, offset, buffer)
WARPSWEEP_MESSAGE(TensorMap, box, swizzle_bytes)
WARPSWEEP_MESSAGE(Argument, kind, name, type, bytes, pointers, buffer, shared_bytes, sampler, tensor_map, part)
WARPSWEEP_MESSAGE(Launch, kernel, work_group, groups, shared_bytes, arguments, queue, is_cooperative, cluster, waves,
                  global_offset)
WARPSWEEP_MESSAGE(Transfer, from, to, offset_bytes, bytes, queue)
static void to_json(nlohmann::json& /*json*/, const Join& /*join*/) {}
static void from_json(const nlohmann::json& /*json*/, Join& /*join*/) {}
WARPSWEEP_MESSAGE(Tolerance, rtol, atol)
WARPSWEEP_MESSAGE(Plan, program_key, buffers, steps, tolerance, required_extents, texture_objects, is_second_look,
                  holds_expected_files)
WARPSWEEP_MESSAGE(BenchOptions, seed, has_guards, support_threads, reads_kernel_stamps, measures_energy)
WARPSWEEP_MESSAGE(Doubt, cause, text)
WARPSWEEP_MESSAGE(Agreement, match, mismatch, doubt, note, not_finite)
WARPSWEEP_MESSAGE(FindingsLayout, start, fixed_bytes, record_bytes, most_records)
WARPSWEEP_MESSAGE(Sample, time_us, batch, timing, doubt)
WARPSWEEP_MESSAGE(CardState, clock_mhz, lost_share)
WARPSWEEP_MESSAGE(Metric, name, value, unit)

namespace protocol {

WARPSWEEP_MESSAGE(ListDevices, backend)
WARPSWEEP_MESSAGE(Compile, program, target, scratch_prefix)
WARPSWEEP_MESSAGE(IdentifyToolchains, target)
WARPSWEEP_MESSAGE(OpenDevice, device, fixed_ranges, has_many_queues)
WARPSWEEP_MESSAGE(StartBench, support, options)
WARPSWEEP_MESSAGE(AddModule, key, binary)
WARPSWEEP_MESSAGE(AddPlan, id, plan)
WARPSWEEP_MESSAGE(Forget, plans, outputs, modules, all_data)
WARPSWEEP_MESSAGE(Keep, id)
WARPSWEEP_MESSAGE(Check, id, against)
WARPSWEEP_MESSAGE(RunUnchecked, id)
WARPSWEEP_MESSAGE(TakeSample, id, cache, estimate_us)
WARPSWEEP_MESSAGE(TimeSteps, id)
WARPSWEEP_MESSAGE(CountClusters, id, step)
WARPSWEEP_MESSAGE(ReadCounters, id, cache, names)
WARPSWEEP_MESSAGE(RunInstrumented, id, layout)
WARPSWEEP_MESSAGE(MeasurePower, id, run_us)
WARPSWEEP_MESSAGE(WatchCard, duration_us)
WARPSWEEP_MESSAGE(Summarize, id, buffers)
WARPSWEEP_MESSAGE(Save, id, folder)
WARPSWEEP_MESSAGE(Done, done)
WARPSWEEP_MESSAGE(Failure, status, message, spoils_worker, is_machines_fault, is_passing)
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

// MessagePack carries binaries and text in any encoding unchanged.
std::string packed(const nlohmann::json& json) {
  std::string bytes;
  nlohmann::json::to_msgpack(json, bytes);
  return bytes;
}

}  // namespace

std::string encode(const Request& request) { return packed(request); }
std::string encode(const Reply& reply) { return packed(reply); }
Request decode_request(std::string_view bytes) { return nlohmann::json::from_msgpack(bytes).get<Request>(); }

Reply decode_reply(std::string_view bytes) {
  try {
    return nlohmann::json::from_msgpack(bytes).get<Reply>();
  } catch (const nlohmann::json::exception&) {
    return Failure{Status::fault, "the worker's memory was overwritten", true};
  }
}

}  // namespace protocol
}  // namespace warpsweep
