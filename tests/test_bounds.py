"""The reason for a row's time, on kernels whose cause is known."""

import csv
import io
import re
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT

PLANTED = {
    "copy4-32": ("copy4", 32, "2**26", "dispatch"),
    "copy4-64": ("copy4", 64, "2**26", "dispatch"),
    "copy4-128": ("copy4", 128, "2**26", "dispatch"),
    "copy16": ("copy16", 256, "2**24", "bandwidth"),
    "arithmetic": ("arithmetic", 256, "device.units * 8192", "compute"),
    "chase": ("chase", 32, "device.units * 32", "latency"),
    "starved": ("starved", 32, "device.units * 320", "latency"),
    "tiny": ("copy4", 32, "32", "launch"),
    "uneven-units": ("arithmetic", 1024, "(device.units + 1) * 1024", "tail"),
    "last-wave": ("wait", 1024, "(2 * device.units + 1) * 1024", "tail"),
    "scattered-writes": ("transpose", 256, "2**26", "access_pattern"),
    "strided-reads": ("strided", 256, "2**22", "access_pattern"),
    "banks": ("banks", 256, "2**22", "bank_conflicts"),
    "transpose-32": ("transpose", 32, "2**26", "dispatch"),
}


HABITS = {
    "copy4-256": ("copy4", 256, "2**26", "a thread; let each thread move 16 bytes"),
    "copy16": ("copy16", 256, "2**24", "is at the device's roof for DRAM bandwidth"),
    "structs": ("structs", 256, "2**23", "array of structs"),
    "doubles": ("doubles", 256, "2**20", "turns floats into doubles"),
}


def planted_config(warpsweep, case, name=None, file=ROOT / "tests/data/planted/planted.cl"):
    kernel, shape, threads, _ = (HABITS | PLANTED)[case]
    config = {
        "name": name or case,
        "kernel": {"file": str(file), "name": kernel},
        "work_group": shape,
        "global_size": threads,
        "arguments": [
            {"name": "out", "type": "f32", "count": "2**26", "role": "scratch"},
            {"name": "in", "type": "f32", "count": "2**26"},
        ],
    }
    return warpsweep.write(f"{case}.json", config)


def check_planted(warpsweep, device, *flags):
    sweep = warpsweep.sweep(*(planted_config(warpsweep, case) for case in PLANTED), *flags, device=device, explain=True)
    sweep.assert_all_ok()
    rows = {row["study"]: row for row in sweep.rows}
    print(
        *(f"{name}: {row['median_us']:.1f} {row['bound']}: {row['explanation']}" for name, row in rows.items()),
        sep="\n",
    )
    assert {case: row["bound"] for case, row in rows.items()} == {case: planted[3] for case, planted in PLANTED.items()}
    assert "access pattern" in rows["transpose-32"]["explanation"]
    assert "groups" in rows["transpose-32"]["explanation"]


@pytest.mark.alone
def test_planted_causes_are_named(warpsweep, gpu):
    check_planted(warpsweep, gpu)


@pytest.mark.alone
def test_planted_causes_are_named_with_counters(warpsweep, cuda):
    check_planted(warpsweep, cuda, "--counters")


@pytest.mark.alone
def test_the_name_of_a_study_decides_nothing(warpsweep, gpu):
    sweep = warpsweep.sweep(planted_config(warpsweep, "arithmetic", "workgroup/copy"), device=gpu, explain=True)
    assert sweep.rows[0]["bound"] == "compute"


