// Modules, launches and graphs. A launch runs at once, and takes 10 µs and 10 ns a group.
#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "capture/fingerprint.h"
#include "card.h"

using HostKernel = void (*)(const CUlaunchConfig* sizes, void** arguments);

struct CUfunc_st {
  std::string name;
  CUmodule module = nullptr;
  std::size_t parameters = 0;  // Each has 8 bytes.
  HostKernel run = nullptr;
};

struct CUmod_st {
  bool is_from_file = false;  // Its functions do what the program's of the same name do, in half the time.
  std::map<std::string, CUfunc_st> functions;
};

struct CUgraphNode_st {
  CUDA_KERNEL_NODE_PARAMS call;
  std::vector<std::uint64_t> words;
  std::vector<void*> arguments;
};

struct CUgraph_st {
  std::vector<CUgraphNode> nodes;  // They run in their order.
};

namespace {

std::uint64_t now_ns = 1;
std::uint64_t delay_ns = 0;  // Of every launch.
bool is_stuck = false;       // As behind a kernel that waits for the host.
bool is_recording = false;
auto& defined = *new std::map<std::string, CUfunc_st>;
auto& variables = *new std::map<std::string, CUdeviceptr>;

std::uint64_t word_at(void** arguments, int index) { return *static_cast<std::uint64_t*>(arguments[index]); }

template <class Item>
Item* variable(const char* name) {
  return std::bit_cast<Item*>(variables.at(name));
}

void scan(const CUlaunchConfig* /*sizes*/, void** arguments) {
  const std::span words(std::bit_cast<const std::uint64_t*>(word_at(arguments, 0)), word_at(arguments, 1));
  const auto all = warpsweep::capture::fingerprint_of({bytes_at(word_at(arguments, 0)), words.size_bytes()});
  auto* const found = variable<std::uint64_t>("findings");
  found[0] = all.sum;
  found[1] = all.set_bits;
  for (const std::uint64_t start = word_at(arguments, 2), bytes = word_at(arguments, 3);
       const std::uint64_t word : words) {
    if (word - start < bytes && found[2]++ < 1024) found[2 + found[2]] = word;
  }
}

void copy(const CUlaunchConfig* /*sizes*/, void** arguments) {
  std::memcpy(bytes_at(word_at(arguments, 0)), bytes_at(word_at(arguments, 1)), word_at(arguments, 2));
}

void report(const CUlaunchConfig* sizes, void** /*arguments*/) {
  *variable<std::array<unsigned, 3>>("sizes") = {sizes->blockDimX, sizes->gridDimX, sizes->sharedMemBytes};
}

void idle(const CUlaunchConfig* /*sizes*/, void** /*arguments*/) {}

void find_heap(const CUlaunchConfig* /*sizes*/, void** /*arguments*/) {
  *variable<std::array<std::uint64_t, 3>>("found") = {heap_start + 32, heap_bytes / 2, heap_start + heap_bytes - 64};
}

CUresult run(CUfunction function, const CUlaunchConfig& sizes, void** arguments) {
  if (sizes.blockDimX * sizes.blockDimY * sizes.blockDimZ > 1024) return CUDA_ERROR_INVALID_VALUE;
  if (is_recording) return CUDA_SUCCESS;
  function->run(&sizes, arguments);
  CUpti_ActivityKernel9 record{};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.name = function->name.c_str();
  record.start = now_ns;
  const std::uint64_t time_ns = 10'000 + 10ULL * sizes.gridDimX * sizes.gridDimY * sizes.gridDimZ;
  record.end = now_ns += delay_ns + (function->module->is_from_file ? time_ns / 2 : time_ns);
  record.gridX = static_cast<int>(sizes.gridDimX);
  record.gridY = static_cast<int>(sizes.gridDimY);
  record.gridZ = static_cast<int>(sizes.gridDimZ);
  record.blockX = static_cast<int>(sizes.blockDimX);
  record.blockY = static_cast<int>(sizes.blockDimY);
  record.blockZ = static_cast<int>(sizes.blockDimZ);
  if (listener().kernel) listener().kernel(record);
  return CUDA_SUCCESS;
}

CUlaunchConfig sizes_in(const auto& call) {
  return {call.gridDimX,  call.gridDimY,  call.gridDimZ,      call.blockDimX,
          call.blockDimY, call.blockDimZ, call.sharedMemBytes};
}

}  // namespace

