"""The command line: listings, budgets, and the exit status of each kind of mistake."""

import contextlib
import json
import os
import pty
import re

import pytest
from conftest import ROOT

COPY = "if (i < n) out[i] = in[i];"


def test_devices_and_list(warpsweep, cpu):
    device = next(device for device in warpsweep.json("devices")["devices"] if device["id"] == cpu)
    assert not device["is_gpu"]
    assert min(device["units"], device["max_threads"], device["shared_bytes"]) > 0
    assert device["name"] in warpsweep("devices").stdout
    studies = {study["name"]: study for study in warpsweep.json("list")["studies"]}
    assert set(studies["workgroup"]["parts"]) < set(studies)
    assert all(study["description"] for study in studies.values())


def test_an_unregistered_nvidia_library_gets_its_cure(warpsweep, tmp_path):
    if os.path.exists("/etc/OpenCL/vendors/nvidia.icd"):
        pytest.skip("NVIDIA's library is registered")
    (tmp_path / "vendors").mkdir()
    library = warpsweep.write("lib/empty.cpp", "").with_name("libnvidia-opencl.so.1")
    assert os.spawnlp(os.P_WAIT, "c++", "c++", "-shared", library.with_name("empty.cpp"), "-o", library) == 0
    warpsweep.environment |= {"LD_LIBRARY_PATH": str(library.parent), "OCL_ICD_VENDORS": str(tmp_path / "vendors")}
    if any(device["backend"] == "opencl" for device in warpsweep.json("devices")["devices"]):
        pytest.skip("this loader adds OCL_ICD_VENDORS to its own folder")
    assert "tee /etc/OpenCL/vendors/nvidia.icd" in warpsweep("devices").stdout
    assert warpsweep("run", ROOT / "examples/blur.json").returncode == 3


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("rnu", 2, "did you mean 'run'"),
        ("run --memroy shared", 2, "did you mean '--memory'"),
        ("run workgruop", 2, "did you mean 'workgroup'"),
        ("run missing.json", 2, "missing.json: No such file"),
        ("run --set m=4", 2, "unknown axis 'm'"),
        ("run --set n=0 --device opencl", 2, "arguments[0].count"),
        ("run --work-group 32x", 2, "'32x' is not a shape"),
        ("run workgroup/copy --memory global,shared", 2, "all ignore the memory type shared"),
        ("run --timeout -1", 2, "--timeout"),
        ("run --shard 2/2", 2, "--shard"),
        ("run --resume", 2, "--out"),
        ("run --device metal", 2, "unknown device 'metal'"),
        ("run --device opencl:99", 3, "there is no device opencl:99"),
        (f"run {ROOT}/examples/blur.json --device cuda", 3, "no source for cuda"),
        ("occupancy --arch h1000", 2, "did you mean"),
    ],
)
def test_a_mistake_gets_its_status_and_runs_nothing(warpsweep, arguments, status, words):
    done = warpsweep(*arguments.split(), "--json")
    assert (done.returncode, json.loads(done.stdout)["exit_status"]) == (status, status)
    assert words in done.stderr
    assert list(warpsweep.folder.iterdir()) == []


def test_every_command_has_examples_in_its_help(warpsweep):
    commands = re.findall(
        r"^  (\w+) ", warpsweep("--help").stdout.split("Subcommands:")[1].split("Examples:")[0], re.MULTILINE
    )
    assert {"devices", "list", "run", "init", "occupancy", "asm", "probe", "report", "compare"} <= set(commands)
    for command in commands:
        assert f"  warpsweep {command}" in warpsweep(command, "--help").stdout
    assert re.fullmatch(r"warpsweep \d+\.\d+\.\d+\n", warpsweep("--version").stdout)


def read_until_closed(terminal):
    """One read gives only what has reached this end so far. Linux reports the other end's closing as an error."""
    shown = b""
    with contextlib.suppress(OSError), open(terminal, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    return shown.decode()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_progress_bar_and_color(warpsweep, cpu, no_color):
    ours, theirs = pty.openpty()
    warpsweep.environment |= {"TERM": "xterm", "NO_COLOR": no_color}
    run = warpsweep.start("run", warpsweep.study(COPY), "--device", cpu, "--no-explain", stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = read_until_closed(ours)
    assert run.wait() == 0
    assert re.search(r"\d+% .*\d+ (s|min) left", screen)
    assert "▏0 s left" not in screen.split("\r")[1]
    assert "Saved results.json" in screen
    assert ("\x1b[1m" in screen) == (not no_color)


@pytest.mark.parametrize("search", ["random", "guided"])
def test_a_budget_is_kept_and_its_first_choices_follow_the_seed(warpsweep, cpu, search):
    config = warpsweep.study(COPY, parameters={"a": "list(range(30))", "b": "list(range(30))"})
    chosen = [
        [
            row["variant"]
            for row in warpsweep.sweep(config, "--budget", budget, "--search", search, "--seed", seed, device=cpu).rows
        ]
        for budget, seed in ((5, 1), (5, 1), (5, 2), (40, 1))
    ]
    assert chosen[0] == chosen[1] != chosen[2]
    assert len(chosen[3]) == 40
    assert set(chosen[0]) < set(chosen[3])
    assert warpsweep.json("run", config, "--budget", 40, "--search", search, "--dry-run") == {"variants": 40}


def test_a_spent_time_budget_still_gives_every_problem_a_row(warpsweep, cpu):
    config = warpsweep.study(COPY, problem={"n": [100, 200]}, parameters={"a": "list(range(1000))"})
    sweep = warpsweep.sweep(config, "--time-budget", 0, device=cpu)
    sweep.assert_all_ok()
    assert [row["problem"]["n"] for row in sweep.rows] == [100, 200]


@pytest.mark.alone
def test_all_devices_means_both_back_ends_of_each_card_in_turn(warpsweep, cuda):
    sweep = warpsweep.sweep("workgroup/copy", device="all")
    sweep.assert_all_ok()
    assert all(device["is_gpu"] for device in sweep.results["devices"])
    assert cuda in {row["device"] for row in sweep.rows}
    assert not any(row["disturbed"] for row in sweep.rows)


@pytest.mark.alone
def test_probe_describes_the_card(warpsweep, gpu):
    profile = warpsweep.json("probe", "--device", gpu)
    for figure in profile["figures"]:
        assert 0 < figure["value"] <= 1.01 * (figure["ceiling"] or figure["value"])
    latencies = [level["latency_ns"] for level in profile["levels"]]
    assert len(latencies) >= 2
    assert latencies == sorted(latencies)


def test_every_probe_kernel_is_right_on_a_cpu(warpsweep, cpu):
    sizes = ("--set", "kib=16", "--set", "steps=64", "--set", "reads=8", "--set", "n=128")
    sweep = warpsweep.sweep("probe", *sizes, device=cpu)
    assert sweep.status == 0
    skipped = [row for row in sweep.rows if row["status"] == "skipped"]
    assert {row["study"] for row in skipped} <= {"probe/fp16", "probe/pipes", "probe/tensor"}
    assert all(row["message"] and row["gflop_per_s"] is None for row in skipped)
    assert {row["study"] for row in sweep.rows if row["verified"] != "reference" and row not in skipped} == {
        "probe/launch",
        "probe/launch-batched",
        "probe/dispatch",
    }
