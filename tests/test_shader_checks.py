"""A shader is verified and timed as a kernel is, and its faults cost one row."""

import json
import signal
import time

import numpy as np
import pytest
from conftest import ROOT, require_device
from shaders import ARRAYS, INPUT, OUTPUT, SIZE, assert_outcomes, shader, sweep_of

TYPES = {"i8": 1, "u8": 1, "i16": 2, "u16": 2, "i32": 4, "u32": 4, "i64": 8, "u64": 8}
TYPES |= {"f8e5m2": 1, "f8e4m3": 1, "bf16": 2, "f16": 2, "f32": 4, "f64": 8}


def test_stray_and_missing_accesses_are_found(warpsweep, shader_device):
    cases = [
        ("if (i <= n) result[i] = 1;", "out of bounds: 1 was written to out[1000]"),
        ("if (i < n - 1) result[i] = source[i];", "out[999] was never written"),
        ("if (i < n) result[i] = max(source[i], source[i + 1]);", "reads past the end of in"),
        ("if (i < n) result[i] = source[i] += 1;", "an input was changed"),
    ]
    sweep = sweep_of(warpsweep, shader_device, [shader(warpsweep, body) for body, _ in cases])
    assert_outcomes(sweep, [("wrong_result", words) for _, words in cases])


def test_a_row_says_what_could_not_be_checked(warpsweep, shader_device):
    study = shader(warpsweep, "if (i < result.length()) result[i] = source[i];", work_group=[32, 64])
    sweep = sweep_of(warpsweep, shader_device, [study])
    sweep.assert_all_ok()
    assert "the driver may hide an access before a buffer's start or outside 'out'" in sweep.rows[0]["notes"]


def test_every_type_is_filled_as_under_opencl_and_compared(warpsweep, shader_device, cpu):
    """The copy of the second variant has the sign or the highest bit of one element wrong."""
    warpsweep.write("idle.cl", "kernel void idle(global uchar* out, global uchar* in, int n) {}")
    studies, twins = [], []
    for kind, size in TYPES.items():
        lane = {"f32": "float", "f64": "double"}.get(kind, "uint")
        wrong = "source[i] ^ 1u << 31" if lane == "uint" else "-source[i]"
        fill = "permutation" if kind == "u16" else {"random": [1, 2**62 if kind == "i64" else 100]}
        source = {**INPUT, "type": kind, "fill": fill}
        keys = {"problem": {"n": 1004}, "global_size": 2008}
        count = 1004 * size // (8 if lane == "double" else 4)
        studies.append(
            shader(
                warpsweep,
                f"if (i < {count}) result[i] = IS_WRONG == 1 && i == 77 ? {wrong} : source[i];",
                ARRAYS.replace("float", lane),
                arguments=[{**OUTPUT, "type": kind}, source, SIZE],
                parameters={"IS_WRONG": [0, 1]},
                verify={"kernel": "main", "parameters": {"IS_WRONG": 0}},
                **keys,
            )
        )
        arguments = [{**OUTPUT, "type": kind, "role": "scratch"}, source, SIZE]
        twins.append(
            {
                "name": kind,
                "kernel": {"file": "idle.cl", "name": "idle"},
                "work_group": 8,
                "arguments": arguments,
                **keys,
            }
        )
    sweep = sweep_of(warpsweep, shader_device, studies, "--save-outputs")
    assert_outcomes(sweep, [("ok", ""), ("wrong_result", "1 of 1004")] * len(TYPES))
    expected = sweep_of(warpsweep, cpu, twins, "--save-outputs")
    for kind, row, twin in zip(TYPES, sweep.rows[::2], expected.rows, strict=True):
        filled, wanted = sweep.saved(row, "in"), expected.saved(twin, "in")
        if kind in ("f32", "f64"):
            np.testing.assert_allclose(filled, wanted, rtol=1e-6)
        else:
            np.testing.assert_array_equal(filled, wanted, err_msg=kind)


@pytest.mark.parametrize(("kind", "lane"), [("f32", "float"), ("f64", "double")])
def test_rounding_passes_and_a_lost_term_does_not(warpsweep, shader_device, kind, lane):
    np.save(warpsweep.folder / "terms.npy", np.random.default_rng(1).uniform(-1, 1, 1000).astype(f"float{kind[1:]}"))
    body = f"""if (i >= n) return;
        precise {lane} sum = 0;
        for (int k = 0; k < 500 - int(WAY == 2); ++k) sum += source[(i + (WAY == 1 ? 499 - k : k)) % n] * source[i];
        result[i] = sum;"""
    arguments = [{**OUTPUT, "type": kind}, {**INPUT, "type": kind, "fill": {"file": "terms.npy"}}, SIZE]
    keys = {
        "arguments": arguments,
        "parameters": {"WAY": [1, 2]},
        "verify": {"kernel": "main", "parameters": {"WAY": 0}},
    }
    sweep = sweep_of(warpsweep, shader_device, [shader(warpsweep, body, ARRAYS.replace("float", lane), **keys)])
    assert_outcomes(sweep, [("ok", ""), ("wrong_result", "")])


