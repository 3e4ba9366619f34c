"""The Python package."""

import ctypes
import json
import signal
import subprocess
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
import pytest
import warpsweep as ws
from conftest import PROGRAM, ROOT
from test_capture import program
from warpsweep import arrays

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


def sweep_body(device, declared, body, arguments, preamble="", **keywords):
    """Over 64 threads, whose index is `i`."""
    source = f'#include "warpsweep/portable.h"\n{preamble}\n'
    source += f"WS_KERNEL void work({declared}) {{ const int i = ws_global_id(0); {body} }}"
    return ws.sweep(source, "work", arguments, 64, device=device, **{"work_group": [32, 64], **QUICK, **keywords}).rows


def verified(rows):
    """A wrong result was held against the reference too."""
    return list(rows.verified.where(rows.status == "ok", rows.message))


def test_an_updated_output_that_starts_as_the_answer_verifies_nothing(device):
    answer = np.arange(64, dtype=np.float32) / 3
    for body, start, words in [
        ("", answer, "before the kernel runs"),
        ("y[i] = i / 3.0f;", np.nextafter(answer, np.float32(0)), "too small to tell"),
    ]:
        rows = sweep_body(device, "WS_GLOBAL float* y", body, [{"data": start, "role": "inout"}], expected=answer)
        assert (list(rows.status), list(rows.verified)) == (["ok"] * 2, ["none"] * 2)
        assert words in rows.doubt[1]


@pytest.mark.parametrize("has_expected", [True, False])
@pytest.mark.parametrize(
    ("declared", "dtype", "starts_as_answer", "gaps"),
    [("float", np.float32, False, [1]), ("float", np.float32, True, [0, 1]), ("int", np.int32, True, [1])],
)
def test_unwritten_elements_are_found_in_any_array(cpu, has_expected, declared, dtype, starts_as_answer, gaps):
    answer = (np.arange(64) % 7).astype(dtype)
    start, body = answer * starts_as_answer, "if (!GAP || i != 14) y[i] = i % 7;"
    keywords = {"parameters": {"GAP": gaps}, "expected": answer if has_expected else None}
    rows = sweep_body(cpu, f"WS_GLOBAL {declared}* y", body, [start], **keywords)
    assert list(rows.status) == ["wrong_result" if gap else "ok" for gap in gaps for _ in range(2)]
    assert all("arg0[14] was never written" in message for message in rows.message[rows.status != "ok"])


RAMP = np.arange(64, dtype=np.float32) - 20


@pytest.mark.parametrize(
    ("declared", "body", "start", "answer"),
    [
        ("float", "y[i] += i;", RAMP, 2 * RAMP + 20),
        ("float", "y[i] = 0 * y[i] + i;", 0 * RAMP, RAMP + 20),
        ("float", "if (y[i] < 0) y[i] = 0;", RAMP, np.maximum(RAMP, 0)),
        ("float", "y[i] = fmax(y[i], i - 30.5f);", -RAMP, np.maximum(-RAMP, RAMP - 10.5)),
        ("int", "ws_atomic_add(y + i % 4, 1);", np.zeros(8, np.int32), np.repeat([16, 0], 4)),
        ("int", "ws_atomic_min(y + i % 2, i);", np.full(3, 2**31 - 1, np.int32), np.array([0, 1, 2**31 - 1])),
    ],
)
def test_an_output_that_is_read_keeps_its_values(cpu, declared, body, start, answer):
    sweep = partial(sweep_body, cpu, f"WS_GLOBAL {declared}* y", body, [start])
    assert verified(sweep(expected=answer)) == ["reference"] * 2
    rows = sweep(out="r", save_outputs=True)
    assert verified(rows) == ["agreement"] * 2
    assert np.load(f"r/{ws.load('r').best['outputs']}/arg0.npy").ravel().tolist() == answer.tolist()


