"""What `tune` saves, proposes and confirms, and what `apply` does with that, on small OpenCL programs."""

import json
import shutil
import signal
import subprocess
import textwrap

import pytest
from conftest import PROGRAM, ROOT
from test_capture import QUICK, kernels_of, on_opencl, program, use

STEADY = [*QUICK, "--samples=21"]  # With fewer, a busy machine makes ties.
# Groups of one thread are so slow on every device that another shape is sure to win.
SLOW = """
import zlib
N = 1 << 18
ramp = np.linspace(1, 2, 2 * N, dtype=np.float32)
data, other = buffer(ramp), buffer(ramp)
# A barrier narrows the gap, so it comes with a cost for each group.
MEET = "#define MEET barrier(1); for (volatile int k = 0; get_local_id(0) == 0 && k < 50; ++k)\\n"
HEAD = MEET + "kernel void work(global float* x, global float* y, int step)"
def kernel(body, before=""):
    made = build(f"{HEAD} {{ {before} int i = get_global_id(0); {body} }}")
    return lambda step, size=N, shape=(1,): launch(made, "work", [size], shape, data, other, np.int32(step))
def answer(): print("answer", zlib.crc32(read(data, ramp).tobytes()), flush=True)
halve = kernel("x[i] = 0.5f * x[i] + y[i] + step;")
"""
COUNT_RUNS = """
open("runs", "a").write("x")
run = os.path.getsize("runs")
"""


def slow(body):
    return SLOW + textwrap.dedent(body)


def tune(warpsweep, body, *flags, shapes="64,128", status=0, **options):
    command = program(warpsweep, slow(body))
    done = warpsweep("tune", "--out", "saved", "--json", f"--work-group={shapes}", *STEADY, *flags, *command, **options)
    assert done.returncode == status, done.stderr + done.stdout
    assert json.loads((warpsweep.folder / "saved/tuning.json").read_text()) == json.loads(done.stdout)
    return json.loads(done.stdout), json.loads(done.stdout)["kernels"][0], done.stderr


def changed_launches(warpsweep, *arguments, folder="saved"):
    command = [*program(warpsweep, None), *map(str, arguments)]
    alone = subprocess.run(command[1:], cwd=warpsweep.folder, env=warpsweep.environment, capture_output=True, text=True)
    done = warpsweep("apply", folder, "--json", *command)
    assert (done.returncode, "answer" in alone.stdout, alone.stdout in done.stderr) == (0, True, True), done.stderr
    return json.loads(done.stdout)["changed_launches"]


@on_opencl
def test_a_proposal_is_confirmed_and_applied_to_the_same_threads_alone(warpsweep, device):
    use(warpsweep, device)
    body = "for step in range(5): halve(step, int((sys.argv + [N])[1]))\nanswer()"
    tuning, kernel, printed = tune(warpsweep, body)
    assert (tuning["swept_share"], tuning["runs"] > 1, printed.count("answer")) == (1, True, 1)
    assert "--runs 1" in printed.splitlines()[0]
    assert (kernel["confirmed"], kernel["checked_launches"] >= 2) == (True, True)
    assert int(kernel["best_work_group"]) * int(kernel["best_groups"]) == 1 << 18
    assert [changed_launches(warpsweep, size) for size in (1 << 18, 1 << 19, (1 << 18) + 1)] == [5, 5, 0]


def test_apply_checks_a_change_that_may_not_hold_for_another_input(warpsweep):
    body = """
        work = kernel("MEET; x[i] += 1 + step * get_local_id(0);")
        for _ in range(3): work(len(sys.argv) - 1)
        answer()
    """
    assert "of this input" in tune(warpsweep, body)[1]["edits"][0]["words"]
    assert [changed_launches(warpsweep), changed_launches(warpsweep, "other")] == [3, 0]


@on_opencl
@pytest.mark.parametrize(
    "place", ["i - get_local_id(0)", "i + ((long)get_local_id(0) << 38)"], ids=["differs", "faults"]
)
def test_a_shape_that_fails_only_on_other_data_is_withdrawn(warpsweep, device, place):
    use(warpsweep, device)
    body = f'kernel("MEET; if (y[i] < 0) x[i] += y[{place}]; else x[i] += y[i];")(0); answer()'
    kernel = tune(warpsweep, body)[1]
    assert (kernel["edits"], "on random floats" in kernel["hindrance"]) == ([], True)