@pytest.mark.alone
def test_a_hang_costs_one_row(warpsweep, shader_device):
    # It ends by itself, in seconds on a card and in minutes on Mesa, which cuts a loop short.
    body = """float x = source[i % n];
        for (int k = 0; k < TURNS; ++k) x = sin(x + k);
        if (i < n) result[i] = x == 7 ? 0 : source[i];"""
    turns = "[1, 2**26 if device.is_gpu else 60000, 2]"
    study = shader(warpsweep, body, parameters={"TURNS": turns}, global_size="2**18")
    sweep = sweep_of(warpsweep, shader_device, [study], "--timeout", 1)
    assert_outcomes(sweep, [("ok", ""), ("timeout", "still running after 1 s"), ("ok", "")])


@pytest.mark.alone
def test_a_wild_write_never_passes_or_spoils_other_rows(warpsweep, shader_gpu):
    body = "if (i < n) result[i + (IS_WILD == 1 && i == 5 ? n << 19 : 0)] = source[i];"
    study = shader(warpsweep, body, parameters={"IS_WILD": [0, 1, 2]})
    first, wild, last = sweep_of(warpsweep, shader_gpu, [study]).rows
    assert (first["status"], last["status"]) == ("ok", "ok")
    assert wild["status"] in ("fault", "wrong_result")


@pytest.mark.alone
@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_twice_the_work_takes_twice_the_time(warpsweep, shader_gpu, cache):
    body = "float x = source[i % 1000]; for (int k = 0; k < n; ++k) x = sin(x); if (i < 1000) result[i] = x;"
    arguments = [{**OUTPUT, "count": 1000}, {**INPUT, "count": 1000}, SIZE]
    study = shader(warpsweep, body, problem={"n": [10000, 20000]}, arguments=arguments, global_size=1000, cache=cache)
    short, long = sweep_of(warpsweep, shader_gpu, [study]).rows
    assert long["median_us"] / short["median_us"] == pytest.approx(2, rel=0.1)
    assert (short["batch"] > 1) == (cache == "warm")


def test_the_default_study_matches_numpy_and_resumes(warpsweep, shader_device):
    arguments = ["workgroup", "--set", "n=70", "--work-group", "32x4", "--save-outputs"]
    sweep = warpsweep.sweep(*arguments, device=shader_device, out="out")
    sweep.assert_all_ok()
    for row in sweep.rows:
        source = sweep.saved(row, "a" if row["study"].endswith("add") else "in").reshape(70, 70)
        edged = np.pad(source, 1, "edge")
        answers = {
            "copy": lambda source=source: source,
            "add": lambda source=source, row=row: source + sweep.saved(row, "b").reshape(70, 70),
            "stencil": lambda e=edged: (e[1:-1, 1:-1] + e[:-2, 1:-1] + e[2:, 1:-1] + e[1:-1, :-2] + e[1:-1, 2:]) / 5,
            "transpose": lambda source=source: source.T,
        }
        np.testing.assert_allclose(sweep.saved(row, "out").reshape(70, 70), answers[row["study"].split("/")[1]](), 1e-6)
    assert warpsweep.sweep(*arguments, "--resume", device=shader_device, out="out").rows == sweep.rows


@pytest.mark.alone
def test_a_pause_does_not_lower_the_clock(warpsweep, shader_gpu):
    study = shader(warpsweep, "", problem={"turn": "range(40)", "n": 1}, global_size=2**25, arguments=[SIZE])
    run = warpsweep.start(
        "run", warpsweep.write("s.json", study), "--device", shader_gpu, "--no-explain", "--json", "--out", "r"
    )
    journal = warpsweep.folder / "r/journal.jsonl"
    while run.poll() is None and not (journal.exists() and "median_us" in journal.read_text()):
        time.sleep(0.005)
    run.send_signal(signal.SIGSTOP)
    time.sleep(8)
    run.send_signal(signal.SIGCONT)
    times_us = [row["median_us"] for row in json.loads(run.communicate()[0])["rows"]]
    assert max(times_us) < 1.1 * min(times_us)