// NOLINTBEGIN(readability-*): the names and signatures are NVIDIA's
extern "C" {

void fakeDefine(CUfunction function, std::size_t parameters, HostKernel run) {
  std::tie(function->parameters, function->run) = std::tie(parameters, run);
  defined[function->name] = *function;
}

void fakeDelay(std::uint64_t time_ns) { delay_ns = time_ns; }

// A stream records a graph, by a call that is newer than our headers. Its launches do not run.
void fakeRecord(int records) {
  traced(records != 0 ? "cuStreamBeginRecaptureToGraph" : "cuStreamEndCapture", 0, [](int) { return CUDA_SUCCESS; });
  is_recording = records != 0;
}

void fakeStick(int sticks) { is_stuck = sticks != 0; }

// To wait for a card that is stuck would never end, and a wait spoils a graph that is being recorded.
CUresult cuCtxSynchronize() {
  if (is_stuck || is_recording) std::abort();
  return traced("cuCtxSynchronize", 0, [](int) { return CUDA_SUCCESS; });
}

ANSWERS(answer(event, reinterpret_cast<CUevent>(new bool)), cuEventCreate, CUevent* event, unsigned)
ANSWERS(answer(reinterpret_cast<bool*>(event), is_stuck), cuEventRecord, CUevent event, CUstream)
ANSWERS(*reinterpret_cast<bool*>(event) && is_stuck ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS, cuEventQuery, CUevent event)
ANSWERS(CUDA_SUCCESS, cuStreamCreate, CUstream*, unsigned)
ANSWERS(CUDA_SUCCESS, cuStreamDestroy, CUstream)
ANSWERS(CUDA_SUCCESS, cuStreamSynchronize, CUstream)
ANSWERS(answer(status, is_recording), cuStreamIsCapturing, CUstream, CUstreamCaptureStatus* status)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuKernelGetFunction, CUfunction*, CUkernel)
ANSWERS(answer(module, function->module), cuFuncGetModule, CUmodule* module, CUfunction function)
ANSWERS(answer(value, 16), cuFuncGetAttribute, int* value, CUfunction_attribute, CUfunction)
ANSWERS(answer(groups, std::min(2048 / threads, 32)), cuOccupancyMaxActiveBlocksPerMultiprocessor, int* groups,
        CUfunction, int threads, size_t)
ANSWERS(answer(graph, new CUgraph_st), cuGraphCreate, CUgraph* graph, unsigned)
ANSWERS(answer(type, CU_GRAPH_NODE_TYPE_KERNEL), cuGraphNodeGetType, CUgraphNode, CUgraphNodeType* type)
ANSWERS(answer(call, node->call), cuGraphKernelNodeGetParams, CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* call)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphClone, CUgraph*, CUgraph)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphDestroy, CUgraph)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphExecUpdate, CUgraphExec, CUgraph, CUgraphExecUpdateResultInfo*)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphKernelNodeSetParams, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS*)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphExecKernelNodeSetParams, CUgraphExec, CUgraphNode,
        const CUDA_KERNEL_NODE_PARAMS*)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphKernelNodeGetAttribute, CUgraphNode, CUkernelNodeAttrID,
        CUkernelNodeAttrValue*)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphMemsetNodeGetParams, CUgraphNode, CUDA_MEMSET_NODE_PARAMS*)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphMemcpyNodeGetParams, CUgraphNode, CUDA_MEMCPY3D*)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuGraphChildGraphNodeGetGraph, CUgraphNode, CUgraph*)

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return traced("cuModuleLoadData", cuModuleLoadData_params{module, image}, [&](auto) {
    const auto* const bytes = static_cast<const char*>(image);
    const auto* const header = static_cast<const Elf64_Ehdr*>(image);
    if (listener().module && std::strncmp(bytes, ELFMAG, SELFMAG) == 0)
      listener().module({bytes, header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr)});
    return answer(module, new CUmod_st);
  });
}

