"""`occupancy`, with no GPU and on one."""

import csv
import io

import pytest
from conftest import ROOT

RESIDENT = """
// Each group counts the groups that are on its unit at the same time.
extern "C" __global__ void __launch_bounds__(WG_X) resident(int* most, int* now, float* sink, int rounds) {
  unsigned unit;
  asm("mov.u32 %0, %%smid;" : "=r"(unit));
  float values[LOAD];
  for (int k = 0; k < LOAD; ++k) values[k] = sink[k];
  if (threadIdx.x == 0) atomicMax(most, atomicAdd(now + unit, 1) + 1);
  for (const long long start = clock64(); clock64() - start < 100000;) {
    for (int k = 0; k < LOAD; ++k) values[k] = values[k] * values[(k + 1) % LOAD] + rounds;
  }
  for (int k = 0; k < LOAD; ++k) if (values[k] == 12345) sink[k] = 0;
  __syncthreads();
  if (threadIdx.x == 0) atomicSub(now + unit, 1);
}
"""


def test_typed_in_figures_need_no_driver(warpsweep):
    warpsweep.environment["OCL_ICD_VENDORS"] = "/nonexistent"
    rows = warpsweep.json(
        "occupancy", "--arch", "h100", "--work-group", "32,64,0,2048", "--registers", "48", "--shared", "0"
    )["rows"]
    assert [(row["work_group"], row["groups_per_unit"], row["occupancy"]) for row in rows] == [
        ("32", 32, 0.5),
        ("64", 20, 0.625),
        ("0", 0, 0),
        ("2048", 0, 0),
    ]
    assert (rows[0]["occupancy_limit"], rows[1]["occupancy_limit"]) == (["groups"], ["registers"])
    assert rows[2]["message"]
    assert "1024" in rows[3]["message"]
    assert (
        warpsweep.json("occupancy", "--arch", "sm_90", "--work-group", "32", "--shared", 2**32)["rows"][0][
            "groups_per_unit"
        ]
        == 0
    )


def test_text_gives_the_nearest_step_and_the_waves(warpsweep):
    arguments = (
        "occupancy",
        "--arch",
        "h100-sxm",
        "--work-group",
        "256",
        "--registers",
        "43",
        "--grid",
        "1000",
        "--curves",
    )
    text = warpsweep(*arguments).stdout
    assert "3 registers fewer gives 6 groups, not 5" in text
    assert "2 waves; the last is 52% full" in text
    assert {"threads", "registers", "shared_bytes"} == {
        record["axis"] for record in csv.DictReader(io.StringIO(warpsweep(*arguments, "--csv").stdout))
    }


def test_every_built_in_kernel_compiles_with_nvrtc(warpsweep, nvrtc):
    rows = warpsweep.json("occupancy", "probe", "--arch", "sm_90")["rows"]
    for study in warpsweep.json("list")["studies"]:
        if not study["parts"] and not study["name"].startswith("probe/"):
            rows += warpsweep.json("occupancy", study["name"], "--arch", "sm_90")["rows"]
    assert len(rows) > 50
    assert [row for row in rows if not row["registers"]] == []


def test_a_kernel_file_is_compiled_for_the_named_cards(warpsweep, nvrtc, clang):
    kernel = ROOT / "kernels/workgroup/transpose.cl"
    rows = warpsweep.json(
        "occupancy", kernel, "--kernel", "transpose_shared", "--work-group", "32x8", "--arch", "a100,gfx942"
    )["rows"]
    assert [(row["architecture"], row["shared_bytes"]) for row in rows] == [("sm_80", 4224), ("gfx942", 4224)]


@pytest.mark.parametrize(
    ("name", "source", "architecture", "messages"),
    [
        ("k.cu", "__global__ void __launch_bounds__(128) k() {}", "h100", [None, None, "allows 128"]),
        ("k.cl", "kernel void k() {}", "gfx942", [None, None, "allows 256"]),
        (
            "k.cl",
            "kernel void other() {} __attribute__((reqd_work_group_size(32, 4, 1))) kernel void k() {}",
            "gfx942",
            [None, "requires the work-group 32x4", "requires the work-group 32x4"],
        ),
    ],
)
def test_a_shape_that_the_kernel_rules_out_has_no_groups(warpsweep, nvrtc, clang, name, source, architecture, messages):
    options = ("--kernel", "k", "--arch", architecture, "--work-group", "32x4,128,512", "--grid", "9", "--units", "2")
    rows = warpsweep.json("occupancy", warpsweep.write(name, source), *options)["rows"]
    for row, message in zip(rows, messages, strict=True):
        if message:
            assert (row["groups_per_unit"], row["occupancy_limit"], row["waves"]) == (0, ["threads"], None)
            assert message in row["message"]
        else:
            assert (row["groups_per_unit"] > 0, row["message"]) == (True, None)


def test_a_library_call_that_would_inflate_amd_registers_gives_no_figure(warpsweep, clang):
    kernel = warpsweep.write("k.cl", "kernel void k(global float* x) { x[0] = tgamma(x[1]); }")
    done = warpsweep("occupancy", kernel, "--arch", "gfx942", "--work-group", "64")
    if done.returncode == 0:
        pytest.skip("ROCm's libraries are installed")
    assert "tgamma" in done.stdout


@pytest.mark.alone
def test_the_model_equals_the_groups_counted_on_the_card(warpsweep, cuda):
    warpsweep.write("resident.cu", RESIDENT)
    config = {
        "kernel": {"file": "resident.cu", "name": "resident"},
        "work_group": [32, 96, 160, 256, 640],
        "parameters": {"LOAD": [2, 30, 70], "dynamic": [0, 7000, 40000]},
        "groups": "device.units * 64",
        "shared_bytes": "dynamic",
        "arguments": [
            {"name": "most", "type": "i32", "count": 1, "role": "scratch", "fill": "zero"},
            {"name": "now", "type": "i32", "count": 1024, "role": "scratch", "fill": "zero"},
            {"name": "sink", "type": "f32", "count": 128, "role": "scratch", "fill": "zero"},
            {"name": "rounds", "type": "i32", "value": 0},
        ],
        "metrics": {"counted": {"value": "most.max", "unit": "groups"}},
    }
    path = warpsweep.write("resident.json", config)
    sweep = warpsweep.sweep(path, device=cuda)
    sweep.assert_all_ok()
    modelled = [row["groups_per_unit"] for row in sweep.rows]
    assert modelled == [row["metrics"]["counted"]["value"] for row in sweep.rows]
    assert modelled == [row["groups_per_unit"] for row in warpsweep.json("occupancy", path, "--device", cuda)["rows"]]
    assert {limit for row in sweep.rows for limit in row["occupancy_limit"]} >= {
        "threads",
        "groups",
        "registers",
        "shared",
    }


@pytest.mark.parametrize(("rows", "can_launch"), [(65535, True), (65536, False)])
def test_a_grid_too_tall_for_the_card_has_no_groups(warpsweep, nvrtc, rows, can_launch):
    config = warpsweep.study("if (i < n) out[i] = in[i];", global_size=[32, rows])
    (row,) = warpsweep.json("occupancy", config, "--arch", "sm_90")["rows"]
    assert (row["groups_per_unit"] > 0, "65535 along y" in (row["message"] or "")) == (can_launch, not can_launch)
