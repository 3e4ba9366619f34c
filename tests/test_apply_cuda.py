"""`tune`'s confirmation and `apply`, on a CUDA program."""

import json
import re
import shutil
import subprocess

import pytest
from test_capture import QUICK
from test_capture_cuda import DATA

SIZE = 1 << 22
pytestmark = pytest.mark.alone


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    program = tmp_path_factory.mktemp("applied") / "app"
    nvcc = shutil.which("nvcc") or pytest.skip("no nvcc")
    subprocess.run([nvcc, "-g", "-arch=sm_75", DATA / "applied.cu", "-o", program], check=True)
    return program


def tuned(warpsweep, app, way, *flags):
    tuning = warpsweep("tune", "--out", "tuned", "--json", *QUICK, *flags, "--", app, way, SIZE)
    assert tuning.returncode == 0, tuning.stderr + tuning.stdout
    return {kernel["name"]: kernel for kernel in json.loads(tuning.stdout)["kernels"]}


def changed_launches(warpsweep, app, way, size=SIZE):
    alone = subprocess.run([app, way, str(size)], capture_output=True, text=True, check=True)
    done = warpsweep("apply", "tuned", "--json", "--", app, way, size)
    assert (done.returncode, done.stderr) == (0, alone.stdout)
    return json.loads(done.stdout)["changed_launches"]


def test_every_way_of_launching_is_changed_and_gives_the_same_answers(warpsweep, cuda, app):
    kernel = tuned(warpsweep, app, "plain", "--work-group=128,256")["advance"]
    assert (kernel["confirmed"], kernel["checked_launches"] >= 2) == (True, True)
    source = (DATA / "applied.cu").read_text()
    line = source[: source.index("launch of advance")].count("\n") + 1
    assert kernel["site"] == {"file": str(DATA / "applied.cu"), "line": line, "function": "main"}
    ways = ["plain", "attributes", "graph", "child", "update", "node"]
    assert {way: changed_launches(warpsweep, app, way) for way in ways} == dict.fromkeys(ways, 20)
    assert changed_launches(warpsweep, app, "plain", 2 * SIZE) == 20
    assert changed_launches(warpsweep, app, "plain", SIZE + 32) == 0


@pytest.mark.parametrize("way", ["graph", "node"])
def test_a_graphs_kernel_is_confirmed(warpsweep, cuda, app, way):
    assert tuned(warpsweep, app, way)["advance"]["confirmed"]
    assert changed_launches(warpsweep, app, way) == 20


def test_a_launch_that_writes_what_is_there_is_verified(warpsweep, cuda, app):
    assert tuned(warpsweep, app, "same", "--launch", 5)["twice"]["confirmed"]
    assert changed_launches(warpsweep, app, "same") == 20


def test_shared_memory_grows_only_where_it_can(warpsweep, cuda, app):
    kernels = tuned(warpsweep, app, "shared")
    assert kernels["staged"]["best_work_group"] in ("32", "64")
    assert int(kernels["staged_for_any_shape"]["best_work_group"]) > 64
    assert re.search(r"\d times the dynamic shared memory", kernels["staged_for_any_shape"]["edits"][0]["words"])
    assert changed_launches(warpsweep, app, "shared") >= 20


def test_repeated_work_stays_together_and_atomic_sums_may_round(warpsweep, cuda, app):
    kernels = tuned(warpsweep, app, "others")
    assert "repeat each other's work" in kernels["repeated"]["reason"]
    assert kernels["total"]["confirmed"]
    assert changed_launches(warpsweep, app, "others") == 20
