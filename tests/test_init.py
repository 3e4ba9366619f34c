"""`init` as a user meets it. tests/unit/init checks the guesses one by one."""

import re
import shlex
import shutil

import numpy as np
import pytest
from conftest import ROOT

SMALL = ["n=256", "width=64", "height=16"]


def init_and_run(warpsweep, device, file, *sets, options=()):
    shutil.copytree(ROOT / "tests/data/init", warpsweep.folder, dirs_exist_ok=True)
    made = warpsweep.json("init", file)
    assert made["left_out"] == []
    sweep = warpsweep.sweep(made["config"], *(f"--set={each}" for each in sets), *options, device=device)
    assert [row for row in sweep.rows if row["status"] not in ("ok", "skipped")] == []
    return sweep, {row["study"]: row for row in sweep.rows if row["status"] == "ok"}, made["kernels"]


def test_every_opencl_signature_runs(warpsweep, device):
    if device.startswith("cuda"):
        pytest.skip("OpenCL kernels")
    sizes = [*SMALL, "count=100", "rows=9", "cols=50", "m=20", "k=7", "FACTOR=3"]
    options = ["--work-group", "64,16x4", "--save-outputs"]
    sweep, rows, kernels = init_and_run(warpsweep, device, "kernels.cl", *sizes, options=options)
    assert list(rows) == kernels == ["axpy", "shade", "total", "tally", "scatter", "invert", "look", "multiply"]
    np.testing.assert_array_equal(sweep.saved(rows["invert"], "dst"), 255 - sweep.saved(rows["invert"], "src"))
    a, b, c = (sweep.saved(rows["multiply"], name) for name in "abc")
    np.testing.assert_allclose(c.reshape(20, 256), a.reshape(20, 7) @ b.reshape(7, 256), rtol=1e-5)


def test_every_cuda_signature_runs(warpsweep, cuda):
    sweep, rows, kernels = init_and_run(warpsweep, cuda, "kernels.cu", *SMALL, "size=999", "rows=9", "cols=50")
    skipped = {(row["study"], row["message"].split("; ")[-1]) for row in sweep.rows if row["status"] != "ok"}
    assert skipped == {("filters::smooth", "this kernel allows 256")}
    assert list(rows) == kernels
    assert len(kernels) == 7


def test_a_portable_kernel_runs(warpsweep, device):
    sweep, _, _ = init_and_run(warpsweep, device, "portable.cl", *SMALL[1:], options=["--work-group", "32x4,256"])
    assert (sweep.rows[0]["work_group"], sweep.rows[0]["status"]) == ("32x4", "ok")


@pytest.mark.parametrize("kernel", sorted(path.name for path in (ROOT / "examples").glob("*.c[lu]")))
def test_each_example_kernel_gets_a_valid_config(warpsweep, kernel):
    made = warpsweep.json("init", ROOT / "examples" / kernel, "--out", "made.json")
    assert len(made["guesses"]) == (warpsweep.folder / "made.json").read_text().count("// guess") > 0
    warpsweep.write("filled.json", (warpsweep.folder / "made.json").read_text().replace('"???"', "8"))
    assert warpsweep.json("run", "filled.json", "--dry-run")["variants"] >= len(made["kernels"]) > 0


def test_one_kernel_with_a_header_from_another_folder(warpsweep):
    warpsweep.write("мои файлы/real.h", "typedef double real;")
    warpsweep.write("код/a b.cu", "#include <real.h>\n__global__ void one(real* x) {}\n__global__ void two(int x) {}")
    warpsweep.write("configs/keep", "")
    warpsweep.json("init", "код/a b.cu", "--kernel", "one", "--include-dir", "мои файлы", "--out", "configs/one.json")
    text = (warpsweep.folder / "configs/one.json").read_text()
    assert '{ "file": "../код/a b.cu", "name": "one", "include_dirs": ["../мои файлы"] }' in text
    assert '"type": "f64"' in text
    assert warpsweep.json("run", "configs/one.json", "--dry-run") == {"variants": 6}


