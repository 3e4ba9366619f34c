"""The Python package."""

import json
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
import warpsweep as ws
from conftest import PROGRAM, ROOT
from test_capture import program

pytest.importorskip("pandas")

SCALE = """#include "warpsweep/portable.h"
WS_KERNEL void scale(WS_GLOBAL float* out, WS_GLOBAL const float* in, int n, float factor) {
  const int i = ws_global_id(0);
  if (i < n) out[i] = factor * in[i] + (FLAW && i == 7);
}"""
QUICK = {"no_explain": True, "final_time": 0}
IMAGE = np.random.default_rng(1).random((20, 50), np.float32)


@pytest.fixture(autouse=True)
def environment(warpsweep, monkeypatch):
    monkeypatch.setenv("WARPSWEEP", str(PROGRAM))
    monkeypatch.setenv("XDG_CACHE_HOME", warpsweep.environment["XDG_CACHE_HOME"])
    monkeypatch.chdir(warpsweep.folder)
    warpsweep.environment |= {"WARPSWEEP": str(PROGRAM), "PYTHONPATH": str(ROOT / "scripts")}


def scale(device, image=IMAGE, **keywords):
    arguments = [np.zeros(IMAGE.size, np.float32), image, np.int32(IMAGE.size), 3.0]
    keywords = {"work_group": [32, 64], "parameters": {"FLAW": range(2)}, **QUICK, **keywords}
    return ws.sweep(SCALE, "scale", arguments, [IMAGE.size], device=device, **keywords)


@pytest.mark.parametrize(
    "expected",
    [
        {0: 3 * IMAGE.astype(np.float64)},
        lambda out, image, n, factor: factor * image,
        {0: lambda *values: 3 * values[1]},
    ],
)
def test_expected_values_decide(device, expected):
    result = scale(device, np.asfortranarray(IMAGE), expected=expected)
    assert result.rows.groupby("parameters.FLAW").status.agg(set).to_dict() == {0: {"ok"}, 1: {"wrong_result"}}
    assert (result.best["verified"], result.best["parameters"]) == ("reference", {"FLAW": 0})
    assert result.best["work_group"] in result.reason


def test_without_expected_values_the_variants_must_agree(cpu):
    assert list(scale(cpu, parameters={"FLAW": 0}).rows.verified) == ["agreement"] * 2


def test_a_dict_a_path_and_a_saved_result_give_the_same_table(warpsweep, cpu):
    path = warpsweep.study("if (i < n) out[i] = in[i];", parameters={"LABEL": ["NA", "=1+"]})
    flags = {"device": cpu, "set": {"n": [10, 20]}, "work_group": [32, (16, 1)], **QUICK}
    by_path, by_dict = ws.run(path, out="kept", **flags), ws.run(json.loads(path.read_text()), **flags)
    for result in by_path, by_dict, ws.load("kept"):
        axes = result.rows[["problem.n", "parameters.LABEL", "work_group"]].to_numpy().tolist()
        assert axes == [[n, label, shape] for n in (10, 20) for label in ("NA", "=1+") for shape in ("32", "16")]
    assert ",".join(by_path.rows.columns) == (warpsweep.folder / "kept/results.csv").read_text().splitlines()[0]
    assert "<table" in by_dict._repr_html_()
    assert "is fastest" in repr(by_dict)


def test_refusals_raise_and_failed_rows_do_not(cpu):
    with pytest.raises(ws.Error, match="did you mean 'workgroup'") as refusal:
        ws.run("workgrup")
    assert refusal.value.exit_status == 2
    with pytest.raises(ws.Error, match="the output 2 is no array"):
        scale(cpu, expected={2: IMAGE})
    with pytest.raises(ws.Error, match="cannot take"):
        scale(cpu, image=[1, 2])
    with pytest.raises(ws.Error, match="absent"):
        ws.load("absent")
    broken = scale(cpu, parameters={})
    assert (broken.best, set(broken.rows.status)) == (None, {"compile_error"})
    assert "FLAW" in broken._repr_html_()
    with pytest.raises(ws.Error, match="'a/b' is not a valid name"):
        ws.sweep(SCALE, "scale", {"a/b": IMAGE}, IMAGE.size, expected=IMAGE)
    with pytest.raises(ws.Error, match="cannot keep the inputs"):
        scale(cpu, out=__file__)
    with pytest.raises(ws.Error, match="dry run"):
        scale(cpu, dry_run=True)


