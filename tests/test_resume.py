"""Nothing measured is lost, and old timings are never reused for something else."""

import gzip
import json
import os
import re
import resource
import signal
from itertools import chain, count

import pytest
from test_faults import wait_for

BODY = "if (i < n) out[i] = in[i] + OFFSET + (v == 2);"


@pytest.fixture
def config(warpsweep):
    warpsweep.write("offset.h", "#define OFFSET 1\n")
    return warpsweep.study(
        BODY, '#include "offset.h"', problem={"n": list(range(1000, 1006))}, parameters={"v": [0, 1, 2]}
    )


def command(config, device):
    return (
        "run",
        config,
        "--device",
        device,
        "--out",
        "out",
        "--no-explain",
        "--final-time",
        "0",
        "--samples",
        "20",
        "--json",
    )


def timed_rows(results):
    return {
        (row["problem"]["n"], row["variant"]): row["samples_us"] for row in results["rows"] if row["status"] == "ok"
    }


def assert_whole(done):
    results = json.loads(done.stdout)
    assert (done.returncode, results["complete"]) == (1, True)
    assert [row["status"] for row in results["rows"]] == ["ok", "ok", "wrong_result"] * 6
    assert [row["problem"]["n"] for row in results["rows"][::3]] == list(range(1000, 1006))
    return results


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_run_can_be_read_and_resumed(warpsweep, cpu, config, ending, status):
    run = warpsweep.start(*command(config, cpu))
    journal = warpsweep.folder / "out/journal.jsonl"
    wait_for(lambda: journal.exists() and '"finished"' in journal.read_text())
    run.send_signal(signal.SIGSTOP)  # Or it could finish while the rival starts.
    rival = warpsweep(*command(config, cpu), "--resume")
    run.send_signal(ending)
    run.send_signal(signal.SIGCONT)
    assert "another run is writing" in rival.stderr
    run.communicate()
    assert run.returncode == status
    assert (warpsweep.folder / "out/results.json").exists() == (ending == signal.SIGINT)

    partial = warpsweep.json("report", "out")
    assert not partial["complete"]
    assert "not complete" in warpsweep("report", "out").stdout
    assert warpsweep(*command(config, cpu)).returncode == 2
    resumed = assert_whole(warpsweep(*command(config, cpu), "--resume"))
    assert timed_rows(resumed)[1000, 0] == timed_rows(partial)[1000, 0]
    assert not journal.exists()


def test_a_full_disk_at_any_point_loses_only_the_last_line(warpsweep, device, config):
    warpsweep.sweep(config, "--set", "n=1000", device=device)  # The compiler's files are written while there is room.
    journal = warpsweep.folder / "out/journal.jsonl"
    for limit_bytes in chain([4000, 9000], count(24000, 8000)):
        run = warpsweep.start(*command(config, device), "--resume")
        wait_for(journal.exists)
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (limit_bytes, resource.RLIM_INFINITY))
        stderr = run.communicate()[1]
        assert (run.returncode, "cannot write" in stderr) == (3, True), stderr
        # A variant that the majority has outvoted so far does not win in the meantime.
        assert not any(row["fastest"] for row in warpsweep.json("report", "out")["rows"] if row["status"] != "ok")
        # A slow machine saves unfinished rows more often, and so needs more room to finish a problem.
        if limit_bytes >= 24000 and re.search(r'"finished".*\n', journal.read_text()):
            break
    before = timed_rows(warpsweep.json("report", "out"))
    after = timed_rows(assert_whole(warpsweep(*command(config, device), "--resume")))
    assert after[1000, 0] == before[1000, 0]
    assert sorted(path.name for path in (warpsweep.folder / "out").iterdir()) == ["results.csv", "results.json"]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("kernel.cl", "in[i] +", "in[i] -", "kernel.cl"),
        ("offset.h", "1", "2", "offset.h"),
        ("study.json", '"name": "work"', '"name": "work", "options": ["-DX"]', "study.json"),
        ("out/results.json", '"seed":1', '"seed":2', "the options"),
        ("out/results.json", '"driver":"', '"driver":"old ', "the driver"),
        ("out/results.json", '"backend":"opencl","name":"', '"backend":"opencl","name":"other ', "the device"),
    ],
)
def test_a_change_is_never_resumed_over(warpsweep, cpu, config, file, old, new, cause):
    def sweep():
        return warpsweep.sweep(config, "--set", "n=1000", "--set", "v=0", "--resume", device=cpu, out="out")

    first = sweep()
    assert sweep().rows == first.rows
    edit(warpsweep.folder / file, old, new)
    second = sweep()
    assert cause in second.stderr
    assert second.rows[0]["samples_us"] != first.rows[0]["samples_us"]
    assert warpsweep.json("report", "out/superseded")["rows"] == first.rows


