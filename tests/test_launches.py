"""Cooperative and cluster launches, arrays of pointers, tensor maps, and caps on registers."""

import json
import subprocess

import numpy as np
import pytest
from conftest import ROOT
from test_capture import QUICK

SOURCE = ROOT / "tests/data/launches.cu"
OUT = {"name": "out", "type": "f32", "count": 10_000, "role": "output"}
IN = {"name": "in", "type": "f32", "count": 10_000}
N = {"name": "n", "type": "i32", "value": 10_000}


def sweep_of(warpsweep, device, name, arguments, **keys):
    kernel = {"file": str(SOURCE), "name": name, "options": ["-DWITH_TENSOR_MAP"] * (name == "copy_tiles")}
    config = warpsweep.write("study.json", {"kernel": kernel, "arguments": arguments, **keys})
    return warpsweep.sweep(config, "--save-outputs", "--final-time", 0, device=device, explain=True)


@pytest.fixture
def hopper(warpsweep, cuda):
    if int(warpsweep.json("devices")["devices"][0]["architecture"][3:]) < 90:
        pytest.skip("no clusters")
    return cuda


def test_a_cooperative_launch_gets_as_many_groups_as_fit_and_no_more(warpsweep, hopper):
    arguments = [OUT, {**OUT, "name": "between", "role": "scratch"}, IN, N]
    sweep = sweep_of(
        warpsweep, hopper, "reverse", arguments, cooperative=True, groups={"waves": 1}, work_group=[64, 512]
    )
    sweep.assert_all_ok()
    for row in sweep.rows:
        assert int(row["groups"]) == row["groups_per_unit"] * sweep.results["devices"][0]["units"]
        np.testing.assert_array_equal(sweep.saved(row, "out"), sweep.saved(row, "in")[::-1])
    [row] = sweep_of(warpsweep, hopper, "reverse", arguments, cooperative=True, groups=10**5, work_group=[64]).rows
    assert (row["status"], "needs its 100000 groups at once" in row["message"]) == ("skipped", True)


def test_clusters_are_an_axis_and_limit_the_occupancy(warpsweep, hopper):
    keys = {"parameters": {"SIZE": [2, 16, 64]}, "cluster": "SIZE", "global_size": 10_000, "work_group": [1024]}
    sweep = sweep_of(warpsweep, hopper, "pass_on", [OUT, IN, N], **keys)
    pair, large, too_large = sweep.rows
    assert [(row["status"], row["groups"]) for row in (pair, large)] == [("ok", "10"), ("ok", "16")]
    np.testing.assert_array_equal(sweep.saved(large, "out"), sweep.saved(large, "in"))
    assert (large["occupancy_limit"], large["occupancy"] < pair["occupancy"]) == (["cluster"], True)
    assert too_large["status"] == "skipped"


def test_an_array_of_pointers_to_rows(warpsweep, hopper):
    rows = {"type": "f32", "extent": [100, 7], "pitch": 512, "row_pointers": True}
    arguments = [{"name": "out", **rows, "role": "output"}, {"name": "in", **rows}, {**N, "value": 100}]
    sweep = sweep_of(warpsweep, hopper, "double_rows", arguments, groups=7, work_group=[32, 64])
    sweep.assert_all_ok()
    np.testing.assert_array_equal(sweep.saved(sweep.rows[0], "out"), 2 * sweep.saved(sweep.rows[0], "in"))


def test_a_tensor_map(warpsweep, hopper):
    image = {"type": "f32", "extent": [96, 40]}
    mapped = {"name": "in", **image, "tensor_map": {"box": [32, 8]}}
    arguments = [{"name": "out", **image, "role": "output"}, mapped, {**N, "value": 96}]
    sweep = sweep_of(warpsweep, hopper, "copy_tiles", arguments, groups=[3, 5], work_group=["32x2", "32x8"])
    sweep.assert_all_ok()
    np.testing.assert_array_equal(sweep.saved(sweep.rows[0], "out"), sweep.saved(sweep.rows[0], "in"))