def test_expected_values_are_never_bent_to_fit(cpu):
    source = "/* No __global__. */ kernel void tens(global uchar* y) { y[get_global_id(0)] = get_global_id(0) * 10; }"
    sweep = partial(ws.sweep, source, "tens", work_group=(8, 1), device=cpu, **QUICK)
    assert sweep([np.zeros(16, np.uint8)], 16, expected=lambda y: np.arange(16) * 10).best["work_group"] == "8"
    assert sweep([np.zeros(16, np.uint8)], 16, expected=np.arange(16, dtype=object) * 10).best["work_group"] == "8"
    with pytest.raises(ws.Error, match="do not fit"):
        sweep([np.zeros(64, np.uint8)], 64, expected={0: np.arange(64) * 10})


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        (IMAGE.T, "shape"),
        (IMAGE.ravel()[1:], r"shape \(999,\), and the output \(20, 50\)"),
        (IMAGE + 1j, "complex"),
        (np.full(IMAGE.shape, 1e60), "do not fit"),
        ([1], "must be an array"),
    ],
)
def test_expected_values_of_another_kind_are_refused(expected, words):
    with pytest.raises(ws.Error, match=words):
        ws.sweep(SCALE, "scale", [np.zeros_like(IMAGE), IMAGE, IMAGE.size, 3.0], IMAGE.size, expected={0: expected})


def test_expected_tensors_take_the_outputs_type(cuda):
    torch = pytest.importorskip("torch")
    source = "#include <cuda_fp16.h>\n__global__ void ramp(__half* y) { y[threadIdx.x] = threadIdx.x / 3.0f; }"
    output, ramp = torch.zeros(32, dtype=torch.half, device="cuda"), torch.arange(32, device="cuda") / 3
    sweep = partial(ws.sweep, source, "ramp", [output], 32, work_group=32, device=cuda, **QUICK)
    for expected in ramp, ramp.cpu().numpy():
        assert sweep(expected=expected).best["verified"] == "reference"
    with pytest.raises(ws.Error, match="do not fit"):
        sweep(expected=ramp * 1e6)


@pytest.mark.parametrize("body", ["", "if (ws_global_id(0) < 64) y[ws_global_id(0)] = ws_global_id(0) / 3.0f;"])
def test_an_output_that_starts_as_the_answer_verifies_nothing(device, body):
    source = f'#include "warpsweep/portable.h"\nWS_KERNEL void ramp(WS_GLOBAL float* y) {{ {body} }}'
    answer = np.arange(64) / 3
    start = np.nextafter(answer.astype(np.float32), np.float32(0)) if body else answer.astype(np.float32)
    rows = ws.sweep(source, "ramp", [start], 64, work_group=[32, 64], expected=answer, device=device, **QUICK).rows
    assert (list(rows.status), list(rows.verified)) == (["ok"] * 2, ["none"] * 2)
    assert ("too small to tell" if body else "before the kernel runs") in rows.doubt[1]


def test_numpys_integers_and_an_arguments_own_name_and_role_are_understood(cpu):
    source = "kernel void add(global const ulong* x, global ulong* y, ulong key) { y[get_global_id(0)] = x[0] + key; }"
    ones, key = np.ones(8, np.uint64), np.uint64(0x9E3779B97F4A7C15)
    sweep = partial(ws.sweep, source, "add", global_size=[8, 1], work_group=(np.int64(4), np.int64(1)), device=cpu)
    for output, keywords in [
        ({"data": 0 * ones, "role": "output", "name": "y"}, {"expected": ones + key}),
        (0 * ones, {"expected": ones + key, "outputs": 1}),
        (0 * ones, {"expected": {np.int64(1): ones + key}}),
    ]:
        rows = sweep([ones, output, key], **keywords, **QUICK).rows
        assert rows[["work_group", "verified"]].to_numpy().tolist() == [["4", "reference"]]