@pytest.mark.parametrize("case", ["copy4-128", "copy16", "starved"])
@pytest.mark.alone
def test_counters_agree_with_nsight_compute(warpsweep, cuda, case):
    if not shutil.which("ncu"):
        pytest.skip("no ncu")
    config = planted_config(warpsweep, case)
    ours = warpsweep.sweep(config, "--counters", device=cuda).rows[0]["metrics"]
    occupancy = "sm__warps_active.avg.pct_of_peak_sustained_active"
    command = ["ncu", "--csv", "--print-units", "base", "--clock-control", "none", "--target-processes", "all"]
    command += ["-k", PLANTED[case][0], "-c", "1", "--metrics", f"{occupancy},dram__bytes.sum"]
    command += [PROGRAM, "run", config, "--device", cuda, "--no-explain", "--out", warpsweep.folder / "ncu"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines(keepends=True)
    records = csv.DictReader(io.StringIO("".join(line for line in lines if line.startswith('"'))))
    theirs = {record["Metric Name"]: float(record["Metric Value"].replace(",", "")) for record in records}
    print(case, ours, theirs)
    assert ours["achieved_occupancy"]["value"] == pytest.approx(theirs[occupancy] / 100, rel=0.05)
    assert ours["dram_bytes"]["value"] == pytest.approx(theirs["dram__bytes.sum"], rel=0.05)


@pytest.mark.alone
def test_every_row_has_a_bound_and_floors_below_its_time(warpsweep, device):
    sweep = warpsweep.sweep(
        "workgroup/copy", "--set", "n=512", "--work-group", "32,128", "--final-time", "0", device=device, explain=True
    )
    for row in sweep.rows:
        names = {limit["name"] for limit in row["limits"]}
        assert {"launch", "dispatch"} <= names
        assert row["bound"] in names | {"unexplained"}
        assert all(0 < limit["floor_us"] <= row["median_us"] for limit in row["limits"])
    verdict = sweep.results["verdicts"][0]
    assert (sweep.rows[verdict["best"]]["explanation"] or "") in verdict["reason"]


def test_no_row_is_held_to_stated_work_that_the_winner_never_does(warpsweep, cpu):
    body = "if (i >= n) return; float x = in[i]; for (int k = 0; k < SPINS; ++k) x = 0.5f * x + 1; out[i] = x;"
    study = warpsweep.study(body, parameters={"SPINS": [0, 20000]}, flops="40000 * n", bytes="8 * n", verify=False)
    rows = warpsweep.sweep(study, "--final-time", "0", device=cpu, explain=True).rows
    floors_us = [limit["floor_us"] for row in rows for limit in row["limits"] if limit["name"] == "compute"]
    assert max(floors_us, default=0) <= 1.001 * min(row["median_us"] for row in rows)
    assert all(limit["name"] != "cache_bandwidth" for row in rows for limit in row["limits"])


@pytest.mark.alone
def test_nor_is_a_row_whose_bulk_copies_cannot_be_counted(warpsweep, cuda):
    body = """if (i == 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], 1024;" :: "l"(in));
  float x = in[i]; for (int k = 0; k < SPINS; ++k) x = 0.5f * x + 1; out[i] = x;"""
    sizes = {"problem": {"n": 2**26}, "global_size": 1024, "bytes": "8 * n"}
    study = warpsweep.study(body, parameters={"SPINS": [0, 100000]}, verify=False, **sizes)
    sweep = warpsweep.sweep(study, "--final-time", "0", device=cuda, explain=True)
    sweep.assert_all_ok()
    assert {row["evidence"] for row in sweep.rows} <= {"ptx", "machine_code"}
    assert all(limit["name"] != "bandwidth" for row in sweep.rows for limit in row["limits"])


def test_without_cuda_the_sweep_goes_on_without_counters(warpsweep, cpu):
    sweep = warpsweep.sweep(warpsweep.study("if (i < n) out[i] = in[i];"), "--counters", device=cpu)
    sweep.assert_all_ok()
    assert "--counters needs CUDA" in sweep.stderr


def test_rows_carry_resources_with_or_without_the_compile_cache(warpsweep, gpu):
    arguments = ("workgroup/transpose", "--set", "n=256", "--work-group", "32x8", "--memory", "shared")
    keys = ("registers", "shared_bytes", "spill_bytes", "groups_per_unit", "occupancy", "occupancy_limit")
    rows = [warpsweep.sweep(*arguments, *flags, device=gpu).rows[0] for flags in (["--no-compile-cache"], [], [])]
    assert len({str([row[key] for key in keys]) for row in rows}) == 1
    assert rows[0]["registers"] > 0
    assert rows[0]["shared_bytes"] == 32 * 33 * 4 + (4 if gpu.startswith("opencl") else 0)  # Its driver keeps a word.
    assert rows[0]["spill_bytes"] == 0
    assert rows[0]["occupancy_limit"]


@pytest.mark.alone
def test_advice_names_the_users_line_and_explain_shows_it(warpsweep, gpu):
    sweep = warpsweep.sweep(planted_config(warpsweep, "scattered-writes"), device=gpu, explain=True)
    advice = sweep.rows[0]["advice"][0]
    source = (ROOT / "tests/data/planted/planted.cl").read_text().splitlines()
    assert advice["file"].endswith("planted.cl")
    assert "out[" in source[advice["line"] - 1]
    assert advice["text"].startswith("stores 32 sectors a warp where 4 would do")
    assert f"planted.cl:{advice['line']} stores 32 sectors" in warpsweep("explain", sweep.folder).stdout


@pytest.mark.alone
def test_a_habit_gets_its_own_cure(warpsweep, cuda):
    sweep = warpsweep.sweep(*(planted_config(warpsweep, case) for case in HABITS), device=cuda, explain=True)
    advice = {row["study"]: row["advice"] for row in sweep.rows}
    assert [case for case, planted in HABITS.items() if planted[3] not in advice[case][0]["text"]] == [], advice
    assert (advice["copy4-256"][0]["speedup_expected"] > 1, len(advice["copy16"])) == (True, 1)


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
def test_every_kind_of_access_can_be_instrumented(warpsweep, fake_cuda, compiler):
    """The fake card runs nothing, so its counts are zero; a copy that does not assemble gives another note."""
    path = ROOT / "tests/data/ptx/accesses.cu"
    studies = [
        {
            "name": name,
            "kernel": {"file": str(path), "name": name, "compiler": compiler, "options": ["-lineinfo"]},
            "work_group": 32,
            "groups": 1,
            "arguments": {"name": "data", "type": "f32", "count": 4096, "role": "scratch"},
        }
        for name in re.findall(r"__global__ void (\w+)", path.read_text())
    ]
    sweep = warpsweep.sweep(warpsweep.write("all.json", {"studies": studies}), device="cuda", explain=True)
    sweep.assert_all_ok()
    for row in sweep.rows:
        unchecked = ["races were not looked for: 'run --check' does that"] if row["shared_bytes"] else []
        unexamined = "its work could not be examined on the card: the instrumented copy counted nothing"
        assert row["notes"] == [*unchecked, unexamined]


def test_every_kind_of_access_is_counted(warpsweep, cuda):
    path = ROOT / "tests/data/ptx/accesses.cu"
    for name in re.findall(r"__global__ void (\w+)", path.read_text()):
        config = {
            "kernel": {"file": str(path), "name": name},
            "work_group": 32,
            "groups": 4096,
            "arguments": {"name": "data", "type": "f32", "count": 4096, "role": "scratch", "fill": "random"},
        }
        row = warpsweep.sweep(warpsweep.write("one.json", config), device=cuda, explain=True).rows[0]
        assert row["evidence"] in ("ptx", "machine_code"), (name, row["notes"])


def test_a_cpu_is_not_told_that_it_is_unexplained(warpsweep, cpu):
    config = warpsweep.study(
        "float x = in[i]; for (int k = 0; k < 20000; ++k) x = x * x + 0.1f; if (i < n) out[i] = x + in[i];",
        problem={"n": 1024},
    )
    sweep = warpsweep.sweep(config, device=cpu, explain=True)
    assert "unexplained" not in warpsweep("report", sweep.folder).stdout
    shown = warpsweep("explain", sweep.folder).stdout
    assert "dispatch" in shown
    assert "Its work was not counted" in shown


def test_explain_takes_any_row_of_any_release(warpsweep):
    folder = ROOT / "results/reference/h200/cuda"
    saved = warpsweep.json("report", folder)
    assert warpsweep.json("explain", folder)["row"] == saved["verdicts"][0]["best"]
    assert warpsweep.json("explain", folder, "--row", 0) == {"row": 0, **saved["rows"][0]}
    assert "dispatch" in warpsweep("explain", folder, "--row", 0).stdout
    beyond = warpsweep("explain", folder, "--row", len(saved["rows"]))
    assert (beyond.returncode, "numbered from 0" in beyond.stderr) == (2, True)
    for old in (ROOT / "tests/data/version_1").rglob("results.json"):
        assert "It takes" in warpsweep("explain", old).stdout
