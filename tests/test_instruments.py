"""--timing kernel and --energy."""

import pytest
from conftest import ROOT

TIMING = ROOT / "scripts/bench/timing.json"


@pytest.mark.alone
def test_the_cards_stamps_read_a_spin_within_a_microsecond(warpsweep, cuda):
    spin = (TIMING, "--set", "kind=spin", "--set", "us=10")
    stamped = warpsweep.sweep(*spin, "--timing", "kernel", device=cuda)
    (row,) = stamped.rows
    assert (row["timing"], row["median_us"]) == ("kernel", pytest.approx(10, abs=1))
    by_events = warpsweep.sweep(*spin, device=cuda)
    assert "timed in different ways" in warpsweep("compare", stamped.folder, by_events.folder).stderr


@pytest.mark.alone
def test_stamps_span_all_the_steps(warpsweep, cuda):
    arguments = ("bitonic", "--set", "method=merge_path", "--set", "KEY_BITS=3", "--work-group", 128)
    (by_events,), (stamped,) = (
        warpsweep.sweep(*arguments, "--timing", each, device=cuda).rows for each in ("events", "kernel")
    )
    assert stamped["median_us"] == pytest.approx(by_events["median_us"], rel=0.1)


@pytest.mark.alone
def test_energy_repeats_and_picks_the_winner(warpsweep, gpu):
    body = "float x = in[i]; for (int k = 0; k < 4000 * TURNS; ++k) x = x * x - 1.5f; out[i] = x;"
    study = warpsweep.study(
        body, problem={"n": 2**20}, parameters={"TURNS": [1, 2], "TWIN": [0, 1]}, verify=False, work_group=256
    )
    sweep = warpsweep.sweep(study, "--objective", "energy", "--no-explain", device=gpu, explain=True)  # With its final.
    joules = [row["energy_j"] for row in sweep.rows]
    assert joules == pytest.approx([row["watts"] * row["median_us"] / 1e6 for row in sweep.rows])
    assert joules[3] == pytest.approx(joules[2], rel=0.02)
    assert joules[3] == pytest.approx(2 * joules[1], rel=0.15)
    assert [len(row.get("samples_watts", [])) >= 7 for row in sweep.rows] == [True, True, False, False]
    assert sweep.results["verdicts"][0]["best"] == joules.index(min(joules))


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--energy"], "energy counter"), (["--objective", "energy"], "energy counter"), (["--timing", "kernel"], "CUDA")],
)
def test_a_device_without_the_instrument_says_so_before_it_starts(warpsweep, cpu, flags, words):
    done = warpsweep("run", warpsweep.study("out[i] = 1;"), "--device", cpu, "--out", "r", *flags)
    assert (done.returncode, words in done.stderr, (warpsweep.folder / "r").exists()) == (3, True, False)


def test_a_card_without_an_energy_counter_says_so(warpsweep, fake_cuda):
    done = warpsweep("run", warpsweep.study("out[i] = 1;"), "--device", "cuda", "--energy")
    assert (done.returncode, "--energy needs the energy counter of cuda:0" in done.stderr) == (3, True)
