"""A variant that crashes, hangs or does not fit costs its own row and nothing else."""

import os
import shutil
import signal
import time
from pathlib import Path

import pytest

COPY = "if (i < n) out[i] = in[i];"
# On a GPU the hang ends by itself, after some seconds.
HANG = """
#ifdef WS_NVIDIA
  for (const ulong start = ws_clock(); ws_clock() - start < 8000000000UL;) {}
#else
  while (*(WS_GLOBAL volatile float*)in < 2) {}
#endif
"""
CLOCK = '#include "warpsweep/nvidia.h"'


def children_of(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@pytest.mark.alone
def test_a_null_write_and_a_hang_cost_one_row_each(warpsweep, device):
    body = f"if (v == 1) *(WS_GLOBAL volatile float*)(size_t)(n - 1000) = 0;\n#if v == 3\n{HANG}\n#endif\n{COPY}"
    sweep = warpsweep.sweep(
        warpsweep.study(body, CLOCK, parameters={"v": [0, 1, 2, 3, 4]}), "--timeout", "1", device=device
    )
    assert sweep.statuses == ["ok", "fault", "ok", "timeout", "ok"]
    assert "--timeout" in sweep.rows[3]["message"]
    assert (sweep.status, sweep.results["complete"], sweep.rows[4]["verified"]) == (1, True, "agreement")


def test_a_compile_error_shows_the_users_own_line(warpsweep, device):
    warpsweep.write(
        "my folder/helper.h", "#pragma once\n// two\n#if v == 2\nint broken = undeclared_in_header;\n#endif\n"
    )
    body = f"\n#if v == 1\n  out[i] = undeclared;\n#endif\n{COPY}"
    kernel = {"file": "kernel.cl", "name": "work", "include_dirs": "my folder"}
    sweep = warpsweep.sweep(
        warpsweep.study(body, '#include "helper.h"', kernel=kernel, parameters={"v": [0, 1, 2]}), device=device
    )
    assert sweep.statuses == ["ok", "compile_error", "compile_error"]
    assert any(place in sweep.rows[1]["message"] for place in ("kernel.cl:7", "kernel.cl(7)"))
    assert any(place in sweep.rows[2]["message"] for place in ("helper.h:4", "helper.h(4)"))


def test_a_compiler_that_never_ends_costs_one_row(warpsweep, device):
    os.mkfifo(warpsweep.folder / "never.h")
    good = warpsweep.study(COPY, f'#if v == 1\n#include "{warpsweep.folder}/never.h"\n#endif', parameters={"v": [0, 1]})
    warpsweep.sweep(
        good, "--set", "v=0", device=device
    )  # Fills the caches, so that the limit below meets only the hang.
    sweep = warpsweep.sweep(good, "--compile-timeout", "4", device=device)
    assert sweep.statuses == ["ok", "timeout"]
    assert "--compile-timeout" in sweep.rows[1]["message"]


def test_a_compiler_that_crashes_costs_one_row(warpsweep, cpu):
    config = warpsweep.study(COPY, "#if v == 1\n#pragma clang __debug crash\n#endif", parameters={"v": [1, 0]})
    sweep = warpsweep.sweep(config, "--jobs", "1", device=cpu)
    assert sweep.statuses == ["compile_error", "ok"]
    assert "the compiler crashed" in sweep.rows[0]["message"]


def test_what_cannot_fit_is_skipped_with_the_limit(warpsweep, device):
    body = "WS_SHARED float tile[FLOATS]; tile[i % FLOATS] = in[0]; ws_barrier();"
    body += f"if (tile[n % FLOATS] == 5) return; {COPY}"
    config = warpsweep.study(
        body,
        work_group=[32, "32x2", 8192],
        parameters={"FLOATS": [1, "device.shared_bytes // 4 + 1024"]},
        problem={"n": [1000, "2**40"]},
    )
    config.write_text(config.read_text().replace('"value": "n"', '"value": "n % 2**20"'))
    sweep = warpsweep.sweep(config, device=device)
    if not sweep.results["devices"][0]["is_gpu"] and sweep.rows[3]["shared_bytes"] == 0:
        pytest.skip("this driver, like PoCL 5, does not tell the size of shared arrays")
    assert sweep.statuses == ["ok"] + ["skipped"] * 11
    assert sweep.status == 0
    for index, words in {1: "2 dimensions", 2: "8192 threads", 3: "shared", 6: "4 TiB"}.items():
        assert words in sweep.rows[index]["message"]


def test_a_heavy_kernel_is_skipped_at_1024_threads(warpsweep, gpu):
    body = """float a[100];
      _Pragma("unroll") for (int k = 0; k < 100; ++k) a[k] = in[(i + k) % n];
      for (int r = 0; r < n / 100; ++r) {
        _Pragma("unroll") for (int k = 0; k < 100; ++k) a[k] = a[k] * a[(k + 7) % 100];
      }
      float sum = 0;
      _Pragma("unroll") for (int k = 0; k < 100; ++k) sum += a[k];
      if (i < n) out[i] = sum;"""
    sweep = warpsweep.sweep(warpsweep.study(body, work_group=[1024, 128]), device=gpu)
    assert sweep.statuses == ["skipped", "ok"]
    assert "registers" in sweep.rows[0]["message"]


def test_memory_running_out_costs_one_row(warpsweep, cpu):
    config = warpsweep.study(COPY, parameters={"extra": ["2**28", 0]})
    config.write_text(config.read_text().replace('"count": "n"}', '"count": "n + extra"}'))
    warpsweep.environment["POCL_MEMORY_LIMIT"] = "1"
    assert warpsweep.sweep(config, device=cpu).statuses == ["skipped", "ok"]


def test_a_kernel_that_prints_leaves_the_json_valid(warpsweep, device):
    sweep = warpsweep.sweep(warpsweep.study(f'if (i == 0) printf("hello \\033[2J %d\\n", n); {COPY}'), device=device)
    sweep.assert_all_ok()
    assert "hello \\x1b[2J 1000" in sweep.stderr


def start_hanging_run(warpsweep, device):
    """Returns once the device's worker has checked the first variant, and the hanging one is its next."""
    config = warpsweep.study(f"\n#if v == 1\n{HANG}\n#endif\n{COPY}", CLOCK, parameters={"v": [3, 2, 1, 0]})
    source = warpsweep.folder / "kernel.cl"
    source.write_text(
        source.read_text() + "#if v == 2\n#error fails before the hang, which the journal shows\n#endif\n"
    )
    warpsweep.environment["TMPDIR"] = str(warpsweep.folder / "tmp")
    (warpsweep.folder / "tmp").mkdir()
    run = warpsweep.start("run", config, "--device", device, "--out", "out", "--no-explain", "--json")
    journal = warpsweep.folder / "out/journal.jsonl"
    wait_for(lambda: journal.exists() and "compile_error" in journal.read_text())
    time.sleep(1)  # So that the hang has most likely begun; no test depends on it.
    return run


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.alone
def test_nothing_is_left_behind(warpsweep, device, ending):
    run = start_hanging_run(warpsweep, device)
    workers = children_of(run.pid)
    assert workers
    run.send_signal(ending)
    run.communicate()
    assert run.returncode == (130 if ending == signal.SIGINT else -signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, workers)))
    assert list((warpsweep.folder / "tmp").iterdir()) == []


