"""The examples' outputs against NumPy, at small sizes that no shape divides."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import ROOT

EXAMPLES = ROOT / "examples"


def run_example(warpsweep, device, name, shapes=None, **axes):
    options = [f"--set={axis}={values}" for axis, values in axes.items()] + (["--work-group", shapes] if shapes else [])
    sweep = warpsweep.sweep(EXAMPLES / f"{name}.json", *options, "--save-outputs", device=device)
    sweep.assert_all_ok()
    return sweep


def assert_gray(sweep, source, result):
    bgr = sweep.saved(sweep.rows[0], source).astype(int)
    assert bgr.shape == (21, 50, 3)
    np.testing.assert_array_equal(sweep.saved(sweep.rows[0], result), (bgr @ [29, 150, 77] + 128) >> 8)


def test_pitched_image_in_structs(warpsweep, cuda):
    assert_gray(run_example(warpsweep, cuda, "gray_cuda", "32x4", cols=50, rows=21), "src.data", "dst.data")


def test_pitched_image_through_opencl(warpsweep, device):
    if device.startswith("cuda"):
        pytest.skip("an OpenCL kernel")
    assert_gray(run_example(warpsweep, device, "gray_opencl", "32x4", cols=50, rows=21), "src", "dst")


def test_reduction_leaves_one_sum_per_group(warpsweep, device):
    sweep = run_example(warpsweep, device, "reduction", "32,128", n=1000)
    for row in sweep.rows:
        assert row["verified"] == "agreement"
        sums = np.add.reduceat(sweep.saved(row, "in"), range(0, 1000, int(row["work_group"])))
        np.testing.assert_allclose(sweep.saved(row, "partial"), sums, rtol=1e-5)


def test_histogram(warpsweep, device):
    sweep = run_example(warpsweep, device, "histogram", "64", n=10_007)
    assert [row["memory"] for row in sweep.rows] == ["global", "shared"]
    for row in sweep.rows:
        np.testing.assert_array_equal(sweep.saved(row, "bins"), np.bincount(sweep.saved(row, "in"), minlength=256))


def test_grid_stride_loop_over_the_units(warpsweep, device):
    sweep = run_example(warpsweep, device, "grid_stride", "32", n=20_011, k="1,3")
    units = sweep.results["devices"][0]["units"]
    assert [row["groups"] for row in sweep.rows] == [str(units), str(3 * units)]
    for row in sweep.rows:
        before = sweep.saved(row, "y") - 2.5 * sweep.saved(row, "x")
        assert -1e-6 <= before.min() < 0.01
        assert 0.99 < before.max() <= 1 + 1e-6


def test_gemm_takes_its_shape_from_its_tiles(warpsweep, cuda):
    sweep = run_example(warpsweep, cuda, "gemm", m=150, n=70, k=45, BM=64, BN="64,128", BK=8, TM=8, TN=4)
    assert [(row["work_group"], row["groups"]) for row in sweep.rows] == [("16x8", "2x3"), ("32x8", "1x3")]
    for row in sweep.rows:
        np.testing.assert_allclose(sweep.saved(row, "c"), sweep.saved(row, "a") @ sweep.saved(row, "b"), rtol=1e-5)


def test_gather(warpsweep, device):
    sweep = run_example(warpsweep, device, "gather", "64", n=1000)
    out, values, index = (sweep.saved(sweep.rows[0], name) for name in ("out", "in", "index"))
    assert sorted(index) == list(range(1000)) != list(index)
    np.testing.assert_array_equal(out, values[index])


def test_filtered_texture(warpsweep, device):
    sweep = run_example(warpsweep, device, "upscale", "32x4", width=25, height=11)
    expected = sweep.saved(sweep.rows[0], "picture")
    for axis, size in enumerate(expected.shape):
        places = (np.arange(2 * size) + 0.5) / 2 - 0.5
        expected = np.apply_along_axis(lambda line, at: np.interp(at, range(len(line)), line), axis, expected, places)
    np.testing.assert_allclose(sweep.saved(sweep.rows[0], "out"), expected, atol=1e-4)


@pytest.mark.parametrize("expected_file", ["expected.npy", "expected.raw"])
def test_files_as_inputs_and_expected_outputs(warpsweep, device, expected_file):
    shutil.copy(EXAMPLES / "gather.cl", warpsweep.folder)
    text = (EXAMPLES / "gather_files.json").read_text()
    config = warpsweep.write("files.json", text.replace("expected.npy", expected_file))
    random = np.random.default_rng(1)
    values, index = random.normal(size=1000).astype("f4"), random.integers(1000, size=1000, dtype="u4")
    np.save(warpsweep.folder / "values.npy", values)
    index.tofile(warpsweep.folder / "index.bin")

    def row_against(expected):
        path = warpsweep.folder / expected_file
        np.save(path, expected) if path.suffix == ".npy" else expected.tofile(path)
        return warpsweep.sweep(config, "--work-group", 64, device=device).rows[0]

    expected = values[index]
    right = row_against(expected)
    assert (right["status"], right["verified"]) == ("ok", "reference")
    expected[617] += 1
    wrong = row_against(expected)
    assert wrong["status"] == "wrong_result"
    assert "617" in wrong["message"]


@pytest.mark.parametrize(("name", "instance"), [("gray.cu", "gray"), ("gemm.cu", "gemm<64, 64, 8, 4, 4>")])
def test_cuda_examples_compile(tmp_path, name, instance):
    nvcc = shutil.which("nvcc") or pytest.skip("no nvcc")
    (tmp_path / "use.cu").write_text(f'#include "{EXAMPLES / name}"\nauto used = {instance};\n')
    subprocess.run([nvcc, "-ptx", "use.cu"], cwd=tmp_path, check=True)
    assert f"4{name[:4]}" in (tmp_path / "use.ptx").read_text()


def test_the_example_program_is_swept_and_keeps_its_answer(warpsweep, cpu):
    warpsweep.only_opencl_driver("pocl")
    app = warpsweep.folder / "app"
    subprocess.run(["cc", "-g", ROOT / "examples/brighten.c", "-lOpenCL", "-o", app], check=True)
    tuned = warpsweep("tune", "--json", "--out", "tuned", "--work-group", 256, "--final-time", 0, "--", app)
    assert (tuned.returncode, json.loads(tuned.stdout)["swept_share"]) == (0, 1), tuned.stderr
    assert warpsweep("apply", "tuned", "--", app).stdout == "mean brightness 0.623484\n"
