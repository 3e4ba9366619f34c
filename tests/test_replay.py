"""Recorded spaces, and the searches that are replayed on them."""

import gzip
import json
import math
from itertools import product

import pytest

AXES = {
    "block_size_x": [16 * i for i in range(1, 17)],
    "TILE": list(range(1, 9)),
    "UNROLL": [1, 2, 4, 8],
    "PAD": [0, 1],
}
BEST = {"block_size_x": 96, "TILE": 5, "UNROLL": 2, "PAD": 1}


def times_ms():
    """They rise with the distance from BEST. Large groups with large tiles fail."""
    for values in product(*AXES.values()):
        variant = dict(zip(AXES, values, strict=True))
        distance = sum(abs(math.log((variant[name] + 1) / (BEST[name] + 1))) for name in AXES)
        yield variant, None if variant["block_size_x"] * variant["TILE"] > 1500 else 2 + distance


def cache():
    entries = {
        ",".join(map(str, variant.values())): {**variant, "time": time or "RuntimeFailedConfig", "compile_time": 500}
        for variant, time in times_ms()
    }
    return {"device_name": "A card", "kernel_name": "blur", "tune_params_keys": list(AXES), "cache": entries}


def t4(unit="miliseconds", scale=1):
    results = [
        {
            "configuration": variant,
            "times": {"compilation": 500 * scale, "runtimes": [time * scale] if time else []},
            "invalidity": "correct" if time else "runtime",
            "correctness": 1,
            "measurements": [{"name": "time", "value": time * scale if time else "RuntimeFailedConfig", "unit": ""}],
        }
        for variant, time in times_ms()
    ]
    return {"schema_version": "1.0.0", "metadata": {"timeunit": unit}, "results": results}


def replay(warpsweep, file, *flags):
    return warpsweep.json("run", "--replay", file, "--out", f"out{next(warpsweep.numbers)}", *flags)


def winner(results):
    return results["rows"][results["verdicts"][0]["best"]]


