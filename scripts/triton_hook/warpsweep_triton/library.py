"""The capture library, which the driver has loaded into this process too. It names and times the kernels."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from .importing import LIBRARY


@cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(LIBRARY)
    loaded.warpsweep_take_last_kernel.restype = ctypes.c_void_p
    loaded.warpsweep_kernel_id.restype = ctypes.c_char_p
    loaded.warpsweep_kernel_share.restype = ctypes.c_double
    loaded.warpsweep_ignore_launches.restype = ctypes.c_bool
    loaded.warpsweep_wait_until_idle.restype = ctypes.c_bool
    loaded.warpsweep_ignored_ns.restype = ctypes.c_uint64
    return loaded


@dataclass(frozen=True)
class Launched:
    address: int

    def id(self) -> str:
        return str(library().warpsweep_kernel_id(ctypes.c_void_p(self.address)).decode())

    def share_of_time(self) -> float:
        return float(library().warpsweep_kernel_share(ctypes.c_void_p(self.address)))


def take_last_kernel() -> Launched | None:
    """Of this thread, if it has launched one since the last call."""
    address = library().warpsweep_take_last_kernel()
    return Launched(address) if address else None


@contextmanager
def ignored_launches() -> Iterator[None]:
    """This thread's launches do not count as the program's."""
    before = library().warpsweep_ignore_launches(True)
    try:
        yield
    finally:
        library().warpsweep_ignore_launches(before)


def ignored_ns() -> int:
    """The time of all those that have ended."""
    return int(library().warpsweep_ignored_ns())


def wait_until_idle() -> bool:
    """False where to wait would spoil a graph that is being recorded, or the device does not come to rest."""
    return bool(library().warpsweep_wait_until_idle())
