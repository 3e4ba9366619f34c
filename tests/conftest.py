"""Runs the built program as a user would. Tests that take `device` run on PoCL, and on a GPU where there is one."""

import fcntl
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("WARPSWEEP", ROOT / "build" / "warpsweep"))
MESA_DRIVERS = {"vulkan-cpu": "vulkan/icd.d/lvp_*", "opengl-cpu": "glvnd/egl_vendor.d/*mesa*"}

# Each cold sample reads twice the cache that PoCL states, and a server's 300 MiB would double the tests' time.
MEMORY_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
os.environ["HWLOC_SYNTHETIC"] = f"numa:1(memory={MEMORY_BYTES}) l3:1(size=8MiB) pu:{len(os.sched_getaffinity(0))}"
# scripts/test.sh puts the disassemblers there, where the toolkit lacks them.
os.environ["PATH"] += f":{ROOT}/build/readers/nvidia/cu13/bin"


@cache
def find_device(kind):
    listing = json.loads(subprocess.run([PROGRAM, "devices", "--json"], capture_output=True, check=True).stdout)
    for device in listing["devices"]:
        if kind == f"{device['backend']}-{'gpu' if device['is_gpu'] else 'cpu'}".replace("opencl-cpu", "cpu"):
            return device["id"]
    return None


def require_device(kind):
    assert kind != "cpu" or find_device(kind), "the tests need OpenCL on the CPU; install pocl-opencl-icd"
    if any(Path("/usr/share").glob(MESA_DRIVERS.get(kind, "none"))) and Path("/usr/include/glslang").exists():
        assert find_device(kind), f"Mesa's driver is installed, but there is no {kind} device"
    return find_device(kind) or pytest.skip(f"no {kind} device")


@pytest.fixture(autouse=True)
def turn_on_the_card(request, tmp_path_factory):
    """Tests share a card, but for those marked `alone`, which time it or keep it busy."""
    folder = tmp_path_factory.getbasetemp().parent
    with (folder / "queue.lock").open("w") as queue, (folder / "card.lock").open("w") as card:
        if request.node.get_closest_marker("card"):
            fcntl.flock(queue, fcntl.LOCK_EX)  # Or one that waits to be alone would be overtaken for ever.
            fcntl.flock(card, fcntl.LOCK_EX if request.node.get_closest_marker("alone") else fcntl.LOCK_SH)
            fcntl.flock(queue, fcntl.LOCK_UN)
        yield


def pytest_collection_modifyitems(items):
    for item in items:
        kinds = item.callspec.params if hasattr(item, "callspec") else {}
        wanted = {"device", "gpu", "cuda", "shader_device", "shader_gpu"} & set(item.fixturenames)
        if any(not kinds.get(name, "").endswith("cpu") for name in wanted):
            item.add_marker("card")
    items.sort(key=lambda item: item.get_closest_marker("alone") is not None)


@pytest.fixture(params=["cpu", "cuda-gpu", "opencl-gpu"])
def device(request):
    return require_device(request.param)


@pytest.fixture(params=["cuda-gpu", "opencl-gpu"])
def gpu(request):
    return require_device(request.param)


