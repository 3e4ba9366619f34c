"""Several implementations in one verdict."""

import csv

import pytest

START = '#include "warpsweep/portable.h"\n'
OUT = {"name": "out", "type": "f32", "count": "n", "role": "output"}
IN = {"name": "in", "type": "f32", "count": "n"}
N = {"name": "n", "type": "i32", "value": "n"}


def rivals(warpsweep, **keys):
    plain = """WS_KERNEL void one(WS_GLOBAL float* out, WS_GLOBAL float* in, int n) {
      if (ws_global_id(0) < n) out[ws_global_id(0)] = 2 * in[ws_global_id(0)];
    }"""
    many = """WS_KERNEL void many(int n, WS_GLOBAL float* in, WS_GLOBAL float* out) {
      for (int i = ITEMS * ws_global_id(0), end = min(i + ITEMS, n); i < end; ++i) out[i] = FACTOR * in[i];
    }"""
    warpsweep.write("plain.cl", START + plain)
    warpsweep.write("many.cl", START + many)
    other = {
        "kernel": {"file": "many.cl", "name": "many"},
        "arguments": [N, IN, OUT],
        "groups": "ceil_div(n, ITEMS * WG_X)",
    }
    config = {
        "problem": {"n": [1000, 2000]},
        "arguments": [OUT, IN, N],
        "global_size": "n",
        "work_group": [32],
        "baseline": {"rival": "coarse", "ITEMS": 3},
        "rivals": {
            "plain": {"kernel": {"file": "plain.cl", "name": "one"}, "work_group": [32, 64]},
            "coarse": {**other, "parameters": {"ITEMS": [2]}, "defines": {"FACTOR": 2}},
            "wrong": {**other, "parameters": {"FACTOR": 3, "ITEMS": "range(1, 6)"}},
        },
    }
    return warpsweep.write("study.json", {**config, **keys})


def test_rivals_share_a_verdict_and_are_held_against_the_first(warpsweep, device):
    sweep = warpsweep.sweep(rivals(warpsweep), "--set", "n=1000", device=device)
    seen = [(*row["parameters"].values(), row["status"], row["baseline"]) for row in sweep.rows]
    assert seen == [
        *[("plain", "", "", "ok", False)] * 2,
        ("coarse", 2, "", "ok", False),
        *[("wrong", items, 3, "wrong_result", False) for items in range(1, 6)],
        ("coarse", 3, "", "ok", True),
    ]
    [verdict] = sweep.results["verdicts"]
    assert "what you have, 32 rival=coarse ITEMS=3" in verdict["reason"]
    with (sweep.folder / "results.csv").open() as file:
        assert [row["parameters.rival"] for row in csv.DictReader(file)].count("plain") == 2


def test_the_other_commands_take_rivals(warpsweep, cpu):
    config = rivals(warpsweep)
    assert warpsweep.json("run", config, "--dry-run", "--set", "ITEMS=3,4") == {"variants": 12}
    sweep = warpsweep.sweep(config, "--search", "guided", "--budget", 4, device=cpu, out="r")
    assert (len(sweep.rows), len(sweep.results["verdicts"])) == (8, 2)
    for command in ["report", "r", "--format", "dispatch"], ["compare", "r", "r"], ["plot", "r"]:
        done = warpsweep(*command)
        assert done.returncode == 0 or "matplotlib" in done.stderr, done.stderr
    shown = warpsweep("occupancy", config, "--device", cpu)
    assert shown.returncode != 2, shown.stderr


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"rivals": {"a": {"problem": {}}, "b": {}}}, "rivals.a: unknown key 'problem'"),
        ({"baseline": {"rival": "corse"}}, "did you mean 'coarse'?"),
        ({"baseline": {"ITEMS": 2}}, "unknown axis 'ITEMS'"),
        ({"let": {"rival": 1}}, "'rival' is already taken"),
    ],
)
def test_bad_configs(warpsweep, keys, words):
    done = warpsweep("run", rivals(warpsweep, **keys), "--dry-run")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
