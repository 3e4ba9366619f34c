"""`compare`, on saved results."""

import json

import pytest
from test_reports import REFERENCE


def altered(warpsweep, change):
    results = json.loads((REFERENCE / "results.json").read_text())
    change(results["rows"])
    results["verdicts"] = []
    return warpsweep.write("altered/results.json", results).parent


def test_compare_finds_a_regression_and_the_new_winner(warpsweep):
    def slow_the_winner(rows):
        winner = min(rows[:5], key=lambda row: row["median_us"])
        winner["samples_us"] = [time * 1.2 for time in winner["samples_us"]]
        del rows[10:]

    slower = altered(warpsweep, slow_the_winner)
    done = warpsweep("compare", REFERENCE, slower, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["regressions"], answer["only_in_a"]) == (1, 1, 20)
    (row,) = [row for row in answer["rows"] if row["change"] != "same"]
    assert (row["change"], row["ratio"]) == ("slower", pytest.approx(1.2))
    assert row["ratio_low"] < 1.2 < row["ratio_high"]
    assert [winner["changed"] for winner in answer["winners"]] == [True, False]
    assert warpsweep("compare", REFERENCE, slower, "--threshold", "25").returncode == 0
    back = warpsweep("compare", slower, REFERENCE)
    assert (back.returncode, "faster" in back.stdout, "The winner changed" in back.stdout) == (0, True, True)


def test_a_row_that_broke_is_a_regression_and_no_common_row_is_an_error(warpsweep):
    broken = altered(warpsweep, lambda rows: rows[0].update(status="wrong_result", samples_us=[], median_us=None))
    assert warpsweep("compare", REFERENCE, broken).returncode == 1
    assert warpsweep("compare", REFERENCE, REFERENCE.with_name("cuda-probe")).returncode == 2


def compared(warpsweep, a, b):
    done = warpsweep("compare", a, b, "--json")
    return done.returncode, json.loads(done.stdout)


def without_time(row, status):
    row.update(status=status, samples_us=[], median_us=None)


def test_a_winner_that_broke_has_changed(warpsweep):
    broken = altered(warpsweep, lambda rows: without_time(rows[4], "wrong_result"))
    status, answer = compared(warpsweep, REFERENCE, broken)
    assert status == 1
    assert [answer["winners"][0][key] for key in ("a", "b", "changed")] == ["256", "32x8", True]


def test_rows_without_a_time_are_never_the_same(warpsweep):
    skipped = altered(warpsweep, lambda rows: without_time(rows[0], "skipped"))
    status, answer = compared(warpsweep, REFERENCE, skipped)
    assert (status, answer["rows"][0]["change"]) == (1, "broken")
    status, answer = compared(warpsweep, REFERENCE.with_name("opencl"), skipped)
    assert answer["rows"][0]["change"] == "untimed"

    only_checked = altered(warpsweep, lambda rows: [without_time(row, "ok") for row in rows])
    status, answer = compared(warpsweep, REFERENCE, only_checked)
    assert (status, "no row was timed in both" in answer["error"]) == (2, True)


def test_each_device_has_its_own_noise(warpsweep):
    def with_a_cpu(name, gpu_factor, cpu_times_us, complete):
        results = json.loads((REFERENCE / "results.json").read_text())
        results["devices"].append({**results["devices"][0], "id": "opencl:0", "is_gpu": False})
        on_gpu, *on_cpu = results["rows"][:4]
        on_gpu["samples_us"] = [time * gpu_factor for time in on_gpu["samples_us"]]
        for row, time_us in zip(on_cpu, cpu_times_us, strict=True):
            row.update(device="opencl:0", samples_us=[time_us] * 7)
        return warpsweep.write(name, {**results, "rows": [on_gpu, *on_cpu], "verdicts": [], "complete": complete})

    a, b = with_a_cpu("a.json", 1, [2, 1000, 1000], True), with_a_cpu("b.json", 1.4, [6, 1400, 1600], False)
    status, answer = compared(warpsweep, a, b)
    assert (status, answer["complete"]) == (1, False)
    assert [(row["change"], row["threshold_ratio"], row["regression"]) for row in answer["rows"]] == [
        ("slower", 1.05, True),
        ("same", 1.5, False),
        ("slower", 1.5, False),
        ("slower", 1.5, True),
    ]


def test_the_two_back_ends_of_the_reference_card_can_be_compared(warpsweep):
    answer = json.loads(warpsweep("compare", REFERENCE, REFERENCE.with_name("opencl"), "--json").stdout)
    assert len(answer["rows"]) == 30
    assert {(row["a"]["device"][:4], row["b"]["device"][:6]) for row in answer["rows"]} == {("cuda", "opencl")}


@pytest.mark.alone
def test_two_runs_of_the_same_thing_raise_no_alarm(warpsweep, gpu):
    first, second = (warpsweep.sweep(device=gpu).folder for _ in range(2))
    assert warpsweep.json("compare", first, second)["regressions"] == 0


def test_a_row_whose_energy_was_not_read_yet_cannot_win(warpsweep):
    results = json.loads((REFERENCE / "results.json").read_text())
    for number, row in enumerate(results["rows"]):
        row |= {"objective": "energy"} | ({"watts": 100, "energy_j": row["median_us"] / 1e4} if number else {})
    unfinished = warpsweep.write("unfinished.json", results)
    done = warpsweep("compare", unfinished, unfinished)
    assert (done.returncode, "The winner did not change: 256" in done.stdout) == (0, True), done.stderr
