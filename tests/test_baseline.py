"""The variant in use today is always measured, and the others are held against it."""

import pytest

# The time grows with STEPS.
BODY = "float x = in[i]; for (int k = 0; k < STEPS; ++k) x = sqrt(x + 1); out[i] = x == 7 ? x : in[i];"


def study(warpsweep, baseline, **keys):
    return warpsweep.study(BODY, problem={"n": 1024}, parameters={"STEPS": [0, 1, 4000]}, baseline=baseline, **keys)


def test_every_row_has_its_speedup_and_the_verdict_says_the_gain(warpsweep, cpu):
    sweep = warpsweep.sweep(study(warpsweep, {"STEPS": 4000}), device=cpu)
    assert [row["baseline"] for row in sweep.rows] == [False, False, True]
    for row in sweep.rows:
        assert row["speedup"] == pytest.approx(sweep.rows[2]["median_us"] / row["median_us"])
    verdict = sweep.results["verdicts"][0]
    assert f"{sweep.rows[verdict['best']]['speedup']:.2f}\u00d7 faster than what you have" in verdict["reason"]
    assert "baseline" in warpsweep("report", sweep.folder).stdout


@pytest.mark.parametrize(
    "flags", [["--budget", 1], ["--budget", 1, "--search", "guided"], ["--time-budget", 0]], ids=str
)
def test_no_budget_axis_or_constraint_leaves_it_out(warpsweep, cpu, flags):
    config = study(warpsweep, {"STEPS": "n // 512", "work_group": 16}, constraints=["WG_X >= 32"])
    rows = warpsweep.sweep(config, *flags, device=cpu).rows
    assert [(row["parameters"], row["work_group"], row["speedup"]) for row in rows] == [({"STEPS": 2}, "16", 1)]
    assert warpsweep.json("run", config, "--dry-run") == {"variants": 4}


def test_a_baseline_that_cannot_run_gives_no_speedup(warpsweep, cpu):
    sweep = warpsweep.sweep(study(warpsweep, {"work_group": 2**20}), "--set", "STEPS=0", device=cpu)
    assert [row["speedup"] for row in sweep.rows] == [None, None]
    assert "has the status skipped" in sweep.results["verdicts"][0]["reason"]


@pytest.mark.parametrize(
    ("baseline", "words"),
    [({"STEP": 1}, "STEPS"), ({"n": 4}, "part of the problem"), ({"STEPS": [1, 2]}, "one value"), ("32", "object")],
    ids=str,
)
def test_a_bad_baseline_is_named(warpsweep, baseline, words):
    done = warpsweep("run", study(warpsweep, baseline), "--dry-run")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