@pytest.fixture(params=["vulkan-cpu", "opengl-cpu", "vulkan-gpu", "opengl-gpu"])
def shader_device(request, warpsweep):
    """Where Vulkan's validation layer is installed, any complaint of it ends the worker."""
    if any(Path("/usr/share/vulkan/explicit_layer.d").glob("*khronos_validation*")):
        settings = {
            "debug_action": "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK",
            "report_flags": "error,warn",
            "enables": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        }
        text = "".join(f"khronos_validation.{name} = {value}\n" for name, value in settings.items())
        warpsweep.environment["VK_LAYER_SETTINGS_PATH"] = str(warpsweep.write("vk_layer_settings.txt", text))
        warpsweep.environment["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"
    return require_device(request.param)


@pytest.fixture(params=["vulkan-gpu", "opengl-gpu"])
def shader_gpu(request):
    return require_device(request.param)


@pytest.fixture
def has_shaders():
    return find_device("vulkan-cpu") or find_device("opengl-cpu") or pytest.skip("no device for shaders")


@pytest.fixture
def cuda():
    return require_device("cuda-gpu")


@pytest.fixture
def cpu():
    return require_device("cpu")


@dataclass
class Sweep:
    status: int
    stderr: str
    results: dict
    folder: Path

    @property
    def rows(self):
        return self.results["rows"]

    @property
    def statuses(self):
        return [row["status"] for row in self.rows]

    def by(self, parameter):
        return {row["parameters"][parameter]: row for row in self.rows}

    def saved(self, row, name):
        """An array of a run with --save-outputs."""
        return np.load(self.folder / row["outputs"] / f"{name}.npy")

    def assert_all_ok(self):
        assert self.rows, self.stderr
        assert [(row["study"], row["status"], row["message"]) for row in self.rows if row["status"] != "ok"] == []
        assert self.status == 0


class Warpsweep:
    def __init__(self, folder, cache_folder):
        self.folder = folder
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(cache_folder)}
        self.numbers = count()

    def __call__(self, *arguments, **options):
        options = {"cwd": self.folder, "env": self.environment, "timeout": 600, **options}
        return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, check=False, **options)

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        return subprocess.Popen([PROGRAM, *map(str, arguments)], cwd=self.folder, env=self.environment, **options)

    def json(self, *arguments):
        done = self(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def sweep(self, *arguments, device, explain=False, out=None):
        """`run`, with no time spent on a final or on bounds unless they are asked for."""
        folder = self.folder / (out or f"out{next(self.numbers)}")
        quick = [] if explain else ["--no-explain", "--final-time", "0"]
        done = self("run", *arguments, "--device", device, "--out", folder, "--json", *quick)
        results = json.loads(done.stdout)
        assert "error" not in results, results
        return Sweep(done.returncode, done.stderr, results, folder)

    def hide_graphics_drivers(self):
        self.environment |= dict.fromkeys(
            ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"], "none"
        )

    def only_opencl_driver(self, name):
        self.hide_graphics_drivers()
        registered = Path("/etc/OpenCL/vendors", f"{name}.icd")
        self.environment["OCL_ICD_VENDORS"] = str(self.write(f"vendors/{name}.icd", registered.read_text()).parent)
        self.environment["CUDA_VISIBLE_DEVICES"] = ""  # NVIDIA's loader adds that folder to its own.

    def hide_toolkit_programs(self):
        """As on a machine that has NVRTC and no nvcc."""
        self.environment |= {"PATH": str(self.folder / "nowhere"), "CUDA_HOME": str(self.folder / "nowhere")}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, (str, bytes)) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def study(self, body, preamble="", **keys):
        """A config for a portable kernel over `out`, `in` and `n`, whose body has `i` for its index."""
        self.write(
            "kernel.cl",
            f'#include "warpsweep/portable.h"\n{preamble}\n'
            f"WS_KERNEL void work(WS_GLOBAL float* out, WS_GLOBAL float* in, int n) {{\n"
            f"  const int i = ws_global_id(0);\n  {body}\n}}\n",
        )
        config = {
            "kernel": {"file": "kernel.cl", "name": "work"},
            "problem": {"n": 1000},
            "work_group": [32],
            "global_size": "n",
            "arguments": [
                {"name": "out", "type": "f32", "count": "n", "role": "output"},
                {"name": "in", "type": "f32", "count": "n"},
                {"name": "n", "type": "i32", "value": "n"},
            ],
        }
        return self.write("study.json", {**config, **keys})


@pytest.fixture(scope="session")
def cache_folder(tmp_path_factory):
    """Shared between the tests, since PoCL takes far longer to compile a small kernel than to run it."""
    base = tmp_path_factory.getbasetemp()
    return (
        os.environ.get("WARPSWEEP_TEST_CACHE")
        or (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    )


@pytest.fixture
def warpsweep(tmp_path, cache_folder):
    return Warpsweep(tmp_path, cache_folder)


@pytest.fixture
def nvrtc():
    """Gives nvcc's path. The program is not asked, or its failure would pass for a missing toolkit."""
    return shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc") or pytest.skip("no CUDA Toolkit")


@pytest.fixture
def disassembler(nvrtc):
    return Path(shutil.which("cuobjdump") or pytest.skip("no cuobjdump"))


@pytest.fixture
def fake_cuda(warpsweep, nvrtc):
    """Puts the card of tests/fakes/cuda.cpp in place of any real one."""
    folders = [str(PROGRAM.with_name("fakes")), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    warpsweep.environment["LD_LIBRARY_PATH"] = ":".join(folders)
    warpsweep.only_opencl_driver("pocl")


@pytest.fixture
def clang():
    if not shutil.which("clang-19"):
        pytest.skip("no clang-19")


def ruling_of(row):
    if row["status"] != "ok":
        return "wrong" if row["status"] == "wrong_result" else row["status"]
    return "cannot tell" if row["verified"] == "none" else "right"
