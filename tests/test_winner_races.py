"""`run` looks for races in the local memory of its winners."""

import os
import shutil

import pytest

needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="no oclgrind")

# The right variant, RACY=0, is by far the slowest on the real device, but for RACY=-1.
KERNEL = """kernel void count(global uint* out) {
  local uint total;
  if (get_local_id(0) == 0) total = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (RACY) ((volatile local uint*)&total)[0] += 1;
  if (!RACY) atomic_inc(&total);
  barrier(CLK_LOCAL_MEM_FENCE);
#ifdef WS_SIMULATED
  SIMULATED;
#else
  for (volatile int i = 0; i < (RACY > 0 ? 0 : RACY ? 100000 : 5000); ++i) {}
#endif
  out[get_global_id(0)] = total > 0;
}
"""


def sweep_of(warpsweep, device, racy, simulated="", **keys):
    warpsweep.write("kernel.cl", KERNEL.replace("  SIMULATED", simulated))
    config = {
        "kernel": {"file": "kernel.cl", "name": "count"},
        "problem": {"n": 1024},
        "parameters": {"RACY": racy},
        "work_group": [32],
        "global_size": "n",
        "arguments": [{"name": "out", "type": "u32", "count": "n", "role": "output"}],
    }
    return warpsweep.sweep(warpsweep.write("study.json", config | keys), device=device)


def race_notes(row):
    return [note for note in row["notes"] if note.startswith("races were not looked for")]


@needs_oclgrind
@pytest.mark.parametrize("size", [1024, 1 << 15])
def test_a_winner_with_a_race_gives_way_to_the_next(warpsweep, cpu, size):
    sweep = sweep_of(warpsweep, cpu, [0, 1], problem={"n": size})
    right, racy = sweep.rows
    assert (right["status"], right["fastest"], race_notes(right)) == ("ok", True, [])
    assert (racy["status"], racy["median_us"], sweep.status) == ("wrong_result", None, 1)
    assert "data race at local memory" in racy["message"]
    assert "kernel.cl:5" in racy["message"]


@needs_oclgrind
def test_a_runner_up_with_a_race_fails_too(warpsweep, cpu):
    assert sweep_of(warpsweep, cpu, [0, -1]).statuses == ["ok", "wrong_result"]


@needs_oclgrind
def test_the_checks_are_bounded_and_the_last_winner_says_so(warpsweep, cpu):
    sweep = sweep_of(warpsweep, cpu, [1, 2, 3, 4, 5, 6])
    assert 1 <= sweep.statuses.count("wrong_result") <= 4
    assert len(race_notes(sweep.rows[sweep.results["verdicts"][0]["best"]])) == 1


@needs_oclgrind
@pytest.mark.parametrize(
    ("simulated", "cause"),
    [
        ("no such statement", "could not run it"),
        ("for (volatile int i = 0; i == 0;) {}", "did not end within 3 s"),
        ("out[1 << 20] = 0", "stopped at: Invalid write"),
    ],
)
def test_a_checker_in_trouble_condemns_nothing(warpsweep, cpu, simulated, cause):
    sweep = sweep_of(warpsweep, cpu, [0], simulated)
    sweep.assert_all_ok()
    assert [cause in note for note in race_notes(sweep.rows[0])] == [True], sweep.rows[0]["notes"]


def test_a_broken_or_missing_checker_leaves_a_note(warpsweep, cpu):
    warpsweep.write("bin/oclgrind", "#!/bin/sh\nexit 1\n").chmod(0o755)
    (warpsweep.folder / "bin/ld").symlink_to(shutil.which("ld"))
    warpsweep.environment["PATH"] = os.fspath(warpsweep.folder / "bin")
    broken = sweep_of(warpsweep, cpu, [1])
    (warpsweep.folder / "bin/oclgrind").unlink()
    missing = sweep_of(warpsweep, cpu, [1])
    assert (broken.statuses, missing.statuses, len(race_notes(broken.rows[0]))) == (["ok"], ["ok"], 1)
    assert "install the package oclgrind" in race_notes(missing.rows[0])[0]


def test_a_kernel_without_local_memory_gets_no_note(warpsweep, cpu):
    warpsweep.write("bin/oclgrind", "#!/bin/sh\nexit 1\n").chmod(0o755)
    warpsweep.environment["PATH"] = f"{warpsweep.folder / 'bin'}:{os.environ['PATH']}"
    assert race_notes(warpsweep.sweep(warpsweep.study("if (i < n) out[i] = in[i];"), device=cpu).rows[0]) == []


def test_a_card_only_points_to_the_check(warpsweep, gpu):
    body = "WS_SHARED float s[32]; s[i % 32] = i; ws_barrier(); if (i < n) out[i] = s[31 - i % 32];"
    row = warpsweep.sweep(warpsweep.study(body), device=gpu).rows[0]
    assert race_notes(row) == ["races were not looked for: 'run --check' does that"]
