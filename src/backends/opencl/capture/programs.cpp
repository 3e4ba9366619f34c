#include "backends/opencl/capture/programs.h"

#include <mutex>

#include "capture/orders.h"

namespace warpsweep::opencl {
namespace {

using Source = std::shared_ptr<const ProgramSource>;
using SourcesByDevice = std::map<cl_device_id, Source>;
using Devices = std::vector<cl_device_id>;
using BuildCallback = void (*)(cl_program, void*);

struct Programs {
  std::mutex mutex;
  std::map<cl_program, SourcesByDevice> sources;  // A new program may have the address of one that was released.
  std::map<std::string, Source> by_binary;        // By its fingerprint.
};

Programs& programs() {
  static Programs& only = *new Programs;  // A program may launch while it exits.
  return only;
}

Devices devices_of(cl_program program) { return ask<Devices>(below->clGetProgramInfo, program, CL_PROGRAM_DEVICES); }

std::string text_of(cl_program program) {
  return ask<std::string>(below->clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}

std::string key_of(const unsigned char* binary, std::size_t bytes) {
  return capture::fingerprint_of({reinterpret_cast<const char*>(binary), bytes}).text();
}

// So that the driver tells the names and types of arguments.
std::string with_argument_info(const std::string& options) { return options + " -cl-kernel-arg-info"; }

// The source is noted before `call`, since its callback may launch at once. Without a text, the program keeps that of
// its binary.
cl_int noting_source(cl_program program, const Devices& devices, const std::string& options,
                     const std::map<std::string, std::string>& headers, const std::function<cl_int()>& call) {
  const std::string text = text_of(program);
  const Source built =
      text.empty() ? nullptr : std::make_shared<ProgramSource>(source_as_of_now(text, options, headers));
  std::unique_lock lock(programs().mutex);
  SourcesByDevice earlier = programs().sources[program];
  for (cl_device_id device : devices) {
    Source& source = programs().sources[program][device];
    if (built) {
      source = built;
    } else if (source) {
      ProgramSource loaded = *source;
      loaded.binary_options = options;
      source = std::make_shared<ProgramSource>(std::move(loaded));
    }
  }
  lock.unlock();
  const cl_int status = call();
  lock.lock();
  if (status != CL_SUCCESS) programs().sources[program] = std::move(earlier);
  return status;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* given_options,
                     BuildCallback callback, void* data) {
  const std::string options = given_options ? given_options : "";
  return noting_source(program, devices ? Devices(devices, devices + count) : devices_of(program), options, {}, [&] {
    return below->clBuildProgram(program, count, devices, with_argument_info(options).c_str(), callback, data);
  });
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* given_options,
                       cl_uint header_count, const cl_program* headers, const char** names, BuildCallback callback,
                       void* data) {
  const std::string options = given_options ? given_options : "";
  std::map<std::string, std::string> texts;
  for (cl_uint i = 0; i < header_count && headers && names; ++i)
    texts.try_emplace(names[i] ? names[i] : "", text_of(headers[i]));
  return noting_source(program, devices ? Devices(devices, devices + count) : devices_of(program), options, texts, [&] {
    return below->clCompileProgram(program, count, devices, with_argument_info(options).c_str(), header_count, headers,
                                   names, callback, data);
  });
}

// The program exists only once it is linked, and its callback may launch before the call returns.
struct Linking {
  SourcesByDevice sources;
  BuildCallback callback = nullptr;
  void* data = nullptr;

  void note(cl_program program) const {
    const std::scoped_lock lock(programs().mutex);
    programs().sources[program] = sources;
  }
  static void finish(cl_program program, void* linking) {
    const std::unique_ptr<Linking> owned(static_cast<Linking*>(linking));
    owned->note(program);
    owned->callback(program, owned->data);
  }
};

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint input_count, const cl_program* inputs, BuildCallback callback, void* data,
                        cl_int* status) {
  Linking linking{{}, callback, data};
  for (cl_device_id device : ask<Devices>(below->clGetContextInfo, context, CL_CONTEXT_DEVICES)) {
    std::vector<Source> parts;
    for (cl_program input : std::span(inputs, inputs ? input_count : 0)) parts.push_back(source_of(input, device));
    linking.sources[device] = std::make_shared<ProgramSource>(source_of_linked(parts, options ? options : ""));
  }
  cl_program program =
      below->clLinkProgram(context, count, devices, options, input_count, inputs, callback ? Linking::finish : nullptr,
                           callback ? new Linking(linking) : data, status);
  if (program) linking.note(program);
  return program;
}

// Another process, or a later run, may load the binary.
cl_int get_program_info(cl_program program, cl_program_info name, std::size_t room, void* value, std::size_t* bytes) {
  const cl_int status = below->clGetProgramInfo(program, name, room, value, bytes);
  if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || !value) return status;
  const Devices devices = devices_of(program);
  const auto sizes = ask<std::vector<std::size_t>>(below->clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const auto* const binaries = static_cast<unsigned char* const*>(value);
  for (std::size_t i = 0; i < std::min(devices.size(), sizes.size()); ++i) {
    if (!binaries[i] || sizes[i] == 0) continue;
    const std::string key = key_of(binaries[i], sizes[i]);
    const Source source = source_of(program, devices[i]);
    if (!capture::orders().store.empty()) capture::Store(capture::orders().store).note_binary(key, *source);
    const std::scoped_lock lock(programs().mutex);
    programs().by_binary[key] = source;
  }
  return status;
}

// A run that saves nothing needs only to know which code it is.
ProgramSource source_of_earlier_binary(const std::string& key) {
  const capture::Orders& orders = capture::orders();
  if (auto noted = orders.store.empty() ? std::nullopt : capture::Store(orders.store).source_of_binary(key))
    return *noted;
  return {.fingerprint = orders.binaries.contains(key) ? orders.binaries.at(key) : key};
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices, const std::size_t* sizes,
                              const unsigned char** binaries, cl_int* statuses, cl_int* status) {
  cl_program program = below->clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
  const std::scoped_lock lock(programs().mutex);
  for (cl_uint i = 0; i < count && program; ++i) {
    const std::string key = key_of(binaries[i], sizes[i]);
    Source& source = programs().by_binary[key];
    if (!source) source = std::make_shared<ProgramSource>(source_of_earlier_binary(key));
    programs().sources[program][devices[i]] = source;
  }
  return program;
}

cl_program create_from_il(cl_context context, const void* code, std::size_t bytes, cl_int* status) {
  cl_program program = below->clCreateProgramWithIL(context, code, bytes, status);
  if (!program) return program;
  const auto source = std::make_shared<ProgramSource>(
      ProgramSource{.fingerprint = key_of(static_cast<const unsigned char*>(code), bytes)});
  const std::scoped_lock lock(programs().mutex);
  for (cl_device_id device : devices_of(program)) programs().sources[program][device] = source;
  return program;
}

}  // namespace

void hook_programs(cl_icd_dispatch& table) {
  table.clBuildProgram = build_program;
  table.clCompileProgram = compile_program;
  table.clLinkProgram = link_program;
  table.clGetProgramInfo = get_program_info;
  table.clCreateProgramWithBinary = create_from_binary;
  table.clCreateProgramWithIL = create_from_il;
}

std::shared_ptr<const ProgramSource> source_of(cl_program program, cl_device_id device) {
  const std::scoped_lock lock(programs().mutex);
  const Source& source = programs().sources[program][device];
  return source ? source : std::make_shared<ProgramSource>();
}

std::string binary_of(cl_program program, cl_device_id device) {
  const Devices devices = devices_of(program);
  std::vector<std::string> binaries;
  for (const std::size_t bytes :
       ask<std::vector<std::size_t>>(below->clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES))
    binaries.emplace_back(bytes, '\0');
  std::vector<char*> places(binaries.size());
  std::ranges::transform(binaries, places.begin(), [](std::string& binary) { return binary.data(); });
  const std::size_t index = std::ranges::find(devices, device) - devices.begin();
  const cl_int status = below->clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                                                static_cast<void*>(places.data()), nullptr);
  return status == CL_SUCCESS && index < binaries.size() ? binaries[index] : "";
}

}  // namespace warpsweep::opencl
