#include "backends/cuda/capture/own_kernels.h"

#include <map>
#include <mutex>

namespace warpsweep::cuda {
namespace {

// As PTX, which every driver compiles for its own card.
constexpr const char* own_ptx = R"(.version 6.0
.target sm_50
.address_size 64
.visible .global .align 8 .u64 findings[1027];
.visible .global .align 4 .u32 sizes[3];

.visible .entry warpsweep_capture_scan(.param .u64 data, .param .u64 words, .param .u64 start, .param .u64 bytes) {
  .reg .u32 %a, %b, %c;
  .reg .u64 %data, %words, %start, %bytes, %i, %step, %word, %mix, %t, %sum, %bits, %out;
  .reg .pred %p;
  ld.param.u64 %data, [data];
  ld.param.u64 %words, [words];
  ld.param.u64 %start, [start];
  ld.param.u64 %bytes, [bytes];
  mov.u64 %out, findings;
  mov.u32 %a, %ctaid.x;
  mov.u32 %b, %ntid.x;
  mov.u32 %c, %tid.x;
  mad.lo.u32 %c, %a, %b, %c;
  cvt.u64.u32 %i, %c;
  mov.u32 %a, %nctaid.x;
  mul.wide.u32 %step, %a, %b;
  mov.u64 %sum, 0;
  mov.u64 %bits, 0;
next:
  setp.ge.u64 %p, %i, %words;
  @%p bra done;
  mad.lo.u64 %t, %i, 8, %data;
  ld.u64 %word, [%t];
  or.b64 %bits, %bits, %word;
  add.u64 %t, %i, 1;
  mad.lo.u64 %mix, %t, 0x9e3779b97f4a7c15U, %word;
  shr.u64 %t, %mix, 30;
  xor.b64 %mix, %mix, %t;
  mul.lo.u64 %mix, %mix, 0xbf58476d1ce4e5b9U;
  shr.u64 %t, %mix, 27;
  xor.b64 %mix, %mix, %t;
  mul.lo.u64 %mix, %mix, 0x94d049bb133111ebU;
  shr.u64 %t, %mix, 31;
  xor.b64 %mix, %mix, %t;
  add.u64 %sum, %sum, %mix;
  add.u64 %i, %i, %step;
  sub.u64 %t, %word, %start;
  setp.ge.u64 %p, %t, %bytes;
  @%p bra next;
  atom.global.add.u64 %t, [%out + 16], 1;
  setp.ge.u64 %p, %t, 1024;
  @%p bra next;
  mad.lo.u64 %t, %t, 8, %out;
  st.global.u64 [%t + 24], %word;
  bra next;
done:
  red.global.add.u64 [%out], %sum;
  red.global.or.b64 [%out + 8], %bits;
  ret;
}

.visible .entry warpsweep_capture_copy(.param .u64 to, .param .u64 from, .param .u64 bytes) {
  .reg .u32 %a, %b, %c;
  .reg .u64 %to, %from, %bytes, %i, %step, %t;
  .reg .pred %p;
  ld.param.u64 %to, [to];
  ld.param.u64 %from, [from];
  ld.param.u64 %bytes, [bytes];
  mov.u32 %a, %ctaid.x;
  mov.u32 %b, %ntid.x;
  mov.u32 %c, %tid.x;
  mad.lo.u32 %c, %a, %b, %c;
  cvt.u64.u32 %i, %c;
  mov.u32 %a, %nctaid.x;
  mul.wide.u32 %step, %a, %b;
next:
  setp.ge.u64 %p, %i, %bytes;
  @%p ret;
  add.u64 %t, %from, %i;
  ld.u8 %c, [%t];
  add.u64 %t, %to, %i;
  st.u8 [%t], %c;
  add.u64 %i, %i, %step;
  bra next;
}

.visible .entry warpsweep_capture_report() {
  .reg .u32 %a;
  mov.u32 %a, %ntid.x;
  st.global.u32 [sizes], %a;
  mov.u32 %a, %nctaid.x;
  st.global.u32 [sizes + 4], %a;
  mov.u32 %a, %dynamic_smem_size;
  st.global.u32 [sizes + 8], %a;
  ret;
}

.visible .entry warpsweep_capture_idle() { ret; }
)";

}  // namespace

const OwnKernels& own_kernels() {
  static std::mutex mutex;
  static auto& by_context = *new std::map<unsigned long long, OwnKernels>;
  const unsigned long long context = context_id();
  const std::scoped_lock lock(mutex);
  if (const auto found = by_context.find(context); found != by_context.end()) return found->second;
  OwnKernels own;
  CUmodule module = nullptr;
  require(driver().cuModuleLoadData(&module, own_ptx));
  require(driver().cuModuleGetFunction(&own.scan, module, "warpsweep_capture_scan"));
  require(driver().cuModuleGetFunction(&own.copy, module, "warpsweep_capture_copy"));
  require(driver().cuModuleGetFunction(&own.report, module, "warpsweep_capture_report"));
  require(driver().cuModuleGetFunction(&own.idle, module, "warpsweep_capture_idle"));
  require(driver().cuModuleGetGlobal(&own.findings, nullptr, module, "findings"));
  require(driver().cuModuleGetGlobal(&own.sizes, nullptr, module, "sizes"));
  return by_context[context] = own;
}

}  // namespace warpsweep::cuda
