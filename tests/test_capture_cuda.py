"""`capture` and `tune`, on CUDA programs."""

import json
import re
import shutil
import subprocess
import sys
import textwrap
from importlib.util import find_spec

import pytest
from conftest import ROOT
from test_capture import QUICK

DATA = ROOT / "tests/data/capture"
FIVE = {"gather", "scale", "tile_sums", "row_maxima", "total"}


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")

    def build(source, *flags):
        program = folder / "".join([source, *flags, ".out"])
        if not program.exists():
            nvcc = shutil.which("nvcc") or pytest.skip("no nvcc")
            subprocess.run([nvcc, "-arch=native", *flags, DATA / source, "-o", program], check=True)
        return program

    return build


def kernels_of(warpsweep, *program, command="tune", flags=(), status=0):
    quick = QUICK if command == "tune" else []
    done = warpsweep(command, "--out", "saved", "--json", *quick, *flags, "--", *program)
    assert done.returncode == status, done.stderr + done.stdout
    return {kernel["name"]: kernel for kernel in json.loads(done.stdout)["kernels"]}


def swept(kernels):
    return {name for name, kernel in kernels.items() if kernel["best_work_group"]}


@pytest.mark.alone
def test_each_kind_of_kernel_gets_the_grid_that_it_needs(warpsweep, cuda, built):
    kernels = kernels_of(warpsweep, built("kernels.cu"), "plain")
    assert swept(kernels) == FIVE
    gather, scale, maxima = kernels["gather"], kernels["scale"], kernels["row_maxima"]
    assert (gather["work_group"], gather["occupancy"], gather["registers"] > 0) == ("32", 0.5, True)
    assert int(gather["best_groups"]) == -(-(1 << 20) // int(gather["best_work_group"]))
    assert int(scale["best_work_group"]) * int(scale["best_groups"]) > 8 * 64
    assert (maxima["best_groups"], int(maxima["best_work_group"]) > 32) == ("256", True)
    assert kernels["tile_sums"]["reason"].startswith("is tied to its shape")


@pytest.mark.parametrize(
    ("flags", "task", "launches"),
    [
        (["-cudart=shared"], "plain", dict.fromkeys(FIVE, 1)),
        ([], "graph", dict.fromkeys(FIVE, 3)),
        ([], "managed", {"scale": 1}),
        ([], "pooled", {"scale": 1}),
        ([], "threads", {"scale": 4}),
    ],
)
def test_the_programs_output_stays_and_every_launch_replays(warpsweep, cuda, built, flags, task, launches):
    program = built("kernels.cu", *flags)
    alone = subprocess.run([program, task], capture_output=True, text=True, check=True)
    done = warpsweep("tune", "--out", "saved", "--json", *QUICK, "--work-group=128", "--", program, task)
    assert (done.returncode, done.stderr.count(f"\n{alone.stdout}")) == (0, 1), done.stderr + done.stdout
    kernels = json.loads(done.stdout)["kernels"]
    assert {kernel["name"]: kernel["launches"] for kernel in kernels if kernel["best_work_group"]} == launches


def test_a_capture_can_be_pointed_at_the_source_and_given_parameters(warpsweep, cuda, built):
    kernels = kernels_of(warpsweep, built("kernels.cu"), "plain", command="capture")
    for name, parameters in ("scale", {"UNROLL": [1, 2]}), ("gather", {}):
        config = json.loads((warpsweep.folder / kernels[name]["config"]).read_text())
        config["kernel"]["file"] = str(DATA / "kernels.cu")
        edited = warpsweep.write("saved/edited.json", {**config, "parameters": parameters})
        sweep = warpsweep.sweep(edited, "--work-group", kernels[name]["work_group"], device=cuda)
        sweep.assert_all_ok()
        assert [row["verified"] for row in sweep.rows] == ["reference"] * len(parameters.get("UNROLL", [1]))


def test_a_crash_keeps_what_was_saved(warpsweep, cuda, built):
    kernels = kernels_of(warpsweep, built("kernels.cu"), "crash", command="capture", status=134)
    assert {name for name, kernel in kernels.items() if kernel["config"] and kernel["total_us"] > 0} == FIVE


@pytest.mark.parametrize(
    ("task", "names"),
    [
        pytest.param("pool", {"gather", "add"}, marks=pytest.mark.alone),
        ("host", {"add", "gather", "sum_all"}),
        ("textures", {"sample", "sample_listed", "brighten"}),
        ("heap", {"measure"}),
        ("updated_graph", {"add"}),
    ],
)
def test_data_outside_plain_allocations_replays_and_the_output_stays(warpsweep, cuda, built, task, names):
    program = built("reaching.cu", "-g")
    alone = subprocess.run([program, task], capture_output=True, text=True, check=True).stdout
    command = ["--", "sh", "-c", f"{program} {task} >> printed"]
    flags = ["--work-group=256", "--runs=3", f"--kernel=^({'|'.join(names)})"]
    done = warpsweep("tune", "--out", "saved", "--json", *QUICK, *flags, *command)
    assert done.returncode == 0, done.stderr + done.stdout
    tuning = json.loads(done.stdout)
    rows = json.loads((warpsweep.folder / "saved/results.json").read_text())["rows"]
    assert {(row["study"], row["status"], row["verified"]) for row in rows} == {(x, "ok", "reference") for x in names}
    assert len(rows) == 2 * len(names)
    assert all(kernel["site"]["file"].endswith("reaching.cu") for kernel in tuning["kernels"])
    assert warpsweep("apply", "saved", *command).returncode == 0
    assert (warpsweep.folder / "printed").read_text() == alone * (tuning["runs"] + 1)
    assert sum(path.stat().st_size for path in warpsweep.folder.rglob("*.before")) < 2e9


def test_virtual_calls_in_relocatable_code_name_the_cause(warpsweep, cuda, built):
    done = warpsweep("tune", "--out", "saved", "--json", *QUICK, "--", built("reaching.cu", "-rdc=true"), "heap")
    measure = next(kernel for kernel in json.loads(done.stdout)["kernels"] if kernel["name"] == "measure")
    assert measure["best_work_group"] or "virtual" in measure["hindrance"]


def test_a_gate_is_not_waited_for(warpsweep, cuda, built):
    done = warpsweep("capture", "--out", "saved", "--", built("reaching.cu", "-g"), "gated")
    assert (done.returncode, "gave up" in done.stdout, "for the host" in done.stdout) == (0, False, True)


@pytest.mark.parametrize("flags", [["-g"], ["-arch=sm_80"]], ids=["machine code", "ptx"])
def test_types_follow_from_what_the_kernel_stores(warpsweep, cuda, built, flags):
    kernel = kernels_of(warpsweep, built("reaching.cu", *flags), "typed", command="capture")["typed"]
    arguments = json.loads((warpsweep.folder / kernel["config"]).read_text())["arguments"]
    assert [argument["type"] for argument in arguments[:6]] == ["bf16", "f16", "f32", "f32", "i32", "f32"]
    assert arguments[2]["integers"] == {"every": 2, "at": [0]}


def test_a_capture_of_version_1_replays(warpsweep, cuda):
    if warpsweep.json("devices")["devices"][0]["architecture"] != "sm_90":
        pytest.skip("it was taken on sm_90")
    sweep = warpsweep.sweep(ROOT / "tests/data/version_1/capture/shift.json", "--budget", 1, device=cuda)
    assert [(row["status"], row["verified"]) for row in sweep.rows] == [("ok", "reference")]


def test_a_capture_on_another_architecture_names_the_cure(warpsweep, fake_cuda):
    warpsweep.environment["FAKE_ARCHITECTURE"] = "80"
    [row] = warpsweep.sweep(ROOT / "tests/data/version_1/capture/shift.json", "--budget", 1, device="cuda:0").rows
    assert (row["status"], "name its PTX or source" in row["message"]) == ("compile_error", True), row["message"]


def test_addresses_that_are_taken_are_asked_for_again(warpsweep, fake_cuda):
    warpsweep.environment["FAKE_TAKEN_ONCE"] = str(mark := warpsweep.write("mark", ""))
    warpsweep.sweep(ROOT / "tests/data/version_1/capture/shift.json", "--budget", 1, device="cuda:0").assert_all_ok()
    assert not mark.exists()


def test_thrust(warpsweep, cuda, built):
    kernels = kernels_of(warpsweep, built("thrust.cu"))
    assert len(swept(kernels)) >= 0.75 * len(kernels) > 4


def test_the_driver_api(warpsweep, cuda):
    assert swept(kernels_of(warpsweep, sys.executable, DATA / "driver_api.py")) == {"number"}


LIBRARIES = {
    "cupy": """
        import cupy
        x = cupy.arange(1, 1 << 20, dtype="f4")
        print(cupy.sqrt(x).sum())
    """,
    "jax": """
        import os
        os.environ["XLA_PYTHON_CLIENT_MEM_FRACTION"] = "0.1"
        import jax, jax.numpy as jnp
        print(jax.jit(lambda x: jnp.tanh(x).sum(0) + 1)(jnp.linspace(0, 1, 1 << 22).reshape(2048, -1))[5])
    """,
    "numba": """
        import numpy
        numpy.row_stack = numpy.vstack  # Some releases of Numba need it, and NumPy has dropped it.
        from numba import cuda
        @cuda.jit
        def double(values):
            if cuda.grid(1) < values.size: values[cuda.grid(1)] *= 2
        double[1 << 15, 32](cuda.to_device(numpy.linspace(1, 2, 1 << 20)))
        cuda.synchronize()
    """,
    "torch": """
        import torch
        x = torch.rand(512, 512, device="cuda")
        print((x @ x + x).softmax(1).sum().item())
    """,
    "triton": """
        import torch, triton, triton.language as tl
        @triton.jit
        def double(values, BLOCK: tl.constexpr):
            at = values + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
            tl.store(at, 2 * tl.load(at))
        double[(1024,)](torch.rand(1 << 20).cuda(), 1024)
        torch.cuda.synchronize()
    """,
}


def python_program(warpsweep, library, text):
    if not find_spec(library):
        pytest.skip(f"no {library}")
    return sys.executable, warpsweep.write("app.py", textwrap.dedent(text))


@pytest.mark.parametrize("library", LIBRARIES)
def test_python_libraries(warpsweep, cuda, library):
    kernels = kernels_of(warpsweep, *python_program(warpsweep, library, LIBRARIES[library]))
    lost = {name: (each["total_us"], each["reason"]) for name, each in kernels.items() if name not in swept(kernels)}
    assert sum(time for time, _ in lost.values()) < 0.1 * sum(each["total_us"] for each in kernels.values()), lost
    assert {kernel["site"]["file"] for kernel in kernels.values()} == {str(warpsweep.folder / "app.py")}


def test_a_profiler_in_the_program_spoils_neither_it_nor_the_times(warpsweep, cuda):
    text = """
        import torch
        x = torch.rand(1 << 16).cuda()
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
            for _ in range(20): x += 1
        print("done")
    """
    done = warpsweep("capture", "--out", "saved", "--", *python_program(warpsweep, "torch", text))
    assert (done.returncode, done.stdout[:5]) == (0, "done\n"), done.stderr
    assert re.search(r"Functor\w*add +20 +[1-9]", done.stdout), done.stdout


def test_a_profiler_in_the_environment_is_refused(warpsweep, nvrtc):
    warpsweep.environment["CUDA_INJECTION64_PATH"] = "other.so"
    done = warpsweep("capture", "--out", "saved", "--", "true")
    assert (done.returncode, "names another profiler" in done.stderr) == (2, True)