def test_threads_with_a_state_of_their_own_keep_their_number(warpsweep):
    body = """
        loop = f"for (uint s = i; i < {N}; i += get_global_size(0))"
        kernel(loop + " { s = 5 * s + 1; x[i] += s % 8 < step ? 0 : y[i]; }")(0, 128)
        answer()
    """
    tune(warpsweep, body)
    assert "parameters" not in json.loads((warpsweep.folder / "saved/work.json").read_text())


@pytest.mark.parametrize(("items", "rounds_up"), [("N - 1", True), ("N + 4096", False)])
def test_a_launch_of_a_part_of_the_items_is_not_rounded_up(warpsweep, items, rounds_up):
    body = f'kernel("if (i < step) if (y[i] < 1.4f) x[i] += 1;")({items}, N - 1); answer()'
    edits = tune(warpsweep, body)[1]["edits"]
    assert ["rounding up" in edit["words"] for edit in edits] == [True] * rounds_up


def test_piped_input_that_the_program_does_not_read_is_left_to_the_next_command(warpsweep):
    command = [PROGRAM, "tune", "--out=saved", "--work-group=64", *QUICK, *program(warpsweep, slow("halve(0)"))]
    line = 'seq 3 | { "$@"; cat > rest; }'
    subprocess.run(["bash", "-c", line, "-", *command], cwd=warpsweep.folder, env=warpsweep.environment, timeout=100)
    assert (warpsweep.folder / "rest").read_text().split() == list("123")


@pytest.mark.parametrize("line", ['"$@" <(seq 5)', '"$@" /dev/null 3<five', '"$@" five <&-'])
def test_input_that_can_be_read_once_is_not_lost(warpsweep, line):
    warpsweep.write("five", "1\n2\n3\n4\n5\n")
    body = "halve(0); open('copy', 'w').write(open(sys.argv[1]).read() or open(3).read())"
    command = [PROGRAM, "tune", "--out=saved", "--work-group=64", *STEADY, *program(warpsweep, slow(body))]
    subprocess.run(["bash", "-c", line, "-", *command], cwd=warpsweep.folder, env=warpsweep.environment, timeout=100)
    assert (warpsweep.folder / "copy").read_text().split() == list("12345")


def test_apply_passes_input_output_and_status_through(warpsweep):
    tune(warpsweep, "halve(1); print(sys.stdin.read()); sys.exit(len(sys.argv) - 1)", input="")
    done = warpsweep("apply", "saved", *program(warpsweep, None), "a", "b", input="words")
    assert (done.returncode, done.stdout) == (2, "words\n")
    assert done.stderr.startswith("warpsweep: changed 1 of 1 launches; kernel time: ")


@pytest.mark.parametrize("step", [0, 2, 4])
def test_a_shape_that_differs_in_any_launch_gives_way(warpsweep, step):
    body = f"""
        work = kernel("MEET; x[i] += 1 + (step == {step} && get_local_size(0) > 64);")
        for step in range(5): work(step)
        answer()
    """
    _, kernel, _ = tune(warpsweep, body, "--launch", 2, shapes="64,512")
    assert (kernel["best_work_group"], kernel["confirmed"]) == ("64", True)
    assert (changed_launches(warpsweep), kernel["checked_launches"]) == (5, 5)


def test_a_launch_that_writes_what_is_there_hides_no_skipped_write(warpsweep):
    body = """
        work = kernel("MEET; if (step < 3 || get_local_id(0) < 64) x[i] = 2 * y[i];")
        for step in range(5): work(step)
    """
    _, kernel, _ = tune(warpsweep, body, "--launch", 2, shapes="128")
    rows = json.loads((warpsweep.folder / "saved/results.json").read_text())["rows"]
    assert {row["verified"] for row in rows} == {"reference"}
    assert (kernel["best_work_group"], "not the same to the last bit" in kernel["reason"]) == ("1", True)


