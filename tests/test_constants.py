"""`tune --source --build`, from the command to a patch that applies."""

import json
import os
import shutil
import subprocess
import textwrap

import pytest
from conftest import ROOT
from test_capture import QUICK, on_opencl, use
from test_capture_on_a_fake_card import START, card, cubin  # noqa: F401

MAIN = """
#include "host.h"
#include "sizes.h"
#define COUNT (1 << 16)
static float in[COUNT], out[COUNT];
int main() {
  size_t threads = (COUNT + ITEMS - 1) / ITEMS, group = 2 - 1;  /* A plain number would be tuned too. */
  for (int i = 0; i < COUNT; ++i) in[i] = i % 1021 / 7.f;
  %(before)s
  start("-I.");
  cl_mem result = argument(0, out, sizeof out);
  argument(1, in, sizeof in);
  %(launch)s check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, &group, 0, NULL, NULL));
  %(read)s
  %(after)s
  puts("PASS");
}
"""
# Each thread has a cost of its own, so that fewer are sure to be faster on every device.
KERNEL = """
#include "sizes.h"
kernel void work(global float* out, global const float* in) {
  for (volatile int k = 0; k < 400; ++k) {}
  const int first = get_global_id(0) * ITEMS;
  %s
}
"""
DOUBLE = "for (int i = first; i < first + ITEMS && i < 65536; ++i) out[i] = 2 * in[i];"
READ = "check(clEnqueueReadBuffer(queue, result, CL_FALSE, 0, sizeof out, out, 0, NULL, NULL)); clFinish(queue);"
BUILD = "cc -o app main.c -lOpenCL"


def project(warpsweep, body=DOUBLE, sizes="#define ITEMS 1\n", folder="tree", **parts):
    tree = warpsweep.folder / folder
    tree.mkdir(parents=True)
    shutil.copy(ROOT / "tests/data/constants/host.h", tree)
    parts = {"before": "", "launch": "", "read": READ, "after": "", **parts}
    (tree / "main.c").write_text(MAIN.replace("% 1021", "%% 1021") % parts)
    (tree / "kernel.cl").write_text(KERNEL % body)
    (tree / "sizes.h").write_bytes(sizes.encode("latin-1"))
    return tree


def stamps_of(tree):
    return {path: (path.lstat().st_ctime_ns, path.lstat().st_nlink) for path in tree.rglob("*")}


def tune(warpsweep, tree, *flags, build=BUILD, command=("./app",), budget=4, **options):
    before = stamps_of(tree)
    warpsweep.environment["POCL_MAX_PTHREAD_COUNT"] = "1"  # Or a core that another test frees would halve a time.
    flags = ["--out", "saved", "--json", "--source", tree, "--build", build, "--budget", budget, *QUICK, *flags]
    done = warpsweep("tune", *flags, "--", *command, **options)
    assert done.stdout, done.stderr
    assert stamps_of(tree) == before
    tuning = json.loads(done.stdout)
    assert (warpsweep.folder / "saved/tuning.patch").exists() == bool(tuning["constants"]["patch"])
    return tuning


def outcomes(tuning):
    """By the changes, as NAME=VALUE. Whether the final race was won depends on the machine's load."""
    return {
        " ".join(dict.fromkeys(f"{change['name']}={change['to']}" for change in each["changes"])): each
        for each in tuning["constants"]["attempts"]
        if "not surely faster" not in (each["message"] or "")
    }


def apply_patch(warpsweep, tree):
    subprocess.run(["patch", "-p1", "-i", warpsweep.folder / "saved/tuning.patch"], cwd=tree, check=True)


@on_opencl
def test_a_faster_value_becomes_a_patch_that_applies(warpsweep, device):
    use(warpsweep, device)
    tree = project(warpsweep, sizes="/* Größe */\r\n#define ITEMS (1u)\r\n#define UNUSED 1", folder="my tree")
    (tree / "other program").mkdir()
    (tree / "other program/sizes.h").write_text("#define ITEMS 1\n")
    tuning = tune(warpsweep, tree, "--work-group=1")  # On a card, another shape would gain more.
    [kernel], patch = tuning["kernels"], tuning["constants"]["patch"]
    [change] = patch["changes"]
    assert (change["name"], change["from"], change["file"], change["line"]) == ("ITEMS", 1, "sizes.h", 2)
    assert (patch["is_exact"], kernel["needs_patch"], kernel["best_parameters"]) == (
        True,
        True,
        {"ITEMS": change["to"]},
    )
    apply_patch(warpsweep, tree)
    expected = f"/* Größe */\r\n#define ITEMS ({change['to']}u)\r\n#define UNUSED 1"
    assert (tree / "sizes.h").read_bytes() == expected.encode("latin-1")
    assert "tuning.patch changes ITEMS from 1" in warpsweep("report", "saved").stdout
    assert "need that patch" in warpsweep("apply", "saved", "--", "true").stderr