def test_tune_takes_both_kinds_of_launch(warpsweep, hopper, nvrtc):
    subprocess.run([nvrtc, "-arch=native", SOURCE, "-o", warpsweep.folder / "app"], check=True)
    kernels = warpsweep.json("tune", "--out", "saved", *QUICK, "--work-group=64,128", "./app")["kernels"]
    assert {kernel["name"] for kernel in kernels if kernel["best_work_group"]} == {"reverse", "pass_on"}
    assert json.loads((warpsweep.folder / "saved/pass_on.json").read_text())["cluster"] == [2, 1, 1]


@pytest.mark.parametrize(
    ("keys", "argument", "words"),
    [
        ({"cooperative": True}, {}, "has no cooperative launches"),
        ({"cluster": 2}, {}, "has no clusters"),
        ({"groups": {"waves": 1}, "global_size": None}, {}, "needs the kernel's occupancy"),
        ({}, {"row_pointers": True}, "has no arrays of pointers"),
        ({}, {"tensor_map": {"box": [32]}}, "has no tensor maps"),
    ],
)
def test_what_a_device_lacks_is_skipped(warpsweep, cpu, keys, argument, words):
    config = warpsweep.study("if (i < n) out[i] = in[i];", arguments=[OUT, {**IN, **argument}, N], **keys)
    [row] = warpsweep.sweep(config, device=cpu).rows
    assert (row["status"], words in row["message"]) == ("skipped", True), row["message"]


def test_a_block_with_rows_runs_over_a_flat_grid_of_groups(warpsweep, device):
    body = """for (int k = ws_local_id(1) * 8 + ws_local_id(0); k < 100; k += 8 * ws_local_size(1))
      out[ws_group_id(0) * 100 + k] = k;"""
    config = warpsweep.study(body, groups=10, global_size=None, work_group=["8x2", "8x4"], verify={"kernel": "work"})
    warpsweep.sweep(config, device=device).assert_all_ok()


HUNGRY = """
  float held[100];
  _Pragma("unroll") for (int k = 0; k < 100; ++k) held[k] = in[(i + k) % n];
  for (int pass = 0; pass < n / 500; ++pass) {
    _Pragma("unroll") for (int k = 0; k < 100; ++k) held[k] = held[k] * held[(k + 37) % 100] + 0.01f;
  }
  float sum = 0;
  _Pragma("unroll") for (int k = 0; k < 100; ++k) sum += held[k];
  if (i < n) out[i] = sum;"""


def assert_registers_are_an_axis(warpsweep, device):
    kernel = {"file": "kernel.cl", "name": "work", "launch_bounds": "BOUNDS", "max_registers": "CAP"}
    keys = {"parameters": {"BOUNDS": [0, 1, 2], "CAP": [0, 48]}, "constraints": ["BOUNDS * CAP == 0"]}
    free, capped, one, two = warpsweep.sweep(
        warpsweep.study(HUNGRY, kernel=kernel, work_group=[1024], **keys), device=device
    ).rows
    assert (free["status"], '"launch_bounds": true' in free["message"]) == ("skipped", True)
    assert [(row["status"], row["registers"]) for row in (capped, one, two)] == [("ok", 48), ("ok", 64), ("ok", 32)]


def test_registers_are_an_axis(warpsweep, gpu):
    assert_registers_are_an_axis(warpsweep, gpu)


def test_registers_are_an_axis_without_a_card(warpsweep, fake_cuda):
    assert_registers_are_an_axis(warpsweep, "cuda:0")


def test_a_cap_that_does_nothing_is_noted(warpsweep, cpu):
    config = warpsweep.study(
        "if (i < n) out[i] = in[i];", kernel={"file": "kernel.cl", "name": "work", "launch_bounds": True}
    )
    assert "do nothing here" in warpsweep.sweep(config, device=cpu).rows[0]["notes"][0]
