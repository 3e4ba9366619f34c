#include "backends/cuda/capture/launch.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/core/demangle.hpp>

#include "backends/cuda/capture/scanner.h"
#include "capture/kernel_name.h"
#include "capture/kernel_record.h"

namespace warpsweep::cuda {
namespace {

std::string card_name() {
  CUdevice card = 0;
  std::array<char, 256> name{};
  require(driver().cuCtxGetDevice(&card));
  require(driver().cuDeviceGetName(name.data(), name.size(), card));
  return name.data();
}

// A library's kernel is launched as a function is, but the calls for functions refuse it.
bool is_function(CUfunction handle) {
  const char* name = nullptr;
  CUmodule module = nullptr;
  return (driver().cuFuncGetName ? driver().cuFuncGetName(&name, handle) : driver().cuFuncGetModule(&module, handle)) ==
         CUDA_SUCCESS;
}

std::vector<ParameterPlace> parameters_of(const ProgramKernel& kernel) {
  if (!driver().cuFuncGetParamInfo)
    return kernel.code ? Cubin(kernel.code->cubin).parameters_of(kernel.outline.symbol) : std::vector<ParameterPlace>();
  std::vector<ParameterPlace> all;
  for (ParameterPlace next;
       driver().cuFuncGetParamInfo(kernel.function, all.size(), &next.offset, &next.bytes) == CUDA_SUCCESS;)
    all.push_back(next);
  return all;
}

}  // namespace

capture::RecordedLaunch named_launch(const std::string& symbol, const std::string& device) {
  const std::string full_name = capture::readable_name(source_name(symbol));
  return {.backend = "cuda",
          .device = device,
          .name = capture::short_name(full_name),
          .full_name = full_name,
          .symbol = symbol,
          .kernel = symbol,
          .code_ending = ".cubin"};
}

std::vector<std::string> parameter_types(const std::string& symbol) {
  const std::string signature = boost::erase_all_copy(boost::core::demangle(symbol.c_str()), "(anonymous namespace)::");
  const std::string name = source_name(symbol) + "(";
  const std::size_t start = signature.find(name);
  if (start == std::string::npos) return {};
  std::vector<std::string> types =
      capture::outer_parts(signature.substr(start + name.size(), signature.size() - start - name.size() - 1), ',');
  for (std::string& type : types) {
    for (const char* qualifier : {" const", " volatile", " restrict"}) boost::erase_all(type, qualifier);
    boost::trim(type);
  }
  return types;
}

ProgramKernel::ProgramKernel(CUfunction handle, LoadedCode& loaded) : function(handle) {
  auto [symbol, library] = driver().cuKernelGetLibrary ? KernelOrigin{} : loaded.origin_of(handle);
  const char* name = symbol.c_str();
  LoadedCode::begin_loading();
  if (!is_function(handle)) {
    require(driver().cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle)));
    if (driver().cuKernelGetLibrary) require(driver().cuKernelGetLibrary(&library, reinterpret_cast<CUkernel>(handle)));
  }
  if (driver().cuFuncGetName) require(driver().cuFuncGetName(&name, function));
  if (*name == '\0') {
    capture::report_problem("this driver does not name some kernels of graphs; update it to 555 or later");
    throw std::runtime_error("a kernel without a name");
  }
  outline = named_launch(name, card_name());
  int registers = 0;
  require(driver().cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
  outline.registers = registers;
  require(driver().cuFuncGetModule(&module, function));
  loaded.end_loading(module);
  image_owner = library ? static_cast<const void*>(library) : module;
  code = loaded.module_of(module, outline.symbol);
  parameters = parameters_of(*this);
  allocates = calls("malloc") || calls("free");
  record = &capture::KernelRecord::of(outline, code ? code->digest : "");
  times = &TimeQueue::of(outline.symbol, *record);
}

void ProgramLaunch::copy_arguments(void* const* pointers, void* const* extra) {
  const char* packed = nullptr;
  for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<const char*>(extra[1]);
  }
  for (std::size_t i = 0; (pointers || packed) && i < kernel->parameters.size(); ++i) {
    const auto [offset, bytes] = kernel->parameters[i];
    arguments.emplace_back(pointers ? static_cast<const char*>(pointers[i]) : packed + offset, bytes);
    offsets.push_back(offset);
  }
}

void ProgramLaunch::note_attribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value) {
  if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) is_cooperative = value.cooperative != 0;
  if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && value.clusterDim.x * value.clusterDim.y * value.clusterDim.z > 1)
    cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
}

capture::RecordedLaunch ProgramLaunch::outline() const {
  capture::RecordedLaunch launch = kernel->outline;
  launch.geometry = geometry;
  launch.is_cooperative = is_cooperative;
  launch.cluster = cluster;
  const int threads = static_cast<int>(capture::product_of(geometry.work_group.value_or(capture::Sizes{})));
  CUdevice card = 0;
  int resident = 0;
  int most_threads = 1;
  driver().cuCtxGetDevice(&card);
  driver().cuDeviceGetAttribute(&most_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, card);
  driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel->function, threads, geometry.shared_bytes);
  const int resident_warps = resident * ((threads + 31) / 32);
  launch.occupancy = 32.0 * resident_warps / most_threads;
  return launch;
}

std::multiset<CUdeviceptr> ProgramLaunch::words() const {
  std::multiset<CUdeviceptr> all;
  for (const std::string& argument : arguments) for_each_word(argument, [&](CUdeviceptr word) { all.insert(word); });
  return all;
}

std::vector<void*> ProgramLaunch::pointers_to_arguments() const {
  std::vector<void*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.data()));
  return pointers;
}

std::optional<std::uint64_t> ProgramLaunch::run(const capture::Geometry& sizes, CUfunction function) const {
  std::vector<void*> pointers = pointers_to_arguments();
  std::vector<CUlaunchAttribute> attributes;
  if (is_cooperative) attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  if (!cluster.empty()) {
    auto& size =
        attributes.emplace_back(CUlaunchAttribute{.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}).value.clusterDim;
    std::tie(size.x, size.y, size.z) = std::tie(cluster[0], cluster[1], cluster[2]);
  }
  CUlaunchConfig config{.attrs = attributes.data(), .numAttrs = static_cast<unsigned>(attributes.size())};
  set_geometry(config, sizes);
  const auto time_ns = std::make_shared<std::atomic<std::uint64_t>>();
  kernel->times->expect(sizes, time_ns);
  if (driver().cuLaunchKernelEx(&config, function, pointers.data(), nullptr) != CUDA_SUCCESS) {
    kernel->times->forget_last(sizes);
    return std::nullopt;
  }
  require(driver().cuCtxSynchronize());
  take_times();
  return *time_ns;
}

}  // namespace warpsweep::cuda
