"""The built-in studies compute the right thing, and say so when they do not."""

import json
import shutil
from functools import partial

import numpy as np
import pytest
from catalogue import OTHER_PATHS, STUDIES, settings
from conftest import ROOT

MISTAKES = [(name, *mistake) for name, study in STUDIES.items() for mistake in study.mistakes]


def rows_that_ran(sweep):
    """Only a kernel that needs NVIDIA's instructions may be skipped."""
    rows = [row for row in sweep.rows if not (row["status"] == "skipped" and "NVIDIA's" in row["message"])]
    assert rows, sweep.stderr
    assert [(row["parameters"], row["status"], row["message"]) for row in rows if row["status"] != "ok"] == []
    assert sweep.status == 0
    return rows


def assert_matches_numpy(warpsweep, device, name, *arguments):
    """Each row agreed with its study's reference, so this checks the reference too."""
    sweep = warpsweep.sweep(name, *arguments, "--save-outputs", device=device)
    for row in rows_that_ran(sweep):
        assert row["verified"] == "reference"
        actual, expected = STUDIES[name].answer(partial(sweep.saved, row), **row["problem"])
        rtol = 2e-6 if np.asarray(actual).dtype.kind == "f" else 0
        np.testing.assert_allclose(actual, expected, rtol=rtol, err_msg=str(row["parameters"]))
    return sweep


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_matches_numpy_at_sizes_that_no_shape_divides(warpsweep, device, name):
    assert_matches_numpy(warpsweep, device, name, *settings(STUDIES[name].awkward))


@pytest.mark.parametrize(("name", "sizes"), OTHER_PATHS)
def test_the_fast_paths_match_numpy(warpsweep, device, name, sizes):
    assert_matches_numpy(warpsweep, device, name, *settings(sizes))


@pytest.mark.parametrize(("name", "file", "right", "wrong", "chosen"), MISTAKES, ids=[m[1] for m in MISTAKES])
def test_a_broken_kernel_is_a_wrong_result(warpsweep, device, name, file, right, wrong, chosen):
    for folder in ("configs", "kernels"):
        shutil.copytree(ROOT / folder, warpsweep.folder / folder)
    source = (ROOT / "kernels" / file).read_text()
    assert right in source
    warpsweep.write(f"kernels/{file}", source.replace(right, wrong))
    arguments = settings(STUDIES[name].awkward, chosen)
    sweep = warpsweep.sweep(f"configs/{name}.json", *arguments, "--budget", 1, device=device)
    assert {(row["status"], row["median_us"]) for row in sweep.rows} == {("wrong_result", None)}
    assert sweep.status == 1


def test_all_lists_every_study_and_each_is_tested(warpsweep):
    def parts(name):
        text = (ROOT / "configs" / f"{name}.json").read_text()
        return json.loads(text)["studies"] if '"studies"' in text else [name]

    configs = {path.stem for path in (ROOT / "configs").glob("*.json") if not path.stem.endswith(".schema")}
    listed = set(parts("all"))
    assert listed == configs - {"all", "probe", "apis", "tensor"}
    assert {part for name in listed - {"workgroup", "memory"} for part in parts(name)} == set(STUDIES)


# At the second size a group takes several tiles, and the last band of them is short.
@pytest.mark.parametrize("sizes", ["m=200 n=136 k=328", "m=4500 n=2312 k=136"])
def test_the_tensor_cores_match_numpy_at_sizes_that_no_tile_divides(warpsweep, cuda, sizes):
    def floats(bits):
        return (bits.view(np.uint16).astype(np.uint32) << 16).view(np.float32)

    sweep = warpsweep.sweep("tensor", *settings(sizes), "--save-outputs", device=cuda)
    for row in rows_that_ran(sweep):
        a, b, c = (floats(sweep.saved(row, name)) for name in "abc")
        np.testing.assert_allclose(c, a @ b.T, rtol=2**-7)


def test_only_the_specialists_need_whole_rows_of_16_bytes(warpsweep, cuda):
    sweep = warpsweep.sweep("tensor", *settings("m=200 n=138 k=328"), device=cuda)
    ran = {row["parameters"]["rival"] for row in sweep.rows if row["verified"] == "reference"}
    assert (sweep.status, "warps" in ran, "specialists" in ran) == (0, True, False)


def test_the_tensor_kernels_compile_without_spills(warpsweep, nvrtc):
    done = warpsweep("asm", "tensor", "--arch", "h100", "--format", "ptx")
    assert ("mma.sync" in done.stdout, "spill_bytes=0" in done.stdout) == (True, True), done.stderr


def test_gemm_reaches_thousands_of_variants(warpsweep, device):
    space = settings("method=register_tiles,double_buffered ROWS=4,8,12,16 COLUMNS=4,8,12,16 DEPTH=4,8,12,16,24,32")
    shapes = ",".join(f"{x}x{y}" for x in (8, 16, 24, 32) for y in (4, 8, 12, 16, 32))
    count = warpsweep.json("run", "gemm", *space, "--work-group", shapes, "--device", device, "--dry-run")
    assert count["variants"] >= 2000


def test_gemm_takes_tiles_that_its_threads_do_not_divide(warpsweep, device):
    sizes = settings("m=37 n=199 k=29 method=double_buffered ROWS=4 COLUMNS=8 DEPTH=4")
    assert_matches_numpy(warpsweep, device, "gemm", *sizes, "--work-group", "24x4")


@pytest.mark.parametrize("name", ["barrier/divergence", "registers/cap", "transfer/overlap"])
def test_every_round_of_an_arithmetic_loop_reaches_the_result(warpsweep, device, name):
    sweep = assert_matches_numpy(warpsweep, device, name, *settings("n=131 rounds=40,41,80"), "--budget", 1)
    assert len({sweep.saved(row, "out").tobytes() for row in sweep.rows}) == 3


def test_a_long_float_sum_is_right_without_a_loose_tolerance(warpsweep, device):
    # A float accumulator would have stopped counting small terms long before this.
    sizes = settings("operation=dot n=2**24+3 WIDTH=4 ITEMS=2")
    assert_matches_numpy(warpsweep, device, "stream", *sizes, "--budget", 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "sizes", "useful_bytes"),
    [
        ("stream", "operation=copy n=2**30+3", 8 * (2**30 + 3)),
        ("reduce", "method=tree n=2**30+3", 4 * (2**30 + 3)),
        ("histogram", "data=uniform method=shared n=2**32+3", 2**32 + 3),
    ],
)
def test_a_buffer_over_4_gib(warpsweep, device, name, sizes, useful_bytes):
    sweep = warpsweep.sweep(name, *settings(sizes), "--budget", 1, "--timeout", 300, device=device)
    (row,) = rows_that_ran(sweep)
    assert row["verified"] == "reference"
    assert row["gb_per_s"] == pytest.approx(useful_bytes / row["median_us"] / 1000)
