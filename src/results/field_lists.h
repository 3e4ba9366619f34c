#pragma once

#include "results/results.h"

// The name of each field in the files, in their order there.
namespace warpsweep::fields {

// Each type lists its fields once, for a visitor that writes them and for one that reads them.
template <class Type, class Wanted>
concept Is = std::same_as<std::remove_const_t<Type>, Wanted>;

// A device's figure of 0 means "not stated".
template <class Number>
struct Stated {
  Number& number;
};
template <class Number>
Stated(Number&) -> Stated<Number>;

// A field of a part that a row may lack. The part is there if any of its fields has a value.
template <class Optional, class Pointer>
struct InPart {
  Optional& part;
  Pointer member;
};
template <class Optional, class Pointer>
InPart(Optional&, Pointer) -> InPart<Optional, Pointer>;

template <class Text>
struct Document {
  Text& text;
};
template <class Text>
Document(Text&) -> Document<Text>;

void each_field(Is<Limit> auto& limit, auto field) {
  field("name", limit.name);
  field("floor_us", limit.floor_us);
  field("evidence", limit.evidence);
}

void each_field(Is<Advice> auto& advice, auto field) {
  field("text", advice.text);
  field("file", advice.file);
  field("line", advice.line);
  field("speedup_at_most", advice.speedup_at_most);
  field("speedup_expected", advice.speedup_expected);
}

void each_field(Is<Metric> auto& metric, auto field) {
  field("value", metric.value);
  field("unit", metric.unit);
}

void each_field(Is<Row> auto& row, auto field) {
  field("study", row.study);
  field("device", row.device);
  field("device_name", row.device_name);
  field("started_at", row.started_at);
  field("problem", row.problem);
  field("parameters", row.parameters);
  field("memory", row.memory);
  field("work_group", row.work_group);
  field("groups", row.groups);
  field("variant", row.variant);
  field("macros", row.macros);
  field("shard", row.shard);
  field("status", row.status);
  field("message", row.message);
  field("verified", row.check.verified);
  field("agrees_with", row.check.agrees_with);
  field("samples_us", InPart{row.time, &Time::samples_us});
  field("median_us", InPart{row.time, &Time::median_us});
  field("ci_low_us", InPart{row.time, &Time::ci_low_us});
  field("ci_high_us", InPart{row.time, &Time::ci_high_us});
  field("cache", row.cache);
  field("timing", InPart{row.time, &Time::timing});
  field("batch", InPart{row.time, &Time::batch});
  field("bytes", row.bytes);
  field("flops", row.flops);
  field("gb_per_s", InPart{row.time, &Time::gb_per_s});
  field("gflop_per_s", InPart{row.time, &Time::gflop_per_s});
  field("metrics", InPart{row.time, &Time::metrics});
  field("registers", row.resources.registers);
  field("shared_bytes", row.resources.shared_bytes);
  field("spill_bytes", row.resources.spill_bytes);
  field("stack_bytes", row.resources.stack_bytes);
  field("groups_per_unit", row.resources.groups_per_unit);
  field("occupancy", row.resources.occupancy);
  field("occupancy_limit", row.resources.occupancy_limit);
  field("limits", InPart{row.reason, &Reason::limits});
  field("bound", InPart{row.reason, &Reason::bound});
  field("explanation", InPart{row.reason, &Reason::explanation});
  field("fastest", row.rank.fastest);
  field("fastest_in_memory", row.rank.fastest_in_memory);
  field("disturbed", row.is_disturbed);
  field("notes", row.notes);
  field("outputs", row.outputs);
  field("compiler", row.build.compiler);
  field("doubt", row.check.doubt.text);
  field("evidence", InPart{row.reason, &Reason::basis});
  field("advice", InPart{row.reason, &Reason::advice});
  field("baseline", row.is_baseline);
  field("speedup", row.rank.speedup);
  field("energy_j", InPart{row.energy, &Energy::energy_j});
  field("watts", InPart{row.energy, &Energy::watts});
  field("objective", row.objective);
  field("compile_s", row.build.compile_s);
  field("measured_at_s", row.measured_at_s);
  field("compile_key", row.build.compile_key);
  field("doubt_cause", row.check.doubt.cause);
  field("samples_watts", InPart{row.energy, &Energy::samples_watts});
  field("passing_fault", row.has_passing_fault);
  field("stop_note", row.stop_note);
}

void each_field(Is<DeviceInfo> auto& device, auto field) {
  field("id", device.id);
  field("backend", device.backend);
  field("name", device.name);
  field("vendor", device.vendor);
  field("driver", device.driver);
  field("compiler", device.compiler);
  field("architecture", device.architecture);
  field("uuid", device.uuid);
  field("is_gpu", device.is_gpu);
  field("units", Stated{device.units});
  field("clock_mhz", Stated{device.clock_mhz});
  field("warp_size", Stated{device.warp_size});
  field("max_threads", Stated{device.max_threads});
  field("memory_bytes", Stated{device.memory_bytes});
  field("max_buffer_bytes", Stated{device.max_buffer_bytes});
  field("cache_bytes", Stated{device.cache_bytes});
  field("shared_bytes", Stated{device.shared_bytes});
  field("constant_bytes", Stated{device.constant_bytes});
  field("bus_gb_per_s", Stated{device.bus_gb_per_s});
  field("max_work_group", device.max_work_group);
  field("has_fp16", device.has_fp16);
  field("has_fp64", device.has_fp64);
  field("has_textures", device.has_textures);
  field("has_pinned", device.has_pinned);
  field("has_managed", device.has_managed);
  field("is_integrated", device.is_integrated);
  field("has_watchdog", device.has_watchdog);
}

void each_field(Is<Verdict> auto& verdict, auto field) {
  field("study", verdict.study);
  field("device", verdict.device);
  field("problem", verdict.problem);
  field("best", verdict.best);
  field("tied", verdict.tied);
  field("open", verdict.is_open);
  field("complete", verdict.is_complete);
  field("reason", verdict.reason);
}

void each_field(Is<StudyRecord> auto& study, auto field) {
  field("name", study.name);
  field("description", study.description);
  field("file", study.file);
  field("config", Document{study.config_json});
  field("files", study.files);
}

void each_field(Is<Results> auto& results, auto field) {
  field("complete", results.complete);
  field("tool_version", results.tool_version);
  field("command", results.command);
  field("options", results.options);
  field("started_at", results.started_at);
  field("wall_s", results.wall_s);
  field("notes", results.notes);
  field("replayed", results.replayed);
  field("shards", results.shards);
  field("devices", results.devices);
  field("studies", results.studies);
}

template <class Type>
concept Record = Is<Type, Limit> || Is<Type, Advice> || Is<Type, Metric> || Is<Type, Row> || Is<Type, DeviceInfo> ||
                 Is<Type, Verdict> || Is<Type, StudyRecord> || Is<Type, Results>;

}  // namespace warpsweep::fields