def test_variants_that_accumulate_compete_with_those_that_overwrite(cpu):
    keywords = {"parameters": {"STORE": ["=", "+="], "LABEL": "'0,10'"}, "expected": RAMP}
    rows = sweep_body(cpu, "WS_GLOBAL float* y", "y[i] STORE i - 20;", [0 * RAMP], **keywords)
    assert verified(rows) == ["reference"] * 4


def test_a_rival_may_accumulate(cpu):
    rivals = {"stores": {"parameters": {"STORE": "=", "TILE": 2}}, "adds": {"parameters": {"STORE": "+="}}}
    config = {"rivals": rivals, "baseline": {"rival": "stores"}}
    rows = sweep_body(cpu, "WS_GLOBAL float* y", "y[i] STORE i - 20;", [0 * RAMP], expected=RAMP, config=config)
    assert list(rows.status) == ["ok"] * 4


def test_a_wrong_sum_is_described_by_its_own_values(cpu):
    rows = sweep_body(cpu, "WS_GLOBAL float* y", "y[i] += 2;", [RAMP], expected=RAMP + 1)
    assert "arg0[0] is -18, expected -19" in rows.message[0]


def test_each_output_is_judged_alone(cpu):
    declared, body = "WS_GLOBAL float* old, WS_GLOBAL float* y", "if (!GAP || i != 20) old[i] = y[i]; y[i] = i;"
    keywords = {"parameters": {"GAP": [0, 1]}, "expected": {0: RAMP, 1: RAMP + 20}}
    rows = sweep_body(cpu, declared, body, [{"data": 0 * RAMP, "role": "output"}, RAMP], **keywords)
    assert list(rows.status) == ["ok", "ok", "wrong_result", "wrong_result"]
    assert "arg0[20] was never written" in rows.message[2]


def test_a_scatter_keeps_the_other_elements_as_an_inout(cpu):
    start, answer = {"data": RAMP, "role": "inout"}, np.where(RAMP < 0, 5, RAMP)
    rows = sweep_body(cpu, "WS_GLOBAL float* y", "if (i < 20) y[i] = 5;", [start], expected=answer)
    assert verified(rows) == ["reference"] * 2


class Settings(ctypes.Structure):
    _fields_ = (("flag", ctypes.c_int8), ("step", ctypes.c_double), ("limits", ctypes.c_float * 2))


class Link(ctypes.Structure):
    _fields_ = (("targets", ctypes.c_void_p * 2),)


SETTINGS = np.dtype([("flag", "i1"), ("step", "f8"), ("limits", "f4", 2)], align=True)


@pytest.mark.parametrize("settings", [Settings(-3, 0.5, (-np.inf, 9)), np.array((-3, 0.5, (-np.inf, 9)), SETTINGS)[()]])
def test_a_struct_and_none_are_passed(device, settings):
    preamble = "typedef struct { signed char flag; double step; float limits[2]; } Settings;"
    declared = "Settings s, WS_GLOBAL float* bias, WS_GLOBAL float* y"
    body = "y[i] = bias ? 0 : i < 2 ? s.limits[i] : s.flag + s.step * i;"
    answer = np.array([-np.inf, 9, *(np.arange(2, 64) / 2 - 3)])
    rows = sweep_body(device, declared, body, [settings, None, 0 * RAMP], preamble, expected=answer)
    assert verified(rows) == ["reference"] * 2


def test_an_array_of_structs_has_floats_and_exact_integers(device):
    answer = np.zeros(64, [("place", "f4", 2), ("id", "i4")])
    answer["place"], answer["id"] = np.nextafter(RAMP + 21, np.float32(99))[:, None], 2**30 + np.arange(64)
    preamble = "typedef struct { float place[2]; int id; } Item;"
    body = "y[i].place[0] = i + 1; if (FLAW != 2) y[i].place[1] = i + 1; y[i].id = (1 << 30) + i + (FLAW == 1);"
    keywords = {"expected": answer, "parameters": {"FLAW": range(3)}, "work_group": 32}
    rows = sweep_body(device, "WS_GLOBAL Item* y", body, [answer], preamble, **keywords)
    assert list(rows.status) == ["ok", "wrong_result", "wrong_result"]
    assert (rows.verified[0], "integer" in rows.message[1], "never written" in rows.message[2]) == (
        "reference",
        True,
        True,
    )