@pytest.mark.alone
def test_another_process_on_the_card_is_noticed(warpsweep, cuda):
    vulkan = require_device("vulkan-gpu")
    busy = warpsweep.start("run", "probe/fp32", "--device", cuda, "--samples", 10**6, "--out", "busy")
    try:
        while not (warpsweep.folder / "busy/journal.jsonl").exists():
            time.sleep(0.1)
        time.sleep(1)
        study = shader(warpsweep, "if (i < n) result[i] = source[i];", problem={"n": [1, 2, 3]})
        assert any(row["disturbed"] for row in sweep_of(warpsweep, vulkan, [study]).rows)
    finally:
        busy.kill()
        busy.communicate()


def test_a_cards_twins_share_its_facts(warpsweep, cuda, shader_gpu):
    devices = {device["id"]: device for device in warpsweep.json("devices")["devices"]}
    for fact in ("uuid", "name", "architecture", "units", "cache_bytes"):
        assert devices[shader_gpu][fact] == devices[cuda][fact]


def test_vulkan_tells_the_occupancy_on_nvidia(warpsweep, cuda):
    sweep = warpsweep.sweep(
        "workgroup/transpose", "--set", "n=64", "--work-group", 32, device=require_device("vulkan-gpu")
    )
    assert [(row["shared_bytes"], row["registers"] > 0, 0 < row["occupancy"] <= 0.5) for row in sweep.rows] == [
        (0, True, True),
        (32 * 33 * 4, True, True),
    ]


@pytest.mark.alone
def test_probe_measures_the_essentials(warpsweep, shader_gpu):
    figures = {figure["name"]: figure["value"] for figure in warpsweep.json("probe", "--device", shader_gpu)["figures"]}
    assert figures["shared"] > figures["l2"] > figures["dram"] > figures["pinned_to_card"] > 0
    assert all(figures[name] > 0 for name in ("fp32", "fp64", "int32", "texture", "launch", "group_start"))


def test_the_probes_twins_verify(warpsweep, shader_device):
    names = ["l2", "shared", "fp32", "int32", "texture", "small-copy"]
    warpsweep.sweep(*(f"probe/{name}" for name in names), device=shader_device).assert_all_ok()


@pytest.mark.alone
def test_apis_puts_the_back_ends_side_by_side(warpsweep, device):
    if device.startswith("opencl") and device != require_device("cpu"):
        pytest.skip("the card's twins run with CUDA")
    on_card = device.startswith("cuda")
    twins = [require_device(f"{name}-{'gpu' if on_card else 'cpu'}") for name in ("vulkan", "opengl")]
    where = [] if on_card else ["--device", ",".join([device, *twins])]
    sizes = ["--set", "n=96", "--set", "pixels=50", "--set", "voxels=16", "--budget", 1]
    done = warpsweep("run", "apis", *sizes, *where, "--no-explain", "--final-time", 0, "--save-outputs", "--out", "r")
    assert done.returncode == 0, done.stdout
    table = done.stdout.split("Side by side")[1].splitlines()
    assert {device, *twins} <= set(table[1].split())
    assert [line.split()[0] for line in table[2:7]] == json.loads((ROOT / "configs/apis.json").read_text())["studies"]
    rows = json.loads((warpsweep.folder / "r/results.json").read_text())["rows"]
    images = [np.load(warpsweep.folder / "r" / row["outputs"] / "image.npy") for row in rows if "ray" in row["study"]]
    assert images[0].std() > 0.03
    for image in images[1:]:
        np.testing.assert_allclose(image, images[0], atol=0.02)
    assert warpsweep("plot", "r").returncode == 0
    assert list((warpsweep.folder / "r").rglob("devices.png"))


def test_twins_are_one_device_of_each_back_end(warpsweep):
    rows = warpsweep.sweep("apis/launch", device="twins").rows
    listed = {device["id"]: device for device in warpsweep.json("devices")["devices"]}
    is_gpu = any(device["is_gpu"] for device in listed.values())
    backends = {device["backend"] for device in listed.values() if device["is_gpu"] == is_gpu}
    assert sorted(listed[row["device"]]["backend"] for row in rows) == sorted(backends)


def test_without_graphics_drivers_the_rest_works(warpsweep, cpu):
    warpsweep.only_opencl_driver("pocl")
    assert {device["backend"] for device in warpsweep.json("devices")["devices"]} == {"opencl"}
    done = warpsweep("run", "workgroup/copy", "--set", "n=64", "--work-group", 32, "--no-explain", "--json")
    assert [row["status"] for row in json.loads(done.stdout)["rows"]] == ["ok"]
    done = warpsweep("run", warpsweep.write("s.json", shader(warpsweep, "")))
    assert (done.returncode, "Vulkan" in done.stderr, "OpenGL" in done.stderr) == (3, True, True)