def test_a_tied_kernel_names_the_flags(warpsweep):
    tree = project(warpsweep, "out[get_group_id(0)] = in[get_group_id(0) + get_local_id(0)];")
    subprocess.run(BUILD, shell=True, cwd=tree, check=True)
    done = warpsweep("tune", "--out", "../saved", *QUICK, "--json", "--", "./app", cwd=tree)
    assert "--source and --build" in json.loads(done.stdout)["kernels"][0]["hindrance"]


def test_a_value_that_does_not_build_crashes_or_hangs_costs_one_row(warpsweep):
    sizes = "#define ITEMS 2\n#if ITEMS == 1\n#error too few\n#endif\n"
    tree = project(warpsweep, sizes=sizes, before="if (ITEMS == 8) abort(); while (ITEMS == 16) {}")
    rows = outcomes(tune(warpsweep, tree, "--timeout=6"))
    statuses = [rows[f"ITEMS={value}"]["status"] for value in (1, 4, 8, 16)]
    assert (statuses, "too few" in rows["ITEMS=1"]["message"]) == (["compile_error", "ok", "fault", "timeout"], True)


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"body": "out[first] = 2 * in[first];"}, "takes back from the device differ"),
        ({"body": DOUBLE + "if (ITEMS > 1) out[65536] = 0;"}, "past the end"),
        ({"after": 'printf("mean %d\\n", (int)out[7 * ITEMS] + 1000);'}, "its output has 'mean"),
        ({"after": 'fwrite(out + ITEMS, 4, 99, fopen("result", "w"));'}, "result has"),
        ({"after": 'fprintf(stderr, "mean %d\\n", 1000 + ITEMS);'}, "standard error has"),
        ({"launch": "for (int i = 0; i < 8 / ITEMS; ++i)"}, "less often"),
        ({"before": "threads = COUNT;"}, "no launch does"),
    ],
)
def test_a_value_that_changes_the_answer_or_the_work_is_no_lever(warpsweep, parts, words):
    tuning = tune(warpsweep, project(warpsweep, **parts), budget=2)
    assert (tuning["constants"]["patch"], words in outcomes(tuning)["ITEMS=2"]["message"]) == (None, True)


def test_a_result_that_reads_like_a_time_must_stay_too(warpsweep):
    tree = project(warpsweep, after='printf("onset at %.3f ms\\n", 1000.123 + ITEMS);')
    constants = tune(warpsweep, tree, budget=2)["constants"]
    assert (constants["patch"], "its output has 'onset at" in constants["attempts"][-1]["message"]) == (None, True)


@pytest.mark.parametrize(
    "read",
    [
        "clEnqueueMapBuffer(queue, result, CL_FALSE, CL_MAP_READ, 0, sizeof out, 0, NULL, NULL, NULL);clFinish(queue);",
        "size_t zero[3] = {0}, at[3] = {4, 1}, part[3] = {400, 9, 1};"
        "check(clEnqueueReadBufferRect(queue, result, CL_TRUE, zero, at, part, 0, 0, 1024, 0, out, 0, NULL, NULL));",
    ],
)
def test_data_is_seen_however_it_is_read(warpsweep, read):
    tree = project(warpsweep, DOUBLE + "if (ITEMS == 4 && first == 896) out[899] = 0;", read=read)
    rows = outcomes(tune(warpsweep, tree, budget=2))
    assert (rows["ITEMS=2"]["status"], rows["ITEMS=4"]["status"]) == ("ok", "wrong_result")