@pytest.mark.alone
def test_another_process_on_the_card_is_noticed(warpsweep, gpu):
    rival = warpsweep.start(
        "run", "workgroup/copy", "--samples", "2000", "--device", gpu, "--no-explain", "--out", "rival"
    )
    wait_for(lambda: (journal := warpsweep.folder / "rival/journal.jsonl").exists() and '"row"' in journal.read_text())
    rows = warpsweep.sweep("workgroup/add", device=gpu).rows
    rival.terminate()
    rival.communicate()
    assert all(row["disturbed"] and any("another process" in note for note in row["notes"]) for row in rows)
    assert not any(row["disturbed"] for row in warpsweep.sweep("workgroup/add", device=gpu).rows)


RACES = """
  WS_SHARED float tile[32];
  const int lane = ws_local_id(0);
  tile[lane] = in[min(i, n - 1)];
  if (BUG != 1) ws_barrier();
  if (i < n || BUG == 2) out[i] = tile[31 - lane];
"""


@pytest.mark.parametrize("tool", ["oclgrind", pytest.param("compute-sanitizer", marks=pytest.mark.card)])
def test_check_names_races_and_overruns_with_their_lines(warpsweep, request, tool):
    device = "opencl" if tool == "oclgrind" else request.getfixturevalue("cuda")
    if not shutil.which(tool):
        pytest.skip(f"no {tool}")
    config = warpsweep.study(RACES, problem={"n": 10**8 + 1}, parameters={"BUG": [0, 1, 2]})
    sweep = warpsweep.sweep(config, "--check", device=device)
    assert (sweep.statuses, sweep.status) == (["ok", "wrong_result", "wrong_result"], 1)
    assert sweep.rows[0]["problem"]["n"] < 20000
    assert "race" in sweep.rows[1]["message"].lower()
    assert "kernel.cl:8: tile[lane] = in[min(i, n - 1)];" in sweep.rows[1]["message"]
    assert "kernel.cl:10: if (i < n || BUG == 2)" in sweep.rows[2]["message"]


def test_check_names_a_divergent_barrier(warpsweep):
    if not shutil.which("oclgrind"):
        pytest.skip("no oclgrind")
    sweep = warpsweep.sweep(warpsweep.study(f"if (i % 2 == 0) ws_barrier();\n{COPY}"), "--check", device="opencl")
    assert "divergence" in sweep.rows[0]["message"]
    assert "kernel.cl:5: if (i % 2 == 0) ws_barrier();" in sweep.rows[0]["message"]


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="no oclgrind")
@pytest.mark.parametrize("search", ["random", "guided"])
def test_check_keeps_to_the_budget_of_the_run(warpsweep, cpu, search):
    config = warpsweep.study(COPY, parameters={"unused": "range(1000)"})
    flags = ("--budget", 3, "--search", search)
    checked, timed = (warpsweep.sweep(config, *flags, *more, device=cpu) for more in (["--check"], []))
    assert (len(checked.rows), checked.by("unused").keys()) == (3, timed.by("unused").keys())
    assert len(warpsweep.sweep(config, "--check", "--time-budget", 0, device=cpu).rows) == 32


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="no oclgrind")
def test_check_takes_the_devices_of_the_run_and_its_simulator_needs_no_driver(warpsweep, cpu):
    config = warpsweep.study(COPY)
    for missing in ("opencl:99", f"{cpu},cuda:99"):
        assert warpsweep("run", config, "--check", "--device", missing).returncode == 3, missing
    (warpsweep.folder / "vendors").mkdir()
    warpsweep.environment["OCL_ICD_VENDORS"] = str(warpsweep.folder / "vendors")
    warpsweep.sweep(config, "--check", device="opencl").assert_all_ok()
