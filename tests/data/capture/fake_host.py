"""Just enough of CUDA's driver API for programs on the card of tests/fakes/for_programs/, with their kernels."""

import ctypes
import os
from ctypes import POINTER, byref, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

import numpy as np

driver = ctypes.CDLL("libcuda.so.1")
driver.fakeTexels.restype = c_uint64
HEAP = 0x205400000
HostKernel = ctypes.CFUNCTYPE(None, POINTER(c_uint), POINTER(POINTER(c_uint64)))
kept, shapes, texels = [], [], {}


def call(name, *arguments):
    status = getattr(driver, name)(*arguments)
    assert status == 0, (name, status)


def made(name, *arguments):
    result = c_uint64()
    call(name, byref(result), *arguments)
    return result.value


call("cuInit", 0)
module = c_void_p(made("cuModuleLoadData", Path(os.environ["FAKED_CUBIN"]).read_bytes()))


def at(address, count, dtype=np.float32):
    return np.frombuffer((ctypes.c_char * (count * np.dtype(dtype).itemsize)).from_address(address), dtype)


def allocate(size):
    return made("cuMemAlloc_v2", c_size_t(size))


def pinned(size):
    return made("cuMemHostAlloc", c_size_t(size), 0)


def upload(values, address=None):
    address = address or allocate(values.nbytes)
    call("cuMemcpyHtoD_v2", c_uint64(address), c_void_p(values.ctypes.data), c_size_t(values.nbytes))
    return address


def texture(values, is_surface=False):
    """Gives its handle and its array."""
    array = made("cuArray3DCreate_v2", (c_uint64 * 5)(len(values), 0, 0, 1 << 32 | 0x20, 2 * is_surface))
    resource, linear_filter = (c_uint64 * 18)(0, array), (c_uint * 26)(0, 0, 0, 1)
    handle = (
        made("cuSurfObjectCreate", resource) if is_surface else made("cuTexObjectCreate", resource, linear_filter, None)
    )
    texels[handle] = at(driver.fakeTexels(c_uint64(array)), len(values))
    texels[handle][:] = values
    return handle, array


def pointers_to(words):
    kept.append([c_uint64(word) for word in words])
    return (c_void_p * len(words))(*map(ctypes.addressof, kept[-1]))


class Kernel:
    """Decorates a function of the number of threads and the arguments."""

    def __init__(self, work):
        count = work.__code__.co_argcount - 1

        def run(sizes, arguments):
            shapes.append(sizes[3])
            work(sizes[0] * sizes[3], *(arguments[i][0] for i in range(count)))

        self.run = HostKernel(run)
        self.function = c_void_p(made("cuModuleGetFunction", module, work.__name__.encode()))
        driver.fakeDefine(self.function, c_size_t(count), self.run)

    def __call__(self, groups, shape, *words):
        return driver.cuLaunchKernel(self.function, groups, 1, 1, shape, 1, 1, 0, None, pointers_to(words), None)

    def add_to(self, graph, groups, shape, *words):
        arguments = pointers_to(words)
        node = (c_uint64 * 9)(
            self.function.value, 1 << 32 | groups, shape << 32 | 1, 1 << 32 | 1, 0, ctypes.addressof(arguments)
        )
        made("cuGraphAddKernelNode_v2", graph, None, c_size_t(0), node)


@Kernel
def scale(threads, out, values, n):
    at(out, min(threads, n))[:] += 2 * at(values, min(threads, n))


@Kernel
def look_up(threads, out, table):
    at(out, threads)[:] = texels[table][:threads]


@Kernel
def paint(threads, canvas):
    texels[canvas][:threads] = 1


@Kernel
def create(_threads, place):
    at(place, 1, np.uint64)[0] = HEAP + 4096
    at(HEAP + 4096, 1)[0] = 3


@Kernel
def follow(threads, out, place):
    at(out, threads)[:] = at(int(at(place, 1, np.uint64)[0]), 1)[0]


@Kernel
def wait_for_host(_threads, _flag):
    driver.fakeStick(1)