@pytest.mark.parametrize(
    ("factor", "flags", "status"),
    [
        ("0x1.000002p0f", [], "ok"),
        ("1.0001f", [], "skipped"),
        ("1.0001f", ["--rtol=2e-4"], "ok"),
        ("1.1f", [], "wrong_result"),
    ],
)
def test_floats_may_differ_by_rounding_alone(warpsweep, factor, flags, status):
    body = DOUBLE.replace("2 *", f"(ITEMS > 1 ? {factor} : 1) *")
    assert outcomes(tune(warpsweep, project(warpsweep, body), *flags, budget=1))["ITEMS=2"]["status"] == status


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"read": "clFinish(queue);"}, "takes no data back"),
        ({"body": DOUBLE.replace("2 * in[i]", "3.3f")}, "one value repeated"),
        ({"before": "long time(long*); in[5] = time(NULL) % 999;"}, "from run to run"),
    ],
)
def test_a_program_whose_results_prove_nothing_gets_no_patch(warpsweep, parts, words):
    found = tune(warpsweep, project(warpsweep, **parts))["constants"]
    assert (words in found["hindrance"], found["attempts"]) == (True, [])


def test_a_built_tree_with_its_own_path_in_its_files_is_left_alone(warpsweep):
    tree = project(warpsweep, before='fputs("x", fopen("data/log", "a")); if (getchar() != 104) return 1;')
    (tree / "../common.mk").write_text("LIBRARIES = -lOpenCL\n")
    # It does not know of the header.
    (tree / "Makefile").write_text(f"include ../common.mk\n{tree}/app: main.c\n\tcc -o $@ $< $(LIBRARIES)\n")
    (tree / "data").mkdir()
    (tree / "data/log").write_text("start")
    (tree / "link").symlink_to(tree / "app")
    (tree / "data/large").write_bytes(os.urandom(1 << 20))
    subprocess.run(["make"], cwd=tree, check=True)
    build = f"make && stat -c %i data/large >> {warpsweep.folder}/inodes"
    tuning = tune(warpsweep, tree, build=build, command=[tree / "link"], budget=2, input="h")
    assert [row["status"] for row in outcomes(tuning).values()] == ["ok", "ok"]
    [shared] = set((warpsweep.folder / "inodes").read_text().split())
    assert int(shared) != (tree / "data/large").stat().st_ino


@pytest.mark.parametrize("target", ["../bin/app", "linked/app", "$(echo $HOME)/tree/app"])
def test_a_build_that_writes_outside_its_copy_gets_no_other_values(warpsweep, target):
    tree = project(warpsweep)
    for name in "bin", "scratch":
        (warpsweep.folder / name).mkdir()
    (tree / "linked").symlink_to(warpsweep.folder / "scratch")
    warpsweep.environment["HOME"] = str(warpsweep.folder)
    done = warpsweep("tune", "--out", "saved", "--source", tree, "--build", BUILD.replace("app", target), "--", "./app")
    assert (done.returncode, "app, which is outside the copy" in done.stderr) == (2, True), done.stderr


def test_git_does_not_find_its_way_to_the_users_tree(warpsweep):
    tree = project(warpsweep)
    subprocess.run(["git", "init", "-q", "--separate-git-dir", warpsweep.folder / "history"], cwd=tree, check=True)
    subprocess.run(["git", "config", "core.worktree", tree], cwd=tree, check=True)
    subprocess.run(["git", "init", "-q"], cwd=warpsweep.folder, check=True)
    tuning = tune(warpsweep, tree, build=f"! git rev-parse --show-toplevel && {BUILD}", budget=1)
    assert outcomes(tuning)["ITEMS=2"]["status"] == "ok"


def test_what_the_program_writes_elsewhere_is_left_as_the_unchanged_one_writes_it(warpsweep):
    after = f'fprintf(fopen("{warpsweep.folder}/items", "w"), "%d", ITEMS);'
    tree = project(warpsweep, before='int mkdir(); check(mkdir("new", 0700));', after=after)
    (tree / "data").mkdir()
    command = ["sh", "-c", "cd data && cp ../*.h ../*.cl . && ../app"]
    assert outcomes(tune(warpsweep, tree, command=command, budget=1))["ITEMS=2"]["status"] == "ok"
    assert (warpsweep.folder / "items").read_text() == "1"


