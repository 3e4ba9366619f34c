#include "backends/opencl/capture/programs.h"

#include <mutex>
#include <utility>

namespace warpsweep::opencl {
namespace {

using Source = std::shared_ptr<const ProgramSource>;
using SourcesByDevice = std::map<cl_device_id, Source>;

struct Programs {
  std::mutex mutex;
  std::map<cl_program, SourcesByDevice> built;
  std::map<cl_program, SourcesByDevice> loaded;  // From binaries, until they are built.
  std::map<std::string, Source> by_binary;       // By its fingerprint.
};

Programs& programs() {
  static Programs& only = *new Programs;  // A program may launch while it exits.
  return only;
}

std::vector<cl_device_id> devices_of(cl_program program) {
  return ask<std::vector<cl_device_id>>(below->clGetProgramInfo, program, CL_PROGRAM_DEVICES);
}

std::string key_of(const unsigned char* binary, std::size_t bytes) {
  return capture::fingerprint_of({reinterpret_cast<const char*>(binary), bytes}).text();
}

// Gives what was known before.
SourcesByDevice note_build(cl_program program, const std::vector<cl_device_id>& devices, const std::string& options) {
  auto text = ask<std::string>(below->clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  const Source source = text.empty() ? nullptr : std::make_shared<ProgramSource>(source_as_of_now(text, options));
  const std::scoped_lock lock(programs().mutex);
  SourcesByDevice earlier = programs().built[program];
  for (cl_device_id device : devices) {
    const Source loaded = std::exchange(programs().loaded[program][device], nullptr);
    programs().built[program][device] = source ? source : loaded;
  }
  return earlier;
}

// It is noted first, since the callback may launch at once.
cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* given_options,
                     void (*callback)(cl_program, void*), void* data) {
  const std::string options = given_options ? given_options : "";
  SourcesByDevice earlier =
      note_build(program, devices ? std::vector(devices, devices + count) : devices_of(program), options);
  // So that the driver tells the names and types of arguments.
  const std::string all = options + " -cl-kernel-arg-info";
  const cl_int status = below->clBuildProgram(program, count, devices, all.c_str(), callback, data);
  const std::scoped_lock lock(programs().mutex);
  if (status != CL_SUCCESS) programs().built[program] = std::move(earlier);
  return status;
}

cl_int get_program_info(cl_program program, cl_program_info name, std::size_t room, void* value, std::size_t* bytes) {
  const cl_int status = below->clGetProgramInfo(program, name, room, value, bytes);
  if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || !value) return status;
  const std::vector<cl_device_id> devices = devices_of(program);
  const auto sizes = ask<std::vector<std::size_t>>(below->clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const auto* const binaries = static_cast<unsigned char* const*>(value);
  const std::scoped_lock lock(programs().mutex);
  for (std::size_t i = 0; i < std::min(devices.size(), sizes.size()); ++i) {
    if (binaries[i] && sizes[i] > 0)
      programs().by_binary[key_of(binaries[i], sizes[i])] = programs().built[program][devices[i]];
  }
  return status;
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices, const std::size_t* sizes,
                              const unsigned char** binaries, cl_int* statuses, cl_int* status) {
  cl_program program = below->clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
  const std::scoped_lock lock(programs().mutex);
  for (cl_uint i = 0; i < count && program; ++i) {
    const Source source = programs().by_binary[key_of(binaries[i], sizes[i])];
    programs().built[program][devices[i]] = programs().loaded[program][devices[i]] = source;
  }
  return program;
}

// It may have the address of one that was released.
template <class... Arguments>
cl_program link_program(Arguments... arguments) {
  cl_program program = below->clLinkProgram(arguments...);
  const std::scoped_lock lock(programs().mutex);
  programs().built.erase(program);
  return program;
}

}  // namespace

void hook_programs(cl_icd_dispatch& table) {
  table.clBuildProgram = build_program;
  table.clGetProgramInfo = get_program_info;
  table.clCreateProgramWithBinary = create_from_binary;
  table.clLinkProgram = link_program;
}

std::shared_ptr<const ProgramSource> source_of(cl_program program, cl_device_id device) {
  const std::scoped_lock lock(programs().mutex);
  const SourcesByDevice& sources = programs().built[program];
  if (const auto found = sources.find(device); found != sources.end() && found->second) return found->second;
  return std::make_shared<ProgramSource>();
}

}  // namespace warpsweep::opencl