@pytest.mark.parametrize(("name", "start"), [("k.cl", "kernel void k(global"), ("k.cu", "__global__ void k(")])
def test_only_what_the_compiler_misses_becomes_a_blank_and_run_names_it(warpsweep, request, name, start):
    if name == "k.cu":
        request.getfixturevalue("nvrtc")
    many = [f"M{i}" for i in range(40)]
    body = f"enum {{ A, B }}; int X, Y = 1; switch (n) {{ case A: X = B; }} *out = X + Y * gain + {' + '.join(many)};"
    warpsweep.write(name, f"{start} float* out, int n) {{ {body.replace(' + ', ' + 1; *out += ')} }}")
    assert warpsweep.json("init", name)["blanks"] == ["k: line 5"]
    assert set(re.findall(r'"(\w+)": "\?\?\?"', (warpsweep.folder / "k.json").read_text())) == {*many, "gain"}
    sets = [f"--set={macro}=1" for macro in many]
    done = warpsweep("run", "k.json", "--dry-run", *sets)
    assert (done.returncode, "parameters.gain: this is still blank" in done.stderr) == (2, True)
    assert warpsweep("run", "k.json", "--dry-run", "--set=gain=2", *sets).returncode == 0


def test_never_overwrites(warpsweep):
    warpsweep.write("k.cl", "kernel void k() {}")
    mine = warpsweep.write("k.json", "mine")
    done = warpsweep("init", "k.cl")
    assert (done.returncode, mine.read_text()) == (2, "mine")
    assert "k.json exists already" in done.stderr


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("k.cl", "kernel void blur() {}", ["--kernel", "bulr"], "k.cl: unknown kernel 'bulr'; did you mean 'blur'?"),
        ("k.cl", "float helper() { return 1; }", [], "k.cl: it defines no kernel function"),
        ("k.cl", "kernel void k() {}".encode("utf-16"), [], "k.cl: the file holds NUL bytes, so it is UTF-16"),
        ("k.cu", "__global__ void k(Mat m) {}", [], "kernel 'k': a config cannot pass the type 'Mat'"),
        ("k.cl", "kernel void k() {}", ["-D", "F(x)=x"], "-D: 'F(x)=x' is no plain NAME=VALUE"),
        ("k.cl", "kernel void k() {}", ["--prelude", "absent.h"], "absent.h"),
        ("k.c", "kernel void k() {}", [], "k.c: a kernel's source file ends in .cu"),
    ],
)
def test_refusals_write_nothing(warpsweep, name, content, options, message):
    warpsweep.write(name, content)
    done = warpsweep("init", name, *options)
    assert done.returncode == 2
    assert message in done.stderr
    assert not (warpsweep.folder / "k.json").exists()


def test_the_tutorial(warpsweep):
    page = (ROOT / "docs/tutorial.md").read_text()
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    warpsweep.write("brighten.cl", blocks["c"])
    commands = [shlex.split(line) for line in re.findall(r"^warpsweep (.*)$", page, re.MULTILINE)]
    assert len(commands) == 3
    for command in commands:
        done = warpsweep(*command)
        assert done.returncode == 0, done.stderr
    assert (warpsweep.folder / "brighten.json").read_text() == blocks["jsonc"]
    assert "is fastest at" in done.stdout


def test_defines_and_a_prelude_leave_no_blank(warpsweep, cpu):
    warpsweep.write("host/load.h", "#define LOAD(i) (in[i] * GAIN)")
    body = "int i = get_global_id(0); if (i < n) out[i] = LOAD(i) + TERM;"
    warpsweep.write("k.cl", f"kernel void k(global real* out, global const real* in, int n) {{ {body} }}")
    made = warpsweep.json("init", "k.cl", "-D", "real=int", "-DGAIN=3", "-DTERM=7/2", "--prelude", "host/load.h")
    assert made["blanks"] == []
    sweep = warpsweep.sweep("k.json", "--set=n=99", "--work-group=32", "--save-outputs", device=cpu)
    np.testing.assert_array_equal(sweep.saved(sweep.rows[0], "out"), 3 * sweep.saved(sweep.rows[0], "in") + 3)
