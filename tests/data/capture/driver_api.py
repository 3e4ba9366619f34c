"""Launches a kernel from PTX through CUDA's driver API, with its arguments packed into one buffer."""

import ctypes
import struct
from ctypes import byref, c_size_t, c_void_p

PTX = b""".version 7.0
.target sm_70
.address_size 64
.visible .entry number(.param .u64 out, .param .u32 start) {
  .reg .b32 %r<5>;
  .reg .b64 %p<2>;
  ld.param.u64 %p0, [out];
  ld.param.u32 %r0, [start];
  mov.u32 %r1, %ctaid.x;
  mov.u32 %r2, %ntid.x;
  mov.u32 %r3, %tid.x;
  mad.lo.u32 %r4, %r1, %r2, %r3;
  mad.wide.u32 %p1, %r4, 4, %p0;
  add.u32 %r4, %r4, %r0;
  st.u32 [%p1], %r4;
  ret;
}
"""
driver = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    assert getattr(driver, name)(*arguments) == 0, name


context, module, function, out = c_void_p(), c_void_p(), c_void_p(), c_void_p()
call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", byref(context), 0)
call("cuCtxSetCurrent", context)
call("cuModuleLoadData", byref(module), PTX)
call("cuModuleGetFunction", byref(function), module, b"number")
call("cuMemAlloc_v2", byref(out), c_size_t(4 << 20))
packed, size = ctypes.create_string_buffer(struct.pack("QI", out.value, 5)), c_size_t(12)
extra = (c_void_p * 5)(1, ctypes.addressof(packed), 2, ctypes.addressof(size), 0)
call("cuLaunchKernel", function, 1 << 15, 1, 1, 32, 1, 1, 0, None, None, extra)
call("cuCtxSynchronize")