def test_the_padding_of_structs_plays_no_part(cpu):
    start, answer = (np.full(64 * SETTINGS.itemsize, byte, np.uint8).view(SETTINGS) for byte in (1, 2))
    answer["flag"], answer["step"], answer["limits"] = 1, RAMP, 4
    preamble = "typedef struct { char flag; double step; float limits[2]; } Settings;"
    body = "y[i].flag = 1; y[i].step = i - 20; y[i].limits[0] = y[i].limits[1] = 4;"
    rows = sweep_body(cpu, "WS_GLOBAL Settings* y", body, [start], preamble, expected=answer)
    assert verified(rows) == ["reference"] * 2


def test_infinities_and_nan_are_passed(device):
    declared = "WS_GLOBAL double* y, float a, double b, float c, float2 d, double e"
    body = "y[i] = i == 0 ? a : i == 1 ? b : i == 2 ? c : i == 3 ? d.x : i == 4 ? d.y : i == 5 ? e : i;"
    numbers = [np.inf, np.float64("-inf"), np.nan, np.complex64(complex(2, -np.inf)), {"type": "f64", "value": np.nan}]
    answer = np.array([np.inf, -np.inf, np.nan, 2, -np.inf, np.nan, *range(6, 64)])
    rows = sweep_body(device, declared, body, [np.zeros(64), *numbers], expected=answer)
    assert verified(rows) == ["reference"] * 2


@pytest.mark.parametrize(
    ("argument", "expected", "words"),
    [
        (np.zeros(4, [("a", "i1"), ("b", "f4")]), None, "align=True"),
        (np.zeros(4, [("a", "O")]), None, "cannot take object"),
        (np.zeros(4, [("a", ">f4")]), None, "cannot take >f4"),
        (Link((0, 4096)), None, "holds a pointer"),
        ({"type": "i32", "value": np.inf}, None, "needs a type such as f32"),
        (np.zeros(4, SETTINGS), np.zeros(4), "have the type float64"),
        (np.zeros(1, np.uint64), np.array([-1]), "do not fit"),
        (np.zeros(1, np.int64), np.array([2**70]), "do not fit"),
        (np.zeros(1, np.int32), np.array([-np.inf], np.float16), "do not fit"),
        (np.zeros(1, np.float32), np.array(["a"]), "do not fit"),
    ],
)
def test_bad_arguments_are_refused(argument, expected, words):
    with pytest.raises(ws.Error, match=words):
        ws.sweep(SCALE, "scale", [argument], 1, expected=expected)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_chunks_keep_c_order(tmp_path, monkeypatch, library):
    monkeypatch.setattr(arrays, "CHUNK_BYTES", 16)
    whole = np.arange(210, dtype=np.float32).reshape(5, 6, 7)
    for view in whole.T, whole[:, :, ::4], whole[0, 0, 0, ...]:
        given = pytest.importorskip(library).asarray(view)
        assert arrays.argument_for("x", given, tmp_path)["count"] == view.size
        arrays.save_expected(view.astype(np.int64), given, tmp_path / "y.bin")
        assert (tmp_path / "x.bin").read_bytes() == (tmp_path / "y.bin").read_bytes() == view.tobytes()


def test_python_copies_no_whole_array(cpu):
    start, answer = np.zeros((4096, 4096), np.uint8).T, np.ones((4096, 4096), np.int16)
    source = "kernel void ones(global uchar* y) { if (get_global_id(0)) y[get_global_id(0)] = 1; }"
    start[0, 0] = 1
    tracemalloc.start()
    try:
        result = ws.sweep(
            source, "ones", [start], start.size, work_group=64, expected=answer, out="r", device=cpu, **QUICK
        )
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "arg0[0] was never written" in result.rows.message[0]
    assert peak_bytes < start.nbytes / 2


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
