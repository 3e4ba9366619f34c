#pragma once

#include "plan/program.h"
#include "study/config/overrides.h"

namespace warpsweep {

// What `occupancy` and `asm` are asked about: a kernel file, a config or a built-in study.
struct SubjectRequest {
  std::string name;
  std::string kernel;  // Only this one, where it is not empty.
  Overrides overrides;
  std::vector<std::string> include_dirs;  // For a kernel file, as the preludes are.
  std::vector<std::string> preludes;
};

// One kernel of one variant.
struct Subject {
  std::string label;
  Program program;
  std::string kernel;  // Empty for all those in the program.
  Shape work_group;
  std::int64_t dynamic_shared_bytes = 0;
  std::optional<Shape> groups;
};

constexpr std::size_t most_subjects = 10'000;

bool is_kernel_file(const std::string& name);

// Of a request that names a config or a built-in study.
std::vector<Study> overridden_studies(const SubjectRequest& request);

std::vector<std::string> backends_of(const SubjectRequest& request);

// Throws InputError. Of a device that is not live, the facts are made up, so a grid that depends on them is left out.
std::vector<Subject> subjects_of(const SubjectRequest& request, const DeviceInfo& device, bool is_live);

// The first of those, found without looking at the rest.
Subject first_subject_of(const SubjectRequest& request, const DeviceInfo& device);

// The shapes that --work-group names, or the default five.
std::vector<Shape> requested_shapes(const Overrides& overrides);

}  // namespace warpsweep
