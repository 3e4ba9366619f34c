"""Configs with the key `program`."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import ROOT, ruling_of
from test_capture import on_opencl, program, use


def config_of(warpsweep, commands, **keys):
    return warpsweep.write("work/study.json", {"parameters": {"N": [1, 2, 3]}, "program": commands, **keys})


def sweep_of(warpsweep, device, commands, *flags, **keys):
    return warpsweep.sweep(config_of(warpsweep, commands, **keys), *flags, device=device)


def shell(script):
    return ["sh", "-c", script]


@on_opencl
def test_the_time_and_the_shape_are_those_of_the_kernels_that_ran(warpsweep, device):
    use(warpsweep, device)
    body = "gather([max(int(sys.argv[1]), 32)]); time.sleep(0.1); print(read(out, values).sum())"
    run = [*map(str, program(warpsweep, body)[1:]), "{WG_X}"]
    sweep = sweep_of(warpsweep, device, {"run": run}, work_group=[16, 64], parameters={})
    sweep.assert_all_ok()
    seen = [[row[key] for key in ("work_group", "groups", "timing", "verified", "notes")] for row in sweep.rows]
    assert seen == [
        ["32", "8", "kernels", "agreement", ["it was told 16, but ran another shape"]],
        ["64", "4", "kernels", "agreement", []],
    ]


def test_without_kernels_the_wall_time_is_taken_and_the_row_says_so(warpsweep, cpu):
    sweep = sweep_of(warpsweep, cpu, {"run": shell("sleep 0.0{N}; echo 1")})
    sweep.assert_all_ok()
    for row in sweep.rows:
        assert (row["timing"], "wall time" in row["notes"][0]) == ("wall", True)
        assert row["median_us"] >= 10_000 * row["parameters"]["N"]


def test_a_wall_time_is_not_ranked_against_kernels(warpsweep, cpu):
    use(warpsweep, cpu)
    run = [*map(str, program(warpsweep, "if sys.argv[1] == '2': gather()\nprint(1)")[1:]), "{N}"]
    sweep = sweep_of(warpsweep, cpu, {"run": run}, parameters={"N": [1, 2]}, baseline={"N": 1})
    assert [(row["timing"], row["speedup"]) for row in sweep.rows] == [("wall", 1), ("kernels", None)]
    assert sweep.results["verdicts"][0]["reason"].endswith("ran no kernel, so its time cannot be compared.")


def test_builds_overlap_and_runs_do_not(warpsweep, cpu):
    commands = {
        "build": shell("touch began{N}; until [ -e began1 -a -e began2 ]; do sleep 0.01; done; echo 5 > {dir}/value"),
        "run": shell('mkdir running && cat "$FILE" && rmdir running'),
        "environment": {"FILE": "{dir}/value"},
    }
    sweep_of(warpsweep, cpu, commands, "--jobs", 2, "--compile-timeout", 20).assert_all_ok()
    assert (warpsweep.folder / "work/began3").exists()


def test_each_failure_costs_one_row(warpsweep, cpu):
    commands = {
        "build": shell("[ {N} != 1 ] || (echo no such header >&2; exit 3) && touch {dir}/made"),
        "run": shell("case {N} in 2) echo oops >&2; kill -SEGV $$;; 3) sleep 100;; 5) echo 8;; *) echo 7;; esac"),
    }
    sweep = sweep_of(warpsweep, cpu, commands, "--timeout", 1, parameters={"N": "range(1, 7)"})
    assert (sweep.statuses, sweep.status) == (["compile_error", "fault", "timeout", "ok", "wrong_result", "ok"], 1)
    words = ["(exit status 3)\nno such header", "(Segmentation fault)\noops", "--timeout", "", "has '8', not '7'"]
    assert [word in row["message"] for word, row in zip(words, sweep.rows[:5], strict=True)] == [True] * 5


@pytest.mark.parametrize(
    ("usual", "other", "verify", "agrees"),
    [
        ("x=1.0000001, y=-2e+03", "x=1.0000002, y=-2000.001", {}, True),
        ("a  1\nb 2\n", "a 1\r\n\r\nb   2", {}, True),
        ("12.34", "12.35", {}, True),
        ("12.34", "12.36", {}, False),
        ("0.5", "0.6", {}, None),
        ("0.5", "0.7", {}, False),
        ("total 1875003.75", "total 1875000.00", {}, None),
        ("1.0 error 1.2e-15", "1.0 error 3.4e-14", {}, None),
        ("1000", "999.9999", {}, True),
        (str(2**128), str(2**128 + 1), {}, False),
        ("crc 9134e807", "crc 9135e807", {}, False),
        ("0x1e5", "0x1e6", {}, False),
        ("1.5", "nan", {}, False),
        ("1.5", "-1.5", {}, False),
        ("1 2", "1 2 3", {}, False),
        ("PASS", "FAIL", {}, False),
        ("100.0", "100.9", {"rtol": 0.01}, True),
        ("100.0 100", "100.0 101", {"rtol": 0.1}, False),
        ("1e-9", "-1e-9", {"atol": 1e-6}, True),
        ("took 3 ms\r\n5", "took 4 ms\r\n5", {}, True),
        ("\x001.0000001", "\x001.0000002", {}, False),
    ],
)
def test_what_counts_as_the_same_output(warpsweep, cpu, usual, other, verify, agrees):
    for number, text in enumerate([usual, usual, other], 1):
        warpsweep.write(f"work/{number}.txt", text)
    sweep = sweep_of(warpsweep, cpu, {"run": ["cat", "{N}.txt"], "ignore_lines": "^took.*ms$"}, verify=verify)
    assert sweep.statuses[:2] == ["ok", "ok"]
    assert ruling_of(sweep.rows[2]) == {True: "right", None: "cannot tell", False: "wrong"}[agrees]


def test_an_output_file_must_be_written_by_each_run(warpsweep, cpu):
    commands = {"run": shell("date +%N; [ {N} = 3 ] || (rm -f out.txt; sleep 0.02; echo 1 > out.txt)")}
    sweep = sweep_of(warpsweep, cpu, {**commands, "output": "out.txt"})
    assert [row["message"] for row in sweep.rows] == ["", "", "the program did not write out.txt"]


@pytest.mark.parametrize("script", ["true {N}", "echo step 1: -nan # {N}"])
def test_an_output_that_proves_nothing_is_not_verified(warpsweep, cpu, script):
    assert {row["verified"] for row in sweep_of(warpsweep, cpu, {"run": shell(script)}).rows} == {"none"}


def test_an_interrupt_leaves_no_process_behind(warpsweep, cpu):
    config = config_of(warpsweep, {"run": shell("sleep 10{N} & echo $! > part; mv part pid; wait")})
    process, pid = warpsweep.start("run", config, "--device", cpu), warpsweep.folder / "work/pid"
    while not pid.exists() and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 130
    state = Path("/proc", pid.read_text().strip(), "cmdline")
    assert not state.exists() or state.read_bytes() == b""


@pytest.mark.parametrize(
    ("commands", "keys", "words"),
    [
        ({"run": "./app {N}"}, {}, "give a list of words"),
        ({"run": ["./app", "{M}"]}, {}, "unknown name 'M'"),
        ({"build": ["cc", "-DN={N}"], "run": ["./a.out"]}, {}, "would overwrite each other's build"),
        ({"run": ["./app"], "ignore_lines": ["("]}, {}, "not a regular expression"),
        ({"run": ["./app"]}, {"work_group": [32, 64]}, "is not told the work-group"),
        ({"run": ["./app"]}, {"global_size": 5}, "this key is for a kernel"),
    ],
)
def test_bad_configs(warpsweep, commands, keys, words):
    done = warpsweep("run", config_of(warpsweep, commands, **keys), "--dry-run")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_program_and_a_kernel_share_a_run_and_its_reports(warpsweep, cpu):
    configs = config_of(warpsweep, {"run": [sys.executable, "-c", "print(1)", "{N}"]}, name="whole")
    sweep = warpsweep.sweep(configs, warpsweep.study("if (i < n) out[i] = in[i];"), device=cpu, out="r")
    sweep.assert_all_ok()
    assert (len(sweep.results["devices"]), len(sweep.results["verdicts"])) == (1, 2)
    assert "wall time" in warpsweep("report", "r").stdout


@pytest.mark.parametrize("device", ["cpu", "cuda-gpu"], indirect=True)
@pytest.mark.parametrize(
    ("name", "axis", "shapes"),
    [("openacc", "VECTOR_LENGTH=48,128", ["32", "128"]), ("openmp", "THREADS=2,4", ["32x2", "32x4"])],
)
def test_the_offloading_examples(warpsweep, device, name, axis, shapes):
    asked = ["gcc", "-print-prog-name=accel/nvptx-none/mkoffload"]
    if not shutil.which("gcc") or not subprocess.check_output(asked).startswith(b"/"):
        pytest.skip("no gcc with nvptx offloading")
    on_card = device.startswith("cuda")
    warpsweep.environment |= {} if on_card else {"CUDA_VISIBLE_DEVICES": ""}
    sweep = warpsweep.sweep(ROOT / f"examples/{name}.json", "--set", axis, device=device)
    sweep.assert_all_ok()
    expected = [(shape, "kernels") if on_card else ("1", "wall") for shape in shapes]
    assert [(row["work_group"], row["timing"]) for row in sweep.rows] == expected


def test_words_alone_prove_nothing(warpsweep, cpu):
    sweep = sweep_of(warpsweep, cpu, {"run": shell("echo done # {N}")})
    assert {(row["verified"], row["doubt_cause"]) for row in sweep.rows} == {("none", "no_values")}


@pytest.mark.parametrize(("usual", "late", "ruling"), [(5050, 5049, "wrong"), (50500.25, 50500.75, "cannot tell")])
def test_every_run_is_compared(warpsweep, cpu, usual, late, ruling):
    script = f"echo >> runs{{N}}; if [ {{N}}$(wc -l < runs{{N}}) = 33 ]; then echo {late}; else echo {usual}; fi"
    sweep = sweep_of(warpsweep, cpu, {"run": shell(script)})
    assert [ruling_of(row) for row in sweep.rows] == ["right", "right", ruling]
    assert "varies between runs" in (sweep.rows[2]["doubt"] or sweep.rows[2]["message"])


@pytest.mark.parametrize("build", [{}, {"build": shell("echo >> builds; echo 'cat {dir}/mine' > {dir}/app")}])
def test_each_variant_keeps_a_folder_of_its_own(warpsweep, cpu, build):
    show = "sh {dir}/app" if build else "cat {dir}/mine"
    run = shell(
        f"[ -e {{dir}}/mine ] || echo {{N}} | tee -a firsts > {{dir}}/mine; echo {{N}} $({show}) >> seen; echo 1"
    )
    sweep_of(warpsweep, cpu, {**build, "run": run}).assert_all_ok()
    work = warpsweep.folder / "work"
    assert set((work / "seen").read_text().splitlines()) == {"1 1", "2 2", "3 3"}
    assert sorted((work / "firsts").read_text().split()) == ["1", "2", "3"]
    assert not build or (work / "builds").read_text() == "\n"


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("wrapper", [[], ["timeout", "100"]])
@pytest.mark.parametrize("step", ["build", "run"])
def test_a_killed_sweep_takes_its_commands_and_their_children_along(warpsweep, cpu, step, wrapper):
    hang = [*wrapper, *shell("sleep 100 & echo $$ $! > part; mv part ids; wait")]
    config = config_of(warpsweep, {"run": ["true"], step: hang}, parameters={})
    warpsweep.environment["TMPDIR"] = str(warpsweep.folder)
    ids = config.parent / "ids"
    with warpsweep.start("run", config, "--device", cpu) as sweep:
        while not ids.exists() and sweep.poll() is None:
            time.sleep(0.02)
        sweep.kill()
    left = [int(word) for word in ids.read_text().split()]
    deadline = time.monotonic() + 5
    while (left := list(filter(is_running, left))) and time.monotonic() < deadline:
        time.sleep(0.02)
    for process in left:
        os.kill(process, signal.SIGKILL)
    assert left == []