def test_after_a_trial_that_faults_the_program_runs_once_more(warpsweep):
    body = """
        file = open("result", "w")
        work = kernel("MEET; x[step > 0 && get_local_size(0) > 1 ? 1L << 44 : i] += 1;")
        work(0), work(1)
        read(data, ramp), file.write("whole")
    """
    tuning, kernel, _ = tune(warpsweep, body, "--launch", 1, shapes="64")
    assert (tuning["runs"], (warpsweep.folder / "result").read_text()) == (3, "whole")
    assert (kernel["best_work_group"], "faulted" in kernel["reason"]) == ("1", True)


def test_a_kernel_of_several_sizes_and_shapes_gains_in_each(warpsweep):
    body = "halve(0); halve(1, shape=[2])\nfor step in range(16): halve(step, N // 16)\nanswer()"
    tuning, kernel, _ = tune(warpsweep, body)
    assert (len(kernel["classes"]), len(kernel["edits"]), kernel["confirmed"]) == (3, 2, True)
    assert tuning["tuned_total_us"] < tuning["total_us"]
    assert changed_launches(warpsweep) == 18


def test_the_drivers_choice_is_the_baseline(warpsweep):
    body = "kernel('if (i < step) x[i] += 1;')(262139, 262139, None); answer()"
    _, kernel, _ = tune(warpsweep, body, "--runs", 1)
    assert (kernel["work_group"], kernel["speedup"] > 1) == (None, True)
    assert "rounding up" in kernel["edits"][0]["words"]


def test_a_launch_that_is_unlike_the_rest_is_replaced_in_a_second_run(warpsweep):
    body = """
        work = kernel("for (int k = 0; k < step; ++k) x[i] = sqrt(x[i] + k);")
        for step in 1, 1, 1, 1, 2000: work(step, 4096, [64])
    """
    tune(warpsweep, body, shapes="64")
    assert json.loads((warpsweep.folder / "saved/work.json").read_text())["arguments"][2]["value"] == 2000


def test_the_room_goes_to_the_costliest_kernel(warpsweep):
    body = "count_up(); kernel('for (int k = 0; k < 2000; ++k) x[i] = sqrt(x[i] + k);')(0, 4096, [64])"
    kernels = kernels_of(warpsweep, slow("other = buffer(ramp + 1)\n" + body), "--max-bytes", 4 << 20)
    assert (kernels["work"]["config"], "--max-bytes" in kernels["count_up"]["message"]) == ("saved/work.json", True)


@pytest.mark.parametrize(
    ("before", "body", "words"),
    [
        (
            "local float tile[2];",
            "tile[get_local_id(0)] = y[i]; barrier(1); x[i] = tile[get_local_id(0)] + 1;",
            "local array",
        ),
        (
            "local float tile[64];",
            "tile[2 * get_local_id(0)] = y[i]; barrier(1); x[i] = tile[2 * get_local_id(0)] + 1;",
            "oclgrind",
        ),
        ("", "x[i] += step ? get_local_id(0) : 1;", "uses its group"),
        ("", "x[i] += 1; if (i < 2) y[0] = i / 2 + 7 + y[0] * 0;", "race"),
    ],
    ids=["overrun", "wide overrun", "other input", "race"],
)
def test_what_one_equal_output_hides_is_not_proposed(warpsweep, before, body, words):
    warpsweep.environment["POCL_MAX_PTHREAD_COUNT"] = "1"
    assert shutil.which("oclgrind")
    _, kernel, _ = tune(warpsweep, f"kernel({body!r}, {before!r})(0)", shapes="64")
    assert (kernel["best_work_group"], kernel["edits"], words in kernel["reason"]) == ("1", [], True), kernel["reason"]


@pytest.mark.parametrize("is_file", [False, True], ids=["pipe", "file"])
def test_every_run_gets_the_same_input(warpsweep, is_file):
    text = "line\n" * 50000
    with warpsweep.write("input", text).open() as file:
        body = "halve(0); open('seen', 'a').write(sys.stdin.read())"
        tuning, kernel, _ = tune(warpsweep, body, **({"stdin": file} if is_file else {"input": text}))
    assert (kernel["confirmed"], (warpsweep.folder / "seen").read_text() == text * tuning["runs"]) == (True, True)