def test_a_result_keeps_its_rows_when_its_folder_is_used_again(cpu):
    first = scale(cpu, parameters={"FLAW": 0}, out="r")
    scale(cpu, parameters={"FLAW": 0}, out="r", resume=True, work_group=[8, 16, 24])
    assert list(first.rows.median_us) == pytest.approx([row["median_us"] for row in first.data["rows"]])
    report = first.plot().report.read_text()
    assert first.reason in report
    assert "/dev/stdin" not in report
    assert first.plot(out=None).report.parent.name.startswith("warpsweep-")


def test_a_configs_tolerance_holds_beside_expected_values(cpu):
    assert set(scale(cpu, expected={0: 3 * IMAGE}, config={"verify": {"atol": 1.5}}).rows.status) == {"ok"}


def test_progress_goes_to_pythons_own_stream(cpu, capsys):
    scale(cpu, progress=True)
    assert "% " in capsys.readouterr().err


def test_a_sweep_resumes_only_with_the_same_inputs(warpsweep, cpu):
    for factor, is_superseded in (1, False), (1, False), (2, True):
        result = scale(cpu, factor * IMAGE, out="r", expected={0: 3 * factor * IMAGE}, resume=True)
        assert list(result.rows.status) == ["ok", "ok", "wrong_result", "wrong_result"]
        assert (warpsweep.folder / "r/superseded").exists() == is_superseded


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_sweep_ends_with_python_and_saves_what_was_measured(warpsweep, cpu, ending):
    study = warpsweep.study("if (i < n) out[i] = in[i];", problem={"n": "range(1, 5000)"})
    # Tests that run in a shell's background inherit its deafness to Ctrl-C.
    script = "import signal, warpsweep; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    script += f"warpsweep.run({str(study)!r}, device={cpu!r}, out='r')"
    python = subprocess.Popen(
        [sys.executable, "-c", script], env=warpsweep.environment, stderr=subprocess.PIPE, text=True
    )
    journal = warpsweep.folder / "r/journal.jsonl"
    while python.poll() is None and not (journal.exists() and "median_us" in journal.read_text()):
        time.sleep(0.05)
    python.send_signal(ending)
    assert ("KeyboardInterrupt" in python.communicate()[1]) == (ending == signal.SIGINT)
    deadline = time.monotonic() + 60
    while ending == signal.SIGKILL and not journal.with_name("results.json").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    saved = ws.load("r/results.json")
    assert (saved.data["complete"], saved.best["status"]) == (False, "ok")


def test_the_notebook_runs(cpu, monkeypatch):
    pytest.importorskip("matplotlib")
    cells = json.loads((ROOT / "examples/tuning.ipynb").read_text())["cells"]
    names = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert set(names["result"].rows.verified) == {"reference"}
    assert "data:image/png" in names["figures"]._repr_html_()


def test_the_manuals_pytorch_example(cuda):
    pytest.importorskip("torch")
    code = (ROOT / "docs/python.md").read_text().split("```python\n")[1].split("```")[0]
    names = {}
    exec(code, names)
    assert len(code.splitlines()) <= 10
    assert set(names["r"].rows.verified) == {"reference"}


def test_the_example_for_kernel_tuners_users(cpu):
    names = {}
    exec((ROOT / "docs/other-tools.md").read_text().split("```python\n")[1].split("```")[0], names)
    assert list(names["r"].rows.verified) == ["reference"] * 4


def test_cupy_arrays(cuda):
    cupy = pytest.importorskip("cupy")
    result = scale(cuda, cupy.asarray(IMAGE), expected=lambda out, image, n, factor: factor * image)
    assert list(result.rows.status) == ["ok", "ok", "wrong_result", "wrong_result"]


def test_tune_gives_a_table_of_kernels_that_loads_again(warpsweep, cpu, monkeypatch):
    command = program(warpsweep, "gather(); count_up()")[1:]
    monkeypatch.setenv("PYTHONPATH", warpsweep.environment["PYTHONPATH"])
    tuned = ws.tune(command, out="tuned", runs=1, work_group=[32, 64], **QUICK)
    assert (sorted(tuned.kernels.name), tuned.tuning["runs"]) == (["count_up", "gather"], 1)
    assert ws.load("tuned").kernels.equals(tuned.kernels)
    assert (set(tuned.rows.study), repr(tuned).startswith("The program's kernels")) == ({"count_up", "gather"}, True)
