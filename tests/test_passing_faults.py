"""What says nothing of a variant is tried again, and never kept against it."""

import errno
import json
import os
import resource
import signal
from contextlib import suppress
from subprocess import TimeoutExpired

import pytest
from test_faults import COPY, children_of, wait_for

QUICK = ("--no-explain", "--final-time", "0", "--out", "out", "--json")


def kill_workers(run, ending=signal.SIGKILL):
    workers = children_of(run.pid)
    for worker in workers:
        with suppress(ProcessLookupError):
            os.kill(worker, ending)
    return workers


def writer_of(pipe):
    """Waits until the pipe has a reader, which then waits for the returned descriptor."""

    def opened():
        try:
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
            return None

    return wait_for(opened)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_workers_killed_during_a_sweep_cost_no_row(warpsweep, cpu, ending):
    config = warpsweep.study(
        "if (i < n) out[i] = in[i] + (v == 2);", problem={"n": list(range(1000, 1030))}, parameters={"v": [0, 1, 2]}
    )
    run = warpsweep.start("run", config, "--device", cpu, *QUICK)
    journal = warpsweep.folder / "out/journal.jsonl"
    for finished in (1, 4, 7):
        wait_for(lambda least=finished: journal.exists() and journal.read_text().count('{"finished"') >= least)
        assert kill_workers(run, ending)
    rows = json.loads(run.communicate()[0])["rows"]
    assert [row["status"] for row in rows] == ["ok", "ok", "wrong_result"] * 30


def test_a_killed_compiler_is_replaced(warpsweep, cpu):
    os.mkfifo(pipe := warpsweep.folder / "late.h")
    config = warpsweep.study(COPY, f'#if v == 1\n#include "{pipe}"\n#endif', parameters={"v": [0, 1]})
    run = warpsweep.start("run", config, "--device", cpu, *QUICK)
    writer = writer_of(pipe)
    warpsweep.write("empty.h", "").replace(pipe)
    kill_workers(run)
    rows = json.loads(run.communicate()[0])["rows"]
    os.close(writer)
    assert [row["status"] for row in rows] == ["ok", "ok"]


@pytest.mark.parametrize(
    ("message", "is_passing", "status"),
    [
        ("any words", True, "ok"),
        ("a kernel printed: No space left on device", False, "fault"),
        # Version 0.1 saved only the words.
        ("the worker crashed: killed from outside, or out of memory", None, "ok"),
        ("cannot write kernel.so: No space left on device", None, "ok"),
        ("the worker crashed: Segmentation fault", None, "fault"),
    ],
)
def test_a_resume_measures_again_only_the_rows_that_met_a_passing_fault(warpsweep, cpu, message, is_passing, status):
    config = warpsweep.study(COPY, problem={"n": [1000, 1001]})
    results = warpsweep.sweep(config, device=cpu, out="out").results
    results["rows"][0].update(status="fault", message=message, passing_fault=is_passing, samples_us=[], median_us=None)
    if is_passing is None:
        del results["rows"][0]["passing_fault"], results["rows"][0]["stop_note"]
    results["verdicts"][0]["best"] = None
    warpsweep.write("out/results.json", results)
    resumed = warpsweep.sweep(config, "--resume", device=cpu, out="out")
    assert resumed.statuses == [status, "ok"]
    assert resumed.rows[1] == results["rows"][1]


@pytest.mark.parametrize(
    ("trouble", "is_passing"),
    [("kill -KILL $$", True), ("echo No space left on device >&2; exit 1", True), ("kill -SEGV $$", False)],
)
def test_a_program_that_met_a_passing_fault_is_marked_and_run_again(warpsweep, cpu, trouble, is_passing):
    marker = warpsweep.write("trouble", "")
    script = f"if [ -e {marker} ]; then {trouble}; fi; echo 42"
    config = warpsweep.write("program.json", {"program": {"run": ["sh", "-c", script]}})
    (row,) = warpsweep.sweep(config, device=cpu, out="out").rows
    assert (row["status"], row["passing_fault"]) == ("fault", is_passing)
    marker.unlink()
    (row,) = warpsweep.sweep(config, "--resume", device=cpu, out="out").rows
    assert (row["status"], row["passing_fault"]) == ("ok" if is_passing else "fault", False)


def test_a_cache_that_breaks_during_a_run_costs_no_row(warpsweep, cpu):
    cache = warpsweep.folder / "cache"
    warpsweep.environment["XDG_CACHE_HOME"] = str(cache)
    config = warpsweep.study("if (i < n) out[i] = in[i] + 0 * K;", parameters={"K": "range(5)"})
    run = warpsweep.start("run", config, "--device", cpu, "--jobs", "1", *QUICK)
    wait_for((warpsweep.folder / "out/journal.jsonl").exists)
    run.send_signal(signal.SIGSTOP)
    warpsweep.write("file", "")
    cache.rename(warpsweep.folder / "gone")
    (warpsweep.folder / "link").symlink_to("file")
    with suppress(OSError):  # A worker may have made the folder again.
        (warpsweep.folder / "link").replace(cache)
    run.send_signal(signal.SIGCONT)
    assert [row["status"] for row in json.loads(run.communicate()[0])["rows"]] == ["ok"] * 5


def test_a_disk_with_no_room_for_a_compiler_is_named_and_forgotten(warpsweep, cpu):
    warpsweep.environment["XDG_CACHE_HOME"] = str(warpsweep.folder / "cache")
    config = warpsweep.study(COPY)
    cramped = warpsweep(
        "run",
        *(config, "--device", cpu, *QUICK),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000,) * 2),
    )
    assert (cramped.returncode, "the cache cannot be written" in cramped.stderr) == (3, True), cramped.stderr
    warpsweep.sweep(config, "--resume", device=cpu, out="out").assert_all_ok()


@pytest.mark.parametrize("command", [("run", "--dry-run"), ("asm", "--arch", "sm_90"), ("report",)])
def test_ctrl_c_ends_the_wait_for_a_file(warpsweep, command):
    os.mkfifo(pipe := warpsweep.folder / "slow.json")
    run = warpsweep.start(*command, pipe)
    writer = writer_of(pipe)
    os.set_blocking(writer, True)  # Or a slow reader would get less than the piece that it waits for.
    run.send_signal(signal.SIGINT)
    with suppress(BrokenPipeError):
        os.write(writer, b" " * 60_000)
        os.write(writer, b" " * 60_000)
    run.communicate(timeout=120)
    os.close(writer)
    assert run.returncode == 130


def test_ctrl_c_ends_the_walk_through_a_space(warpsweep):
    axes = {name: "range(500)" for name in "abc"}
    text = warpsweep.study(
        COPY, parameters=axes, constraints="min([a + b + c + k for k in range(9999)]) < 0"
    ).read_text()
    os.mkfifo(pipe := warpsweep.folder / "slow.json")
    run = warpsweep.start("run", pipe, "--dry-run")
    with os.fdopen(writer_of(pipe), "w") as writer:
        writer.write(text)
    with pytest.raises(TimeoutExpired):
        run.wait(timeout=1)
    run.send_signal(signal.SIGINT)
    run.communicate(timeout=120)
    assert run.returncode == 130