ANSWERS(std::ifstream(file) ? answer(module, new CUmod_st{true}) : CUDA_ERROR_FILE_NOT_FOUND, cuModuleLoad,
        CUmodule* module, const char* file)
ANSWERS(CUDA_SUCCESS, cuFuncSetAttribute, CUfunction, CUfunction_attribute, int)

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const std::map<std::string, HostKernel> own{{"warpsweep_capture_scan", scan},
                                              {"warpsweep_capture_copy", copy},
                                              {"warpsweep_capture_report", report},
                                              {"warpsweep_capture_idle", idle},
                                              {"warpsweep_capture_find_heap", find_heap}};
  return traced("cuModuleGetFunction", cuModuleGetFunction_params{function, module, name}, [&](auto) {
    if (module->is_from_file)
      return answer(function, &(module->functions[name] = {name, module, defined[name].parameters, defined[name].run}));
    return answer(function,
                  &(module->functions[name] = {name, module, 0, own.contains(name) ? own.at(name) : nullptr}));
  });
}

// Only the capture library's own modules have variables.
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule, const char* name) {
  if (bytes) return CUDA_ERROR_NOT_FOUND;
  if (!variables.contains(name)) cuMemAlloc(&variables[name], 16384);
  return answer(address, variables.at(name));
}

ANSWERS(answer(version, PLAYED_VERSION), cuDriverGetVersion, int* version)
#if PLAYED_VERSION >= 12050
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuKernelGetLibrary, CUlibrary*, CUkernel)
ANSWERS(answer(name, function->name.c_str()), cuFuncGetName, const char** name, CUfunction function)
ANSWERS(answer(count, 0), cuGraphGetEdges_v2, CUgraph, CUgraphNode*, CUgraphNode*, CUgraphEdgeData*, size_t* count)

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  *bytes = 8;
  return index < function->parameters ? answer(offset, 8 * index) : CUDA_ERROR_INVALID_VALUE;
}
#else
#undef cuGraphGetEdges
ANSWERS(answer(count, 0), cuGraphGetEdges, CUgraph, CUgraphNode*, CUgraphNode*, size_t* count)
#endif

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                        unsigned depth, unsigned shared_bytes, CUstream stream, void** arguments, void** extra) {
  return traced("cuLaunchKernel",
                cuLaunchKernel_params{function, x, y, z, width, height, depth, shared_bytes, stream, arguments, extra},
                [](const cuLaunchKernel_params& call) { return run(call.f, sizes_in(call), call.kernelParams); });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return traced("cuLaunchKernelEx", cuLaunchKernelEx_params{config, function, arguments, extra},
                [](const cuLaunchKernelEx_params& call) { return run(call.f, *call.config, call.kernelParams); });
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* before, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* call) {
  return traced("cuGraphAddKernelNode_v2", cuGraphAddKernelNode_v2_params{node, graph, before, count, call}, [&](auto) {
    CUgraphNode_st& made = *graph->nodes.emplace_back(new CUgraphNode_st{*call});
    made.words.resize(call->func->parameters);
    for (int i = 0; std::uint64_t& word : made.words)
      made.arguments.push_back(&(word = word_at(call->kernelParams, i++)));
    made.call.kernelParams = made.arguments.data();
    return answer(node, &made);
  });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  if (nodes) std::ranges::copy(graph->nodes, nodes);
  return answer(count, graph->nodes.size());
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* runnable, CUgraph graph, unsigned long long flags) {
  return traced("cuGraphInstantiateWithFlags", cuGraphInstantiateWithFlags_params{runnable, graph, flags},
                [&](auto) { return answer(runnable, reinterpret_cast<CUgraphExec>(graph)); });
}

CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream) {
  return traced("cuGraphLaunch", cuGraphLaunch_params{runnable, stream}, [&](auto) {
    for (CUgraphNode node : reinterpret_cast<CUgraph>(runnable)->nodes)
      run(node->call.func, sizes_in(node->call), node->call.kernelParams);
    return CUDA_SUCCESS;
  });
}
}
// NOLINTEND(readability-*)