@pytest.mark.parametrize(
    ("deed", "word"),
    [
        ("open('notes/a', 'a').write('x')", "notes/a"),
        ("os.remove('notes/a')", "--file=notes/a"),
        ("open('notes/a', 'a').write('x')", "notes"),
        ("call('clFinish', queue); sys.exit(4)", ""),
    ],
)
def test_a_program_that_changes_its_files_or_fails_is_not_run_again(warpsweep, deed, word):
    warpsweep.write("notes/a", "")
    command = [*program(warpsweep, slow(f"{COUNT_RUNS}halve(0)\n{deed}")), word]
    done = warpsweep("tune", "--out", "saved", "--work-group=64", *STEADY, *command)
    assert ((warpsweep.folder / "runs").read_text(), "was not run again" in done.stderr) == ("x", True)
    assert "not confirmed" in " ".join(done.stdout.split())
    warpsweep.write("notes/a", "")
    warpsweep("tune", "--out", "again", "--work-group=64", "--runs=2", *STEADY, *command)
    assert (warpsweep.folder / "runs").read_text() == "xxx"


@pytest.mark.parametrize("later", ["sys.exit(9)", "sys.exit(0)"])
def test_a_later_run_that_differs_confirms_nothing(warpsweep, later):
    _, kernel, _ = tune(warpsweep, f"{COUNT_RUNS}if run > 1: {later}\nhalve(0)")
    assert (kernel["confirmed"], kernel["checked_launches"], kernel["speedup"] > 1) == (False, 0, True)
    assert kernel["caution"].startswith("not confirmed: ")


def test_many_kernels_take_one_screen_and_report_shows_all(warpsweep):
    body = """
        source = "".join(f"kernel void k{k}(global int* x) {{ x[get_local_id(0)] += 1; }}" for k in range(60))
        made = build(source)
        for k in range(60): launch(made, f"k{k}", [32], [32], counts)
    """
    done = warpsweep("tune", "--out", "saved", "--kernel=k1", *STEADY, *program(warpsweep, body))
    assert (done.returncode, len(done.stdout.splitlines()) <= 24) == (0, True), done.stdout
    report = warpsweep("report", "saved").stdout
    assert (report.splitlines()[0], all(f"\nk{k} " in report for k in range(60))) == (done.stdout.splitlines()[0], True)
    explained = warpsweep("explain", "saved", "--kernel", "^k12$").stdout
    assert ("k12 is tied to its shape" in explained, "k13" in explained) == (True, False)
    assert warpsweep("explain", "saved", "--kernel", "nothing").returncode == 2


def test_an_interrupted_sweep_prints_the_table_so_far(warpsweep):
    command = program(warpsweep, slow("halve(0)"))
    process = warpsweep.start("tune", "--out", "saved", "--samples", 100000, *command, stdin=subprocess.DEVNULL)
    assert any("sweeping" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert (process.wait(30), "\nwork " in process.stdout.read()) == (130, True)
    assert json.loads((warpsweep.folder / "saved/tuning.json").read_text())["complete"] is False


def test_apply_leaves_a_kernel_alone_whose_header_has_changed(warpsweep):
    header = warpsweep.write("step.h", "#define STEP 1\n")
    body = """
        source = '#include "step.h"\\nkernel void work(global float* x) { x[get_global_id(0)] += STEP; }'
        launch(build(source, "-I ."), "work", [N], [1], data)
        answer()
    """
    tune(warpsweep, body)
    assert changed_launches(warpsweep) == 1
    header.write_text("#define STEP get_local_size(0)\n")
    assert changed_launches(warpsweep) == 0


def test_a_tuning_of_version_1_opens(warpsweep):
    done = warpsweep("report", ROOT / "tests/data/version_1/tuned")
    assert (done.returncode, "change the shape from 2 to" in done.stdout) == (0, True), done.stderr
    assert warpsweep("apply", ROOT / "tests/data/version_1/tuned", "--", "true").returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "its version is 2"),
        ('"kernels"', '"kernel"', "'kernels' not found"),
        ('"runs":', '"runs"', "parse error at line"),
        ('"grid_threads": null', '"grid_threads": -1', "needs one candidate"),
    ],
)
def test_a_damaged_tuning_is_refused_before_the_program_runs(warpsweep, old, new, words):
    warpsweep.write(
        "saved/tuning.json", (ROOT / "tests/data/version_1/tuned/tuning.json").read_text().replace(old, new)
    )
    done = warpsweep("apply", "saved", "--", "echo", "ran")
    assert (done.returncode, done.stdout, words in done.stderr) == (2, "", True), done.stderr