def test_a_longer_timeout_measures_the_rows_that_met_the_old_one(warpsweep, cpu):
    config = warpsweep.study("if (i < n) out[i] = in[i];", problem={"n": [1000, 1001]})

    def sweep(*flags):
        return warpsweep.sweep(config, "--resume", *flags, device=cpu, out="out")

    results = sweep("--timeout", 20).results
    results["rows"][0].update(status="timeout", samples_us=[], median_us=None)
    results["verdicts"][0]["best"] = None
    warpsweep.write("out/results.json", results)
    assert [row["status"] for row in sweep("--timeout", 20).rows] == ["timeout", "ok"]
    resumed = sweep("--timeout", 60)
    resumed.assert_all_ok()
    assert resumed.rows[1] == results["rows"][1]
    assert resumed.results["options"]["timeout_s"] == 60


def test_an_unwritable_folder_is_status_3(warpsweep, cpu, config):
    done = warpsweep("run", config, "--device", cpu, "--out", warpsweep.write("file", "") / "below")
    assert (done.returncode, "cannot make the folder" in done.stderr) == (3, True)


def test_a_header_that_a_macro_names_is_never_trusted_on_resume(warpsweep, cpu):
    header = warpsweep.write("hidden.h", "")
    config = warpsweep.study("if (i < n) out[i] = in[i];", f'#define HEADER "{header}"\n#include HEADER')
    sweeps = [warpsweep.sweep(config, "--resume", device=cpu, out="out") for _ in range(2)]
    assert "included by a macro" in sweeps[1].stderr
    assert sweeps[0].rows[0]["samples_us"] != sweeps[1].rows[0]["samples_us"]


def test_unfinished_rows_and_old_contenders_are_measured_again_whatever_the_budget(warpsweep, cpu, config):
    def sweep():
        return warpsweep.sweep(config, "--set", "n=1000", "--time-budget", "600", "--resume", device=cpu, out="out")

    results = sweep().results
    rows = results.pop("rows")
    rows[0]["samples_us"] = [1e6] * 7
    rows[2].update(status="ok", samples_us=[0.001] * 2, median_us=0.001)
    lines = [{**results, "complete": False}, {"row": rows[0]}, {"row": rows[2]}]
    warpsweep.write("out/journal.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    resumed = sweep()
    assert [row["status"] for row in resumed.rows] == ["ok", "ok", "wrong_result"]
    assert resumed.rows[0]["median_us"] < 1e6


def test_names_in_latin_1_are_no_change(warpsweep, cpu):
    warpsweep.folder /= os.fsdecode(b"m\xe9sures")
    config = warpsweep.study("if (i < n) out[i] = in[i];").rename(warpsweep.folder / os.fsdecode(b"\xe9tude.json"))
    first, second = (warpsweep(*command(config, cpu), "--resume", errors="replace") for _ in range(2))
    assert (first.returncode, second.returncode) == (0, 0)
    assert json.loads(second.stdout)["rows"] == json.loads(first.stdout)["rows"]


def test_gzipped_results_are_guarded_and_resumed(warpsweep, cpu):
    config = warpsweep.study("if (i < n) out[i] = in[i];")
    first = warpsweep.sweep(config, device=cpu, out="out")
    plain = first.folder / "results.json"
    warpsweep.write("out/results.json.gz", gzip.compress(plain.read_bytes()))
    plain.unlink()
    (first.folder / "results.csv").unlink()
    assert "already holds results" in warpsweep(*command(config, cpu)).stderr
    assert warpsweep.sweep(config, "--resume", device=cpu, out="out").rows == first.rows
