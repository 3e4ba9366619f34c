"""`tune` tries register caps on a kernel's PTX, and `apply` swaps the other code in."""

import json
import shutil
import subprocess

import pytest
from test_capture import QUICK
from test_capture_cuda import DATA

pytestmark = pytest.mark.alone


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    program = tmp_path_factory.mktemp("bounded") / "app"
    nvcc = shutil.which("nvcc") or pytest.skip("no nvcc")
    subprocess.run(
        [nvcc, "-arch=sm_75", DATA / "bounded.cu", "-o", program],
        check=True,
    )
    return program


def tuned(warpsweep, app, way):
    done = warpsweep("tune", "--out", "tuned", "--json", *QUICK, "--", app, way)
    assert done.returncode == 0, done.stderr + done.stdout
    return json.loads(done.stdout)["kernels"][0]


def applied(warpsweep, app, way):
    alone = subprocess.run([app, way], capture_output=True, text=True, check=True)
    done = warpsweep("apply", "tuned", "--json", "--", app, way)
    assert (done.returncode, "cudaSuccess" in alone.stdout) == (0, True)
    assert [line for line in done.stderr.splitlines() if not line.startswith("warpsweep: ")] == [alone.stdout.strip()]
    return json.loads(done.stdout)


def test_other_bounds_are_confirmed_and_swapped_in_also_in_a_graph(warpsweep, cuda, app):
    kernel = tuned(warpsweep, app, "plain")
    assert (kernel["confirmed"], kernel["best_parameters"]) == (True, {"max_registers": 128}), kernel
    assert "__launch_bounds__(256, 2)" in kernel["edits"][0]["words"]
    assert [applied(warpsweep, app, way)["changed_launches"] for way in ("plain", "graph")] == [6, 6]
    for binary in (warpsweep.folder / "tuned").glob("*/bounds_*.cubin"):
        binary.unlink()
    without = applied(warpsweep, app, "plain")
    assert (without["changed_launches"], "cannot be loaded" in without["notes"][0]) == (0, True)


def test_a_kernel_that_reads_a_variable_of_its_module_needs_the_edit(warpsweep, cuda, app):
    kernel = tuned(warpsweep, app, "constant")
    assert (kernel["confirmed"], kernel["best_parameters"]) == (False, {"max_registers": 64}), kernel
    assert "only the edit can try it" in kernel["caution"]
    done = applied(warpsweep, app, "constant")
    assert (done["changed_launches"], "need their edit" in done["notes"][0]) == (0, True)
