"""Just enough of OpenCL for the tests' programs. HOST_DEVICE says whether they run on the CPU or a GPU."""

import ctypes
import os
from ctypes import byref, c_char_p, c_size_t, c_uint, c_ulong, c_void_p

import numpy as np

library = ctypes.CDLL("libOpenCL.so.1")
HOST_NO_ACCESS, COPY_HOST_PTR = 1 << 9, 1 << 5


def call(name, *arguments):
    status = getattr(library, name)(*arguments)
    assert status == 0, (name, status)


def create(name, *arguments):
    function, status = getattr(library, name), ctypes.c_int()
    function.restype = c_void_p
    made = c_void_p(function(*arguments, byref(status)))
    assert status.value == 0, (name, status.value)
    return made


def find_device():
    platforms, count, found = (c_void_p * 8)(), c_uint(), c_void_p()
    call("clGetPlatformIDs", 8, platforms, byref(count))
    kind = c_ulong(4 if os.environ.get("HOST_DEVICE") == "gpu" else 2)
    for platform in platforms[: count.value]:
        if library.clGetDeviceIDs(c_void_p(platform), kind, 1, byref(found), None) == 0:
            return found
    raise SystemExit("no device")


device = find_device()
context = create("clCreateContext", None, 1, byref(device), None, None)
queue = create("clCreateCommandQueue", context, device, c_ulong(0))


def build(source, options=""):
    program = create("clCreateProgramWithSource", context, 1, byref(c_char_p(source.encode())), None)
    call("clBuildProgram", program, 0, None, options.encode(), None, None)
    return program


def buffer(array, flags=0):
    data = c_void_p(array.ctypes.data)
    return create("clCreateBuffer", context, c_ulong(COPY_HOST_PTR | flags), c_size_t(array.nbytes), data)


def read(memory, like):
    array = np.empty_like(like)
    data = c_void_p(array.ctypes.data)
    call("clEnqueueReadBuffer", queue, memory, 1, c_size_t(0), c_size_t(array.nbytes), data, 0, None, None)
    return array


def launch(program, name, size, shape, *arguments, offset=None, waits_for=None):
    """An argument is a buffer, a NumPy value, or a number of bytes of local memory."""
    kernel = create("clCreateKernel", program, name.encode())
    for index, argument in enumerate(arguments):
        if isinstance(argument, int):
            call("clSetKernelArg", kernel, index, c_size_t(argument), None)
        else:
            data = bytes(argument) if isinstance(argument, c_void_p) else argument.tobytes()
            call("clSetKernelArg", kernel, index, c_size_t(len(data)), data)
    sizes = [each and (c_size_t * len(each))(*each) for each in (offset, size, shape)]
    waits = (1, byref(waits_for)) if waits_for else (0, None)
    call("clEnqueueNDRangeKernel", queue, kernel, len(size), *sizes, *waits, None)
    call("clReleaseKernel", kernel)


def sub_buffer(whole, offset, size):
    return create("clCreateSubBuffer", whole, c_ulong(0), 0x1220, (c_size_t * 2)(offset, size))


def image(array, kind, order, data_type, size):
    """`size` is the width, the height, the depth and the number of layers."""
    description, data = (c_size_t * 9)(kind, *size), c_void_p(array.ctypes.data)
    return create("clCreateImage", context, c_ulong(COPY_HOST_PTR), (c_uint * 2)(order, data_type), description, data)


def compiled(source, options="", **headers):
    def unbuilt(text):
        return create("clCreateProgramWithSource", context, 1, byref(c_char_p(text.encode())), None)

    program, count = unbuilt(source), len(headers)
    programs = (c_void_p * count)(*map(unbuilt, headers.values())) if headers else None
    names = (c_char_p * count)(*(f"{name}.h".encode() for name in headers)) if headers else None
    call("clCompileProgram", program, 0, None, options.encode(), count, programs, names, None, None)
    return program


def linked(*programs):
    return create(
        "clLinkProgram", context, 0, None, b"", len(programs), (c_void_p * len(programs))(*programs), None, None
    )


def binary_of(program):
    size = c_size_t()
    call("clGetProgramInfo", program, 0x1165, c_size_t(8), byref(size), None)
    binary = ctypes.create_string_buffer(size.value)
    call("clGetProgramInfo", program, 0x1166, c_size_t(8), byref(ctypes.cast(binary, c_void_p)), None)
    return binary.raw


def loaded(binary):
    size = c_size_t(len(binary))
    program = create("clCreateProgramWithBinary", context, 1, byref(device), byref(size), byref(c_char_p(binary)), None)
    call("clBuildProgram", program, 0, None, b"", None, None)
    return program
