"""`capture` and `tune`, on small OpenCL programs."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, require_device

SOURCE = """
kernel void gather(global float* out, global const float* in, global const int* at, float scale) {
  const size_t i = get_global_id(0);
  out[i] = scale * in[at[i]];
}
kernel void sums(global int* out, global const int* in, local int* part) {
  part[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = 0;
  for (int i = 0; i < get_local_size(0); ++i) sum += part[i];
  if (get_local_id(0) == 0) out[get_group_id(0)] = sum;
}
kernel void count_up(global int* out) { out[get_global_id(0)] += 1; }
"""
START = f"""
import os, signal, sys, time
from host import *
program = build({SOURCE!r})
values = np.linspace(1, 2, 256, dtype=np.float32)
order = np.random.default_rng(1).permutation(256).astype(np.int32)
out, counts = buffer(0 * values), buffer(order)
def gather(shape=(64,), **options):
    at = buffer(order, HOST_NO_ACCESS)
    launch(program, "gather", [256], shape, out, buffer(values), at, np.float32(0.1), **options)
def count_up(size=256, shape=(32,)):
    launch(program, "count_up", [size], shape, counts)
"""
QUICK = ["--no-explain", "--final-time", "0"]
on_opencl = pytest.mark.parametrize("device", ["cpu", "opencl-gpu"], indirect=True)


def program(warpsweep, body):
    """Without a body, the program that was written last."""
    warpsweep.environment["PYTHONPATH"] = str(ROOT / "tests/data/capture")
    if body:
        warpsweep.write("app.py", START + textwrap.dedent(body) + "\ncall('clFinish', queue)\n")
    return ["--", sys.executable, "-B", warpsweep.folder / "app.py"]


def kernels_of(warpsweep, body, *flags, command="capture", status=0):
    done = warpsweep(command, "--out", "saved", "--json", *flags, *program(warpsweep, body))
    assert done.returncode == status, done.stderr + done.stdout
    return {kernel["name"]: kernel for kernel in json.loads(done.stdout)["kernels"]}


def use(warpsweep, device):
    listed = warpsweep.json("devices")["devices"]
    is_gpu = next(each["is_gpu"] for each in listed if each["id"] == device)
    warpsweep.environment["HOST_DEVICE"] = "gpu" if is_gpu else "cpu"


def assert_replays(warpsweep, config, device):
    sweep = warpsweep.sweep(config, "--budget", 1, device=device)
    sweep.assert_all_ok()
    assert sweep.rows[0]["verified"] == "reference"


@on_opencl
def test_tune_proposes_a_verified_shape_and_names_a_kernel_that_is_tied_to_its_own(warpsweep, device):
    use(warpsweep, device)
    body = """
        for _ in range(3): gather()
        launch(program, "sums", [256], [64], buffer(np.zeros(4, np.int32)), counts, 256)
    """
    kernels = kernels_of(warpsweep, body, *QUICK, command="tune")
    assert [kernels["gather"][key] for key in ("launches", "work_group", "groups")] == [3, "64", "4"]
    assert kernels["gather"]["total_us"] > 0
    if "NVIDIA" in kernels["gather"]["device"]:
        assert min(kernels["gather"]["registers"], kernels["gather"]["occupancy"]) > 0
    assert kernels["gather"]["speedup"] >= 1
    assert kernels["sums"]["best_work_group"] == "64"
    assert kernels["sums"]["reason"].startswith("is tied to its shape: its output has a value for each group")
    rows = json.loads((warpsweep.folder / "saved/results.json").read_text())["rows"]
    verified = {row["work_group"] for row in rows if row["study"] == "gather" and row["verified"] == "reference"}
    assert verified == {"32", "64", "128", "256"}
    assert {row["device"] for row in rows} == {device}


def test_tune_shortens_the_timeout_unless_one_is_named(warpsweep):
    def options(out, *flags):
        warpsweep("tune", "--out", out, "--work-group", 64, *QUICK, *flags, *program(warpsweep, "gather()"))
        return json.loads((warpsweep.folder / out / "results.json").read_text())["options"]

    assert options("short")["timeout_s"] < 30
    assert options("named", "--timeout", 30).get("timeout_s", 30) == 30


def test_the_grid_follows_the_way_in_which_a_kernel_divides_its_work(warpsweep):
    body = '''
        source = """
        kernel void stride(global int* out, int n) {
          for (int i = get_global_id(0); i < n; i += get_global_size(0)) out[i] += i;
        }
        kernel void by_row(global int* out) {
          for (int x = get_local_id(0); x < 64; x += get_local_size(0)) out[get_group_id(0) * 64 + x] += x;
        }"""
        launch(build(source), "stride", [64], [32], counts, np.int32(256))
        launch(build(source), "by_row", [128], [32], counts)
    '''
    kernels_of(warpsweep, body, *QUICK, "--work-group", "32,64", command="tune")
    rows = json.loads((warpsweep.folder / "saved/results.json").read_text())["rows"]
    assert {row["verified"] for row in rows} == {"reference"}
    assert {row["groups"] for row in rows if row["study"] == "by_row"} == {"4"}
    assert len({row["groups"] for row in rows if (row["study"], row["work_group"]) == ("stride", "32")}) == 5


def test_a_grid_that_no_usual_shape_divides_gets_shapes_of_its_own(warpsweep):
    body = """
        source = "kernel void fill(global int* out) { out[get_global_id(1) * 100 + get_global_id(0)] = WG_X; }"
        launch(build(source, "-D WG_X=5"), "fill", [100, 30], [10, 10], buffer(np.zeros(3000, np.int32)))
    """
    config = kernels_of(warpsweep, body)["fill"]["config"]
    shapes = json.loads((warpsweep.folder / config).read_text())["work_group"]
    assert len(shapes) > 20
    assert {(100 % x, 30 % y, 32 <= x * y <= 1024) for x, y in shapes} == {(0, 0, True)}
    assert_replays(warpsweep, config, require_device("cpu"))


def test_the_type_of_an_untyped_buffer_follows_from_its_values(warpsweep):
    body = '''
        source = """kernel void mark(global int* out, global void* a, global void* b, global void* c, global void* d) {
          out[get_global_id(0)] = -1;
        }"""
        reals = np.random.default_rng(1).normal(size=4096)
        halves = (reals.astype("f4").view("u4") >> 16).astype("u2")
        launch(build(source), "mark", [64], [64], out, *map(buffer, [reals.astype("f4"), reals, halves, order]))
    '''
    config = json.loads((warpsweep.folder / kernels_of(warpsweep, body)["mark"]["config"]).read_text())
    assert [argument["type"] for argument in config["arguments"]] == ["i32", "f32", "f64", "bf16", "u32"]


def test_captures_of_version_1_open(warpsweep, cpu):
    folder = ROOT / "tests/data/version_1/capture"
    assert_replays(warpsweep, folder / "gather.json", cpu)
    assert warpsweep("run", folder / "shift.json", "--dry-run").returncode == 0


@on_opencl
def test_a_capture_holds_headers_typedefs_structs_and_odd_values_and_can_be_moved(warpsweep, device):
    use(warpsweep, device)
    header = warpsweep.write("headers/real.h", "typedef float real;\ntypedef struct { int step; float gain; } Pair;\n")
    body = '''
        source = """#include "real.h"
        kernel void mix_in(global real* to, global const real* from, constant float4* table, Pair pair, float top,
                           ulong mask, float3 shift, real half_of) {
          const int i = get_global_id(1) * 16 + get_global_id(0);
          to[i] = fmin(from[i] * pair.gain + table[i % pair.step].y, top) + (mask >> 62) + shift.z + half_of + OFFSET;
        }"""
        data, pair = buffer(values), np.array((3, 1.5), "i4,f4")
        launch(build(source, "-I headers -D OFFSET=2"), "mix_in", [16, 16], [8, 4], data, data, buffer(values), pair,
               np.float32("inf"), np.uint64(2**64 - 1), np.array([1, 2, 3, 0], "f4"), np.float32(0.5))
    '''
    assert kernels_of(warpsweep, body)["mix_in"]["config"] == "saved/mix_in.json"
    header.unlink()
    moved = (warpsweep.folder / "saved").rename(warpsweep.folder / "elsewhere")
    assert json.loads((moved / "mix_in.json").read_text())["arguments"][0]["type"] == "f32"
    assert [path for path in [moved, *moved.rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert_replays(warpsweep, moved / "mix_in.json", device)


@on_opencl
def test_a_kernel_is_saved_as_it_was_built(warpsweep, device):
    use(warpsweep, device)
    warpsweep.write("inc/outer.h", '#include "../deep/inner.h"\n#include <empty.h>\n')
    warpsweep.write("inc/empty.h", "")
    warpsweep.write("deep/inner.h", "")
    body = """
        source = '#include "outer.h"\\n'
        source += 'kernel void add(global int* x) { int w[] = W; x[get_global_id(0)] += STEP * w[1]; }'
        for step in 1, 2:
            open("deep/inner.h", "wb").write(b"// \\xe9\\n#define STEP %d" % step)
            built = build(source, "-D X -I inc -DW={1,3}")
            os.remove("deep/inner.h")
            launch(built, "add", [256], [32], counts)
    """
    kernels = kernels_of(warpsweep, body)
    assert sorted(kernels) == ["add", "add-2"]
    for kernel in kernels.values():
        assert_replays(warpsweep, kernel["config"], device)


def test_a_binary_is_followed_back_to_its_source(warpsweep, cpu):
    body = "program = loaded(binary_of(program)); gather()"
    assert_replays(warpsweep, kernels_of(warpsweep, body)["gather"]["config"], cpu)


@on_opencl
def test_a_task_is_a_launch_of_one_thread(warpsweep, device):
    use(warpsweep, device)
    body = """
        task = create("clCreateKernel", program, b"count_up")
        call("clSetKernelArg", task, 0, c_size_t(8), byref(counts))
        call("clEnqueueTask", queue, task, 0, None, None)
        assert (read(counts, order) - order).tolist() == [1] + 255 * [0]
    """
    kernel = kernels_of(warpsweep, body)["count_up"]
    assert (kernel["launches"], kernel["work_group"], kernel["groups"]) == (1, "1", "1")


@pytest.mark.parametrize(("releases", "is_saved"), [(1, False), (2, True)])
def test_a_user_event_is_open_while_the_program_holds_it(warpsweep, releases, is_saved):
    body = f"""
        go = create("clCreateUserEvent", context)
        call("clRetainEvent", go)
        for _ in range({releases}): call("clReleaseEvent", go)
        gather()
    """
    assert (kernels_of(warpsweep, body)["gather"]["config"] is not None) == is_saved


def test_the_users_own_variables_stay_usable(warpsweep):
    warpsweep.environment |= {"PYOPENCL_NO_CACHE": "yes", "ASAN_OPTIONS": "detect_leaks=0"}
    done = warpsweep("capture", "--out", "saved", "--", "sh", "-c", "echo $PYOPENCL_NO_CACHE $ASAN_OPTIONS")
    assert done.stdout.splitlines()[0] == "1 verify_asan_link_order=0:detect_leaks=0"


def test_the_programs_output_arguments_and_status_stay(warpsweep):
    command = program(warpsweep, "gather(); print(read(out, values).sum(), sys.argv[1:]); sys.exit(7)")
    alone = subprocess.run([*command[1:], "--json"], env=warpsweep.environment, capture_output=True, text=True)
    done = warpsweep("capture", "--out", "saved", *command, "--json")
    assert (done.returncode, alone.returncode) == (7, 7)
    assert done.stdout.startswith(alone.stdout)
    assert "saved/gather.json" in done.stdout


def test_platforms_keep_the_order_that_another_loader_gives_them(warpsweep):
    drivers = [Path("/etc/OpenCL/vendors", f"{name}.icd") for name in ("pocl", "rusticl")]
    if not all(path.exists() for path in drivers):
        pytest.skip("no second driver")
    script = """import ctypes as c
loader, first, name = c.CDLL("libOpenCL.so.1"), c.c_void_p(), c.create_string_buffer(99)
loader.clGetPlatformIDs(1, c.byref(first), None)
loader.clGetPlatformInfo(first, 0x902, c.c_size_t(99), name, None)
print(name.value.decode())"""
    for driver, name in zip(drivers, ["Portable Computing Language", "rusticl"], strict=True):
        warpsweep.environment |= {"OCL_ICD_PLATFORM_SORT": "none", "OCL_ICD_FILENAMES": driver.read_text().strip()}
        assert warpsweep("capture", "--out", driver.stem, "--", sys.executable, "-c", script).stdout.strip() == name


def test_a_programs_own_loader_is_replaced_only_where_it_takes_no_layers(warpsweep):
    [system] = Path("/usr/lib").glob("*-linux-gnu/libOpenCL.so.1")
    for folder, variable, is_replaced in ("new", b"OPENCL_LAYERS", False), ("old", b"OPENCL_NOTHIN", True):
        own = warpsweep.write(f"{folder}/{system.name}", system.read_bytes().replace(b"OPENCL_LAYERS", variable))
        warpsweep.environment["LD_LIBRARY_PATH"] = str(own.parent)
        body = f"""
            count_up()
            assert os.environ.get("OCL_ICD_PLATFORM_SORT") == {"none" if is_replaced else None!r}
            assert ({str(own)!r} in open("/proc/self/maps").read()) != {is_replaced}
        """
        assert kernels_of(warpsweep, body)["count_up"]["launches"] == 1
        shutil.rmtree(warpsweep.folder / "saved")


def test_a_program_that_asks_for_command_buffers_is_told_that_they_pass_unseen(warpsweep):
    body = """
        import ctypes as c
        loader, platform = c.CDLL("libOpenCL.so.1"), c.c_void_p()
        loader.clGetPlatformIDs(1, c.byref(platform), None)
        assert loader.clGetExtensionFunctionAddressForPlatform(platform, b"clCommandNDRangeKernelKHR")
    """
    warpsweep.only_opencl_driver("pocl")
    assert "command buffers" in warpsweep("capture", "--out", "saved", *program(warpsweep, body)).stderr


def test_launches_are_counted_and_chosen_across_processes_and_threads(warpsweep):
    body = """
        import subprocess, threading
        if len(sys.argv) == 1:
            subprocess.run([sys.executable, "-B", sys.argv[0], "child"], check=True)
            gather()
        threads = [threading.Thread(target=count_up) for _ in range(3)]
        for thread in threads: thread.start(); thread.join()
    """
    kernels = kernels_of(warpsweep, body, "--launch", 6, "--kernel", "^count")
    assert (kernels["count_up"]["launches"], kernels["gather"]["message"]) == (6, "--kernel leaves it out")
    assert np.fromfile(warpsweep.folder / "saved/count_up/out.before", np.int32).min() == 2


@pytest.mark.parametrize(
    ("body", "flags", "words"),
    [
        ("gather()", ["--max-bytes", 1000], "3072 bytes, do not fit"),
        ("gather()", ["--launch", 2], "has no launch 2"),
        ("launch(build('kernel void gather(global int* in) {}'), 'gather', [64], [64], out)", [], "changed no buffer"),
        (
            "go = create('clCreateUserEvent', context); gather(waits_for=go); call('clSetUserEventStatus', go, 0)",
            [],
            "an event that the program sets later",
        ),
    ],
)
def test_what_is_not_saved_is_still_listed_with_the_cause(warpsweep, body, flags, words):
    kernel = kernels_of(warpsweep, body, *flags)["gather"]
    assert kernel["config"] is None
    assert words in kernel["message"]
    assert list((warpsweep.folder / "saved").iterdir()) == []


def test_a_full_disk_costs_only_the_launch_that_does_not_fit(warpsweep):
    body = """
        import resource
        count_up()
        large = buffer(np.zeros(1 << 22, np.int32))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 22, 1 << 22))
        launch(program, "gather", [256], [64], out, large, counts, np.float32(1))
    """
    kernels = kernels_of(warpsweep, body)
    assert kernels["gather"]["message"] == "its data could not be written: File too large"
    assert kernels["count_up"]["config"] == "saved/count_up.json"


FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16)); count_up()"


def test_launches_that_cannot_be_recorded_are_an_error(warpsweep):
    done = warpsweep("capture", "--out", "saved", *program(warpsweep, FULL))
    assert (done.returncode > 0, "could not be recorded" in done.stderr, "too large" in done.stderr) == (True,) * 3


def test_a_whole_program_whose_launches_cannot_be_recorded_is_not_timed_by_the_wall(warpsweep, cpu):
    config = {"program": {"run": list(map(str, program(warpsweep, FULL + "; print(1)")[1:]))}, "parameters": {"N": [1]}}
    done = warpsweep("run", warpsweep.write("whole.json", config), "--device", cpu)
    assert (done.returncode > 0, "could not be recorded" in done.stderr) == (True, True), done.stderr + done.stdout


def test_the_site_of_a_launch_from_python(warpsweep):
    site = kernels_of(warpsweep, "count_up()")["count_up"]["site"]
    assert (Path(site["file"]).name, site["function"]) == ("host.py", "call")


def test_a_crash_keeps_what_was_saved(warpsweep, cpu):
    kernels = kernels_of(warpsweep, "gather(); os.kill(os.getpid(), signal.SIGKILL)", status=137)
    assert_replays(warpsweep, kernels["gather"]["config"], cpu)


def test_an_interrupt_ends_the_program_and_keeps_what_was_saved(warpsweep):
    command = program(warpsweep, "gather(); print('ready', flush=True); time.sleep(100)")
    process = warpsweep.start("tune", "--out", "saved", *command)
    assert process.stdout.readline() == "ready\n"
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 130
    assert (warpsweep.folder / "saved/gather.json").exists()


def test_a_launch_that_does_not_replay_is_reported_and_gets_no_shape(warpsweep):
    body = """
        source = "kernel void address(global ulong* out) { out[get_global_id(0)] = (ulong)out; }"
        launch(build(source), "address", [64], [64], out)
        count_up(size=75, shape=None)
    """
    kernels = kernels_of(warpsweep, body, *QUICK, "--work-group", "15,25,32", command="tune", status=1)
    assert kernels["address"]["reason"].startswith("does not replay at its own shape")
    assert kernels["count_up"]["work_group"] is None
    rows = json.loads((warpsweep.folder / "saved/results.json").read_text())["rows"]
    assert kernels["address"]["best_work_group"] is None
    assert {row["work_group"] for row in rows if row["study"] == "count_up" and not row["baseline"]} <= {"15", "25"}


def test_no_shape_is_proposed_where_the_check_proves_nothing(warpsweep):
    body = "launch(program, 'gather', [256], [64], buffer(values), out, counts, np.float32(1))"
    kernel = kernels_of(warpsweep, body, *QUICK, command="tune", status=1)["gather"]
    assert kernel["best_work_group"] is None
    assert kernel["reason"].startswith("cannot be verified: every value of 'out' is zero")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["capture", "--out", "new", "--", "true"], 0, "no launch was seen"),
        (["tune", "--out", "new", "--", "true"], 3, "no launch was seen"),
        (["capture", "--out", "new", "--", "./missing"], 2, "cannot start ./missing"),
        (["capture", "--out", "new", "--kernel", "(", "--", "true"], 2, "not a regular expression"),
        (["capture", "--out", "used", "--", "true"], 2, "used is not empty"),
    ],
)
def test_bad_requests(warpsweep, arguments, status, words):
    warpsweep.write("used/mine.txt", "")
    done = warpsweep(*arguments)
    assert (done.returncode, words in done.stderr) == (status, True), done.stderr


@pytest.mark.parametrize("command", ["tune", "capture"])
def test_a_missing_folder_is_named(warpsweep, command):
    assert "--out is required" in warpsweep(command, "--", "true").stderr
    assert f"warpsweep {command} [OPTIONS] --out DIR" in warpsweep(command, "--help").stdout


@pytest.mark.parametrize("command", ["capture", "tune"])
def test_what_the_program_writes_into_the_folder_stays(warpsweep, command):
    names = ["gather/frame", "gather-2.json", "results.json", "results.csv", "tuning.json", "recording.part/frame"]
    body = f"""
        gather()
        for name in {names}:
            os.makedirs(os.path.dirname("saved/" + name), exist_ok=True)
            open("saved/" + name, "w").write("mine")
    """
    config = kernels_of(warpsweep, body, *(QUICK if command == "tune" else []), command=command)["gather"]["config"]
    assert {(warpsweep.folder / "saved" / name).read_text() for name in names} == {"mine"}
    assert config == "saved/warpsweep/gather.json"


def test_a_kernel_takes_another_name_than_the_programs_files(warpsweep):
    body = "gather(); os.makedirs('saved/gather/frames'); open('saved/gather-2.json', 'w')"
    assert kernels_of(warpsweep, body)["gather-3"]["config"] == "saved/gather-3.json"
    assert (warpsweep.folder / "saved/gather/frames").is_dir()


def test_no_mode_changes_but_those_of_the_captures_own_files(warpsweep):
    table, shared = warpsweep.write("table.txt", ""), warpsweep.folder / "shared"
    shared.mkdir()
    (warpsweep.folder / "saved").symlink_to(shared)
    for path in table, shared:
        path.chmod(0o755)
    body = """
        gather()
        os.symlink("../table.txt", "saved/table.txt"), os.symlink("nowhere", "saved/gather.json")
        open("saved/log", "w"), os.chmod("saved/log", 0o755)
    """
    assert kernels_of(warpsweep, body)["gather-2"]["config"] == "saved/gather-2.json"
    assert {stat.S_IMODE(path.stat().st_mode) for path in (table, shared, shared / "log")} == {0o755}
    assert {path.stat().st_mode & 0o077 for path in [*shared.glob("gather-2*"), *shared.glob("gather-2/*")]} == {0}


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["to the group", "to warpsweep"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_program_gets_one_signal_and_time_for_its_checkpoint(warpsweep, send, number):
    script = f"""import signal, time
seen = []
for each in signal.SIGINT, signal.SIGTERM: signal.signal(each, lambda number, frame: seen.append(number))
print("ready", flush=True)
while not seen: time.sleep(0.01)
time.sleep(1.5)
print(seen == [{int(number)}])"""
    process = warpsweep.start("capture", "--out", "saved", "--", sys.executable, "-c", script, start_new_session=True)
    assert process.stdout.readline() == "ready\n"
    send(process.pid, number)
    assert (process.wait(20), process.stdout.read()) == (130, "True\n")
