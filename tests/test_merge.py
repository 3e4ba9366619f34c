"""`run --shard`, `merge`, and the race of the shards' finalists."""

import json

import pytest


def split(warpsweep, device, count, offsets=(0, 0, 0, 0, 0, 0)):
    """Variant k adds offsets[k] to its output. It is a value, so that one compile serves all."""
    warpsweep.study("if (i < 1000) out[i] = in[i] + n;")
    config = json.loads((warpsweep.folder / "study.json").read_text())
    config["arguments"][2]["value"] = f"{list(offsets)}[k]"
    warpsweep.write("study.json", {**config, "parameters": {"k": list(range(len(offsets)))}})
    return [
        warpsweep.sweep("study.json", "--shard", f"{index}/{count}", device=device, out=f"shard-{index}")
        for index in range(count)
    ]


def rewrite(warpsweep, shard):
    warpsweep.write(shard.folder / "results.json", shard.results)


def merge(warpsweep, *indexes):
    done = warpsweep("merge", *(f"shard-{index}" for index in indexes), "--out", "merged", "--json")
    return done, json.loads(done.stdout)


def race(warpsweep, device):
    return warpsweep.sweep("study.json", "--resume", device=device, out="merged")


def move_to_another_card(warpsweep, shard, times_us):
    shard.results["devices"][0].update(id="opencl:7", uuid="another")
    for row, time_us in zip(shard.rows, times_us, strict=True):
        row.update(device="opencl:7", samples_us=[time_us] * 7, median_us=time_us)
    rewrite(warpsweep, shard)


def test_merging_keeps_every_row_and_claims_no_more_than_it_knows(warpsweep, cpu):
    shards = split(warpsweep, cpu, 2)
    move_to_another_card(warpsweep, shards[1], [2e6, 1e-3, 3e6])
    done, merged = merge(warpsweep, 1, 0)
    assert (done.returncode, merged["complete"]) == (0, True)
    assert [(row["parameters"]["k"], row["shard"], row["status"]) for row in merged["rows"]] == [
        (k, k % 2, "ok") for k in range(6)
    ]
    assert [row["samples_us"] for row in merged["rows"][::2]] == [row["samples_us"] for row in shards[0].rows]
    assert merged["shards"]["1/2"] == "opencl:7 another"
    [verdict] = merged["verdicts"]
    assert (verdict["best"], verdict["complete"]) == (3, False)
    assert "several cards" in verdict["reason"]
    assert "only within each shard" in verdict["reason"]
    assert json.loads((warpsweep.folder / "merged" / "results.json").read_text()) == merged


@pytest.mark.alone
def test_a_slow_cards_finalist_is_raced_and_its_losers_are_not(warpsweep, device):
    shards = split(warpsweep, device, 2)
    move_to_another_card(warpsweep, shards[1], [2e6, 1e6, 3e6])
    merge(warpsweep, 1, 0)
    raced = race(warpsweep, device)
    raced.assert_all_ok()
    assert [(row["shard"], row["median_us"] < 1e6) for row in raced.rows[1::2]] == [
        (1, False),
        (None, True),
        (1, False),
    ]
    assert {(row["device"], row["verified"]) for row in raced.rows} == {(device, "agreement")}
    [verdict] = raced.results["verdicts"]
    assert verdict["complete"]
    assert raced.rows[verdict["best"]]["shard"] is None
    assert "several cards" not in verdict["reason"]
    assert race(warpsweep, device).rows == raced.rows


def test_the_race_overturns_a_shards_own_majority(warpsweep, device):
    shards = split(warpsweep, device, 2, offsets=[0, 5, 0, 5, 0, 0])
    assert [row["status"] for row in shards[1].rows] == ["ok", "ok", "wrong_result"]
    for row, time_us in zip(shards[1].rows, [1e-3, 1e6], strict=False):  # A wrong leader, and a wrong loser.
        row.update(samples_us=[time_us] * 7, median_us=time_us)
    rewrite(warpsweep, shards[1])
    merge(warpsweep, 0, 1)
    raced = race(warpsweep, device)
    assert [row["status"] for row in raced.rows] == ["ok", "wrong_result", "ok", "wrong_result", "ok", "ok"]
    assert raced.status == 1