def test_another_variable_of_the_same_name_stays(warpsweep):
    tree = project(warpsweep, sizes="enum { ITEMS = 1 };\nstatic int bill() { int ITEMS = 1; return ITEMS; }\n")
    (tree / "kernel.cl").write_text((tree / "kernel.cl").read_text().replace('#include "sizes.h"', "#define ITEMS 1"))
    changes = tune(warpsweep, tree, budget=3)["constants"]["patch"]["changes"]
    assert [(change["file"], change["line"]) for change in changes] == [("kernel.cl", 2), ("sizes.h", 1)]


def test_the_folder_of_results_may_lie_in_the_tree(warpsweep):
    tree = project(warpsweep)
    flags = ["--out", "saved", "--source", ".", "--build", BUILD + " -g", "--budget=2", "--runs=1", *QUICK]
    done = warpsweep("tune", *flags, "--", "./app", cwd=tree)
    assert (done.returncode, "patch -p1 -d" in done.stdout, (tree / "app").exists()) == (0, True, False), done.stderr
    site = json.loads((tree / "saved/tuning.json").read_text())["kernels"][0]["site"]
    assert site["file"] in {str(tree / "main.c"), None}
    assert not list((tree / "saved").glob(".*"))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--source", "."], "requires --build"),
        (["--source", "missing", "--build", "true"], "is no folder"),
        (["--source", "tree", "--build", "echo no rule >&2; false"], "no rule"),
        (["--source", "tree", "--build", "true"], "cannot start ./app"),
    ],
)
def test_bad_flags_get_a_clear_error(warpsweep, flags, words):
    project(warpsweep)
    done = warpsweep("tune", "--out", "saved", *flags, "--", "./app")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


COPY = "call('cuMemcpyDtoH_v2', c_void_p(result.ctypes.data), c_uint64(out), c_size_t(values.nbytes))"
ROWS = "0, 0, 2, 0, out, 0, 4096, 0, 0, 4, 0, result.ctypes.data, 0, 4096, 4096, 4"
COPY_ROWS = f"call('cuMemcpy2D_v2', (c_uint64 * 16)({ROWS}))"


@pytest.mark.parametrize(
    ("allocation", "read"),
    [
        ("allocate(values.nbytes)", COPY),
        ("allocate(values.nbytes)", COPY_ROWS),
        ("pinned(values.nbytes)", "call('cuCtxSynchronize')"),
        ("pinned(values.nbytes)", "upload(values)"),
        ("made('cuMemAllocManaged', c_size_t(values.nbytes), 1)", "call('cuCtxSynchronize')"),
    ],
)
def test_cudas_ways_of_handing_data_back(warpsweep, card, allocation, read):  # noqa: F811
    tree = warpsweep.folder / "tree"
    tree.mkdir()
    body = f"""
        BLOCK = 32
        out, result = {allocation}, 0 * values
        scale(4096 // BLOCK, BLOCK, out, upload(values), 4096 - (BLOCK == 128))
        {read}
    """
    (tree / "app.py").write_text(START + textwrap.dedent(body))
    # With nothing saved, no replay is needed.
    tuning = tune(warpsweep, tree, "--launch=9", build="true", command=[*card.command[:-1], "app.py"], budget=3)
    assert [outcomes(tuning)[f"BLOCK={value}"]["status"] for value in (16, 64, 128)] == ["ok", "ok", "wrong_result"]
    assert [change["to"] for change in tuning["constants"]["patch"]["changes"]] == [64]


@pytest.mark.alone  # A patch must win a race of times.
@pytest.mark.parametrize("allocation", ["cudaMalloc", "cudaMallocManaged", "cudaMallocHost"])
def test_a_templates_argument_is_tuned_on_a_card(warpsweep, cuda, allocation):
    if not shutil.which("nvcc"):
        pytest.skip("no nvcc")
    tree = warpsweep.folder / "tree"
    tree.mkdir()
    shutil.copy(ROOT / "tests/data/constants/rows.cu", tree)
    tuning = tune(warpsweep, tree, build=f"nvcc -arch=native -DALLOCATE={allocation} -o app rows.cu")
    assert tuning["constants"]["patch"], tuning["constants"]
    [change] = tuning["constants"]["patch"]["changes"]
    assert (change["name"], change["to"] > change["from"]) == ("Threads", True)
    apply_patch(warpsweep, tree)