FILES = {
    "cache": lambda: json.dumps(cache()),
    "a cache that its tuner did not close": lambda: json.dumps(cache())[:-2] + ",\n",
    "a cache with NaN": lambda: json.dumps({"rate": [math.nan, -math.inf, 'a \\" NaN'], **cache()}),
    "t4": lambda: json.dumps(t4()),
    "t4 in seconds": lambda: json.dumps(t4("seconds", 0.001)),
    "t4 with a BOM, gzipped": lambda: gzip.compress(json.dumps(t4()).encode("utf-8-sig")),
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_winner(warpsweep, form):
    results = replay(warpsweep, warpsweep.write("space.json", FILES[form]()))
    best = winner(results)
    assert (best["parameters"], best["work_group"], results["replayed"].endswith("space.json")) == (BEST, "96", True)
    assert (best["median_us"], best["compile_s"]) == pytest.approx((2000, 0.5))
    assert [row["status"] for row in results["rows"]].count("fault") == sum(time is None for _, time in times_ms())


def test_our_own_results_replay_in_either_format(warpsweep, cpu):
    sweep = warpsweep.sweep(warpsweep.study("if (i < n) out[i] = in[i];", work_group=[16, 32, 64]), device=cpu)
    exported = warpsweep.write("t4.json", warpsweep("report", sweep.folder, "--format", "t4").stdout)
    for recording in (sweep.folder, exported):
        rows = replay(warpsweep, recording)["rows"]
        assert {row["work_group"]: row["median_us"] for row in rows} == pytest.approx(
            {row["work_group"]: row["median_us"] for row in sweep.rows}
        )


def test_report_and_compare_read_recordings(warpsweep):
    files = warpsweep.write("cache.json", cache()), warpsweep.write("t4.json", t4())
    assert "96 TILE=5 UNROLL=2 PAD=1 is fastest at 2.00 ms" in " ".join(warpsweep("report", files[0]).stdout.split())
    comparison = warpsweep.json("compare", *files)
    assert (len(comparison["rows"]), comparison["regressions"]) == (1024, 0)
    slower = warpsweep("compare", files[0], warpsweep.write("slower.json", t4(scale=2)), "--json")
    assert json.loads(slower.stdout)["regressions"] == sum(time is not None for _, time in times_ms())


@pytest.mark.parametrize(
    ("change", "words"),
    [({"kernel_name": "sharpen"}, "different kernels"), ({"problem_size": [64]}, "different sizes")],
)
def test_recordings_of_unlike_work_are_not_compared(warpsweep, change, words):
    first = cache() | {"problem_size": [4096]}
    done = warpsweep("compare", warpsweep.write("a.json", first), warpsweep.write("b.json", first | change))
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_our_export_keeps_its_conditions_and_that_it_is_unfinished(warpsweep, cpu):
    sweep = warpsweep.sweep(warpsweep.study("if (i < n) out[i] = in[i];"), "--cache", "warm", device=cpu)
    unfinished = warpsweep.write("results.json", sweep.results | {"complete": False})
    exported = warpsweep.write("t4.json", warpsweep("report", unfinished, "--format", "t4").stdout)
    results = json.loads(warpsweep("report", exported, "--json").stdout)
    (row,) = results["rows"]
    assert (results["complete"], row["cache"], row["timing"]) == (False, "warm", sweep.rows[0]["timing"])


def test_a_t4_result_keeps_its_own_unit_and_its_correctness(warpsweep):
    def result(time, unit, correctness=True):
        measurements = [{"name": "time", "value": time, "unit": unit}]
        fields = {"times": {"runtimes": [time]}, "invalidity": "correct", "correctness": correctness}
        return {"configuration": {"a": time}, "measurements": measurements, **fields}

    space = warpsweep.write("t4.json", {"results": [result(900, "us"), result(2, "ms"), result(0.1, "ms", False)]})
    assert [row["median_us"] for row in warpsweep.json("report", space)["rows"]] == [900, 2000, None]


def test_the_least_energy_wins_wherever_a_winner_is_named(warpsweep):
    entries = {str(x): {"block_size_x": x, "time": x / 32, "watts": watts} for x, watts in ((32, 300), (64, 100))}
    space = warpsweep.write("cache.json", {"tune_params_keys": ["block_size_x"], "cache": entries})
    results = warpsweep.json("run", "--replay", space, "--objective", "energy", "--out", "r")
    assert (winner(results)["work_group"], winner(results)["energy_j"]) == ("64", pytest.approx(0.2))
    exported = warpsweep.write("t4.json", warpsweep("report", "r", "--format", "t4").stdout)
    assert winner(warpsweep.json("report", exported))["work_group"] == "64"
    assert "did not change: 64" in warpsweep("compare", "r", "r").stdout


def rows_of_cache(warpsweep, keys, entries, **heading):
    cache = {"tune_params_keys": keys, **heading, "cache": {str(i): entry for i, entry in enumerate(entries)}}
    return warpsweep.json("report", warpsweep.write("cache.json", cache))


@pytest.mark.parametrize(
    ("figures", "energy_j", "watts"),
    [
        ({"nvml_energy": 0.45, "nvml_power": 150}, 0.45, 150),  # Its joules go by the mean time, 3 ms.
        ({"nvml_energy": 0.4}, 0.4, 200),
        ({"amdsmi_power": 150}, 0.3, 150),
        ({"nvml_energy": 0.4, "nvml_power": 200, "ps_energy": 0.5}, 0.5, 250),
        ({"rapl_energy": 0.1, "rocm_energy": 0.4}, 0.4, 200),
        ({"tegra_energy": 0, "tegra_power": math.nan}, None, None),
        ({}, None, None),
    ],
)
def test_a_cache_keeps_its_observers_energy(warpsweep, figures, energy_j, watts):
    entry = {"block_size_x": 32, "power": 7, "time": 3, "times": [2, 2, 5], **figures}
    (row,) = rows_of_cache(warpsweep, ["block_size_x", "power"], [entry])["rows"]
    assert (row["energy_j"], row["watts"]) == (pytest.approx(energy_j), pytest.approx(watts))


def test_a_cache_keeps_its_objective_through_an_export_and_a_replay(warpsweep):
    entries = [
        {"block_size_x": 32, "time": 1, "nvml_energy": 0.3, "ps_energy": 0.1},
        {"block_size_x": 64, "time": 2, "nvml_energy": 0.2, "ps_energy": 0.4},
        {"block_size_x": 96, "__error__": "CompilationFailedConfig"},
        {"block_size_x": 2048, "__error__": "InvalidConfig"},
    ]
    read = rows_of_cache(warpsweep, ["block_size_x"], entries, objective=["nvml_energy"])
    exported = warpsweep.write("t4.json", warpsweep("report", "cache.json", "--format", "t4").stdout)
    for results in read, warpsweep.json("report", exported), replay(warpsweep, "cache.json", "--objective", "energy"):
        assert (winner(results)["work_group"], winner(results)["energy_j"]) == ("64", 0.2)
        assert sorted(row["status"] for row in results["rows"]) == ["compile_error", "ok", "ok", "skipped"]


@pytest.mark.parametrize(
    ("parameters", "shape"),
    [
        ({"block_size_y": 4}, "256x4"),
        ({"BLOCK_SIZE_X": 16.0, "block_size_y": "8", "block_size_z": 2}, "16x8x2"),
        ({"tile": 4}, "256"),
    ],
)
def test_a_cache_has_the_shape_that_kernel_tuner_launched(warpsweep, parameters, shape):
    (row,) = rows_of_cache(warpsweep, list(parameters), [{**parameters, "time": 1}])["rows"]
    assert (row["work_group"], "block_size_names" in str(row["notes"])) == (shape, "tile" in parameters)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_guided_search_finds_the_best_with_a_tenth_of_the_tries_and_repeats(warpsweep, seed):
    flags = (warpsweep.write("cache.json", cache()), "--search", "guided", "--budget", 100, "--seed", seed, "--jobs", 4)
    results = replay(warpsweep, *flags)
    assert (len(results["rows"]), winner(results)["parameters"]) == (100, BEST)
    assert replay(warpsweep, *flags)["rows"] == results["rows"]


def test_a_time_budget_goes_by_the_recorded_compiles(warpsweep):
    space = warpsweep.write("cache.json", cache())
    counts = [len(replay(warpsweep, space, "--time-budget", 10, "--jobs", jobs)["rows"]) for jobs in (1, 4)]
    assert counts == pytest.approx([20, 80], abs=4)


def test_variants_that_shared_a_compile_pay_for_it_once(warpsweep, cpu):
    study = warpsweep.study("if (i < n) out[i] = TWO * in[i];", work_group=[8, 16, 32], parameters={"TWO": [2, 2.0001]})
    recorded = warpsweep.sweep(study, device=cpu).results
    recorded["rows"] = [row | {"compile_s": 100} for row in recorded["rows"]]
    rows = json.loads(warpsweep("run", "--replay", warpsweep.write("r.json", recorded), "--jobs", 1, "--json").stdout)
    assert max(row["measured_at_s"] for row in rows["rows"]) == pytest.approx(200, abs=1)


def test_merged_replays_stay_replays(warpsweep):
    space = warpsweep.write("cache.json", cache())
    for shard in 0, 1:
        warpsweep("run", "--replay", space, "--shard", f"{shard}/2", "--out", f"shard{shard}")
    done = warpsweep("merge", "shard0", "shard1", "--out", "merged", "--json")
    results = json.loads(done.stdout)
    assert (results["replayed"], winner(results)["parameters"], "--resume" in done.stderr) == (str(space), BEST, False)


def test_a_search_stops_by_itself_and_says_how_sure_it_is(warpsweep):
    results = replay(warpsweep, warpsweep.write("cache.json", cache()), "--stop-early")
    assert (len(results["rows"]) < 300, winner(results)["parameters"]) == (True, BEST)
    assert "with 95% confidence" in winner(results)["notes"][0]
    assert winner(results)["notes"] == [winner(results)["stop_note"]]
    assert winner(replay(warpsweep, "out0"))["notes"] == []
    for row in results["rows"]:  # As version 0.1 saved them.
        del row["stop_note"], row["passing_fault"]
    assert winner(replay(warpsweep, warpsweep.write("older.json", results)))["notes"] == []


def test_an_earlier_result_starts_the_search(warpsweep):
    earlier = warpsweep.write("t4.json", t4())
    results = replay(warpsweep, warpsweep.write("cache.json", cache()), "--start-from", earlier, "--budget", 4)
    assert winner(results)["parameters"] == BEST


def test_a_live_search_starts_from_another_size(warpsweep, cpu):
    study = warpsweep.study("if (i < n) out[i] = in[i];", work_group=list(range(1, 30)))
    earlier = warpsweep.sweep(study, "--work-group", "7,9", device=cpu)
    later = warpsweep.sweep(study, "--set", "n=500", "--start-from", earlier.folder, "--budget", 4, device=cpu)
    assert {"7", "9"} <= {row["work_group"] for row in later.rows}
    done = warpsweep("run", study, "--start-from", warpsweep.write("cache.json", cache()), "--device", cpu)
    assert (done.returncode, "none of its rows" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (t4("fortnights"), "'fortnights', is unknown"),
        ({"results": []}, "no rows"),
        ({"tune_params_keys": [], "cache": {"": {"time": "2.5"}}}, "should be a number"),
        ({"results": [{}]}, "configuration"),
    ],
)
def test_a_bad_recording_is_named_with_its_cause(warpsweep, content, words):
    done = warpsweep("run", "--replay", warpsweep.write("bad.json", content))
    assert (done.returncode, "bad.json" in done.stderr, words in done.stderr) == (2, True, True), done.stderr