def test_gaps_are_named_and_the_race_fills_them(warpsweep, cpu):
    shards = split(warpsweep, cpu, 4)
    shards[0].results.update(complete=False, rows=shards[0].rows[:1], verdicts=[])
    rewrite(warpsweep, shards[0])
    done, merged = merge(warpsweep, 0, 3)
    assert (done.returncode, merged["complete"], len(merged["rows"])) == (1, False, 2)
    assert merged["notes"] == ["shard 0/4 is unfinished, in shard-0", "shards 1/4 to 2/4 are missing"]
    assert all(note in done.stderr for note in merged["notes"])
    raced = race(warpsweep, cpu)
    raced.assert_all_ok()
    assert (len(raced.rows), raced.results["complete"], raced.results["notes"]) == (6, True, [])


def test_problems_keep_their_order(warpsweep, cpu):
    warpsweep.study("if (i < 1000) out[i] = in[i] + n;", problem={"n": [1003, 1000, 1001, 1002]})
    for index in range(2):
        warpsweep.sweep("study.json", "--shard", f"{index}/2", device=cpu, out=f"shard-{index}")
    assert [row["problem"]["n"] for row in merge(warpsweep, 1, 0)[1]["rows"]] == [1003, 1000, 1001, 1002]


def test_finalists_are_raced_though_the_time_budget_is_spent(warpsweep, cpu):
    warpsweep.study("if (i < 1000) out[i] = in[i] + n;", parameters={"k": list(range(6))})
    for index in range(2):
        warpsweep.sweep("study.json", "--time-budget", 0, "--shard", f"{index}/2", device=cpu, out=f"shard-{index}")
    merge(warpsweep, 0, 1)
    raced = warpsweep.sweep("study.json", "--time-budget", 0, "--resume", device=cpu, out="merged")
    assert [(row["shard"], row["verified"]) for row in raced.rows] == [(None, "agreement")] * 2


def test_shards_of_different_sweeps_are_refused(warpsweep, cpu):
    shard = split(warpsweep, cpu, 2)[1]
    original = json.dumps(shard.results)
    for complaint, change in {
        "card model": lambda results: results["devices"][0].update(name="Other"),
        "driver or compiler": lambda results: results["devices"][0].update(compiler="0"),
        "seed=2": lambda results: results["options"].update(seed=2),
        "list of studies": lambda results: results["studies"][0].update(name="other"),
        "in the config from study.json": lambda results: results["studies"][0]["config"].update(global_size=1),
        "in kernel.cl": lambda results: results["studies"][0]["files"].update({"kernel.cl": "edited"}),
        "in moved/kernel.cl": lambda results: results["studies"][0].update(files={"moved/kernel.cl": "edited"}),
        "is one of 3": lambda results: results["options"].update(shard="1/3"),
        "shard 0/2 is repeated": lambda results: results["options"].update(shard="0/2"),
        "is not I/N": lambda results: results["options"].update(shard="2/2"),
    }.items():
        shard.results = json.loads(original)
        change(shard.results)
        rewrite(warpsweep, shard)
        done, _ = merge(warpsweep, 0, 1)
        assert done.returncode == 2, complaint
        assert complaint in done.stderr
        assert not (warpsweep.folder / "merged").exists()


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("merge shard-0 shard-1 --out merged", "already holds results"),
        ("merge merged shard-1 --out again", "is merged already"),
        ("run study.json --device CPU --resume --out merged --seed 2", "differs from them in the options"),
        ("run study.json --device CPU --resume --out merged --shard 0/2", "leave out --shard"),
    ],
)
def test_merged_results_are_never_lost(warpsweep, cpu, command, complaint):
    split(warpsweep, cpu, 2, offsets=[0, 0])
    _, merged = merge(warpsweep, 0, 1)
    done = warpsweep(*command.replace("CPU", cpu).split())
    assert done.returncode == 2
    assert complaint in done.stderr
    assert json.loads((warpsweep.folder / "merged" / "results.json").read_text()) == merged
