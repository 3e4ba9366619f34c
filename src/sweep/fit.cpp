#include "sweep/fit.h"

#include <fmt/format.h>

#include "backends/table.h"
#include "base/enum_names.h"
#include "base/units.h"
#include "plan/status.h"

namespace warpsweep {
namespace {

void require(bool holds, const std::string& reason) {
  if (!holds) throw RowFailure(Status::skipped, reason);
}

void require_room(const std::string& what, std::int64_t bytes, std::int64_t limit, std::string_view place) {
  if (bytes <= limit) return;
  require(false, fmt::format("{} needs {}; {} holds {}", what, format_bytes(static_cast<double>(bytes)), place,
                             format_bytes(static_cast<double>(limit))));
}

std::string excess_of(std::string_view what, const Shape& shape, const Shape& limit) {
  for (std::size_t axis = 0; axis < shape.sizes.size(); ++axis) {
    if (shape[axis] > limit[axis])
      return fmt::format("{} {} is past this device's limit of {} along {}", what, shape.text(), limit[axis],
                         "xyz"[axis]);
  }
  return "";
}

void require_no(const std::string& refusal) { require(refusal.empty(), refusal); }

void check_buffer_fit(const Buffer& buffer, const DeviceInfo& device) {
  const std::string what = fmt::format("'{}'", buffer.name);
  require(buffer.type.scalar != Scalar::f64 || device.has_fp64, "this device has no fp64");
  require_room(what, buffer.bytes(), device.max_buffer_bytes, "one buffer on this device");
  if (buffer.space == Space::constant) require_room(what, buffer.bytes(), device.constant_bytes, "constant memory");
  require(buffer.space != Space::pinned || device.has_pinned, "this device cannot address pinned host memory");
  require(buffer.space != Space::managed || device.has_managed,
          fmt::format("this {} device has no managed memory", backend_of(device).title));
  require((!buffer.placement && buffer.variable.empty()) || backend_of(device).has_addresses,
          backend_of(device).title + " cannot put a buffer at an address, or into a variable");
  require(!buffer.has_row_table || backend_of(device).has_addresses,
          backend_of(device).title + " has no arrays of pointers");
  if (buffer.space != Space::texture) return;
  require(device.has_textures, "this device has no textures");
  require(!buffer.native || !backend_of(device).language.is_for_shaders(), "a shader takes no 'native' texture");
  if (buffer.native) return;
  require(!is_held_as_bits(buffer.type.scalar), "a texture cannot hold " + buffer.type.name());
  require(bytes_of(buffer.type.scalar) <= 4 && buffer.type.lanes <= 4 && buffer.type.lanes != 3,
          fmt::format("a texture cannot hold {}: it takes 1, 2 or 4 lanes of up to 32 bits", buffer.type.name()));
  require_no(excess_of("the texture", Shape{{buffer.width, buffer.height / buffer.depth, 1}}, device.max_texture));
}

void check_launch_fit(const Launch& launch, const DeviceInfo& device) {
  if (launch.work_group.total() > device.max_threads) {
    require(false,
            fmt::format("{} threads per group; this device allows {}", launch.work_group.total(), device.max_threads));
  }
  require_no(axis_refusal(launch.work_group, launch.groups, device));
  require_room("the group", launch.dynamic_shared_bytes(), device.shared_bytes, "shared memory");
  const std::string lack = fmt::format("this {} device has no ", backend_of(device).title);
  require(!launch.is_cooperative || device.has_cooperative_launch, lack + "cooperative launches");
  require(launch.cluster.total() == 1 || device.has_clusters, lack + "clusters");
  require(std::ranges::max(launch.global_offset) == 0 || backend_of(device).has_grid_offsets, lack + "grid offsets");
  for (std::size_t axis = 0; axis < launch.groups.sizes.size() && launch.waves == 0; ++axis) {
    if (launch.groups[axis] % launch.cluster[axis] == 0) continue;
    require(false,
            fmt::format("clusters of {} do not divide the {} groups", launch.cluster.text(), launch.groups.text()));
  }
  for (const Argument& argument : launch.arguments) {
    require(!argument.tensor_map || device.has_clusters, lack + "tensor maps");
    require((!argument.part && argument.kind != Argument::Kind::null) || !backend_of(device).language.is_for_shaders(),
            "a shader takes no part of a buffer, and no null pointer");
    require(argument.type.scalar != Scalar::f64 || device.has_fp64, "this device has no fp64");
    require(argument.pointers.empty() || backend_of(device).has_addresses,
            backend_of(device).title + " cannot pass a buffer inside a struct");
  }
}

}  // namespace

std::string axis_refusal(const Shape& work_group, const Shape& groups, const DeviceInfo& device) {
  const std::string refusal = excess_of("the work-group", work_group, device.max_work_group);
  return refusal.empty() ? excess_of("the grid", groups, device.max_groups) : refusal;
}

void check_fit(const Plan& plan, const DeviceInfo& device) {
  for (const Buffer& buffer : plan.buffers) check_buffer_fit(buffer, device);
  require_room("the data", plan.footprint_bytes(), device.memory_bytes, "this device");
  for (const Launch* launch : plan.launches()) check_launch_fit(*launch, device);
}

}  // namespace warpsweep
