"""T1 files of both dialects, as `run` takes them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

DATA = Path(__file__).parent / "data" / "t1"


@pytest.fixture
def t1(warpsweep):
    """Copies a T1 file with its kernels, after setting the keys at the given paths. None removes a key."""
    shutil.copytree(DATA, warpsweep.folder, dirs_exist_ok=True)

    def edited(name, changes=None, device="opencl"):
        document = json.loads((DATA / f"{name}.json").read_text())
        if device.startswith("cuda"):
            document["KernelSpecification"].update(Language="CUDA", KernelFile=f"{name}.cu")
            document["KernelSpecification"]["KernelName"] += "<rows>" if name == "smooth" else ""
        for path, value in (changes or {}).items():
            path = path.replace("K.", "KernelSpecification.").replace("C.", "ConfigurationSpace.")
            *parents, key = [int(part) if part.isdigit() else part for part in path.split(".")]
            node = document
            for parent in parents:
                node = node[parent]
            node[key] = value
        return warpsweep.write(f"{name}.json", document).name

    return edited


@pytest.mark.parametrize("size", [("OpenCL", "256 // per_item"), ("CUDA", "256 // per_item // threads")])
def test_ktt_dialect_runs_against_its_reference(warpsweep, t1, device, size):
    config = t1("ramp", {"K.GlobalSizeType": size[0], "K.GlobalSize.X": size[1]}, device)
    sweep = warpsweep.sweep(config, "--save-outputs", device=device)
    sweep.assert_all_ok()
    assert [(row["work_group"], row["groups"], row["verified"]) for row in sweep.rows] == [
        ("16", "8", "reference"),
        ("32", "8", "reference"),
    ]
    i = np.arange(256)
    assert np.array_equal(sweep.saved(sweep.rows[0], "out"), 2 * i + (-1) ** i)


def test_kernel_tuner_dialect_takes_its_grid_from_the_problem_size(warpsweep, t1, device):
    sweep = warpsweep.sweep(t1("smooth", device=device), "--save-outputs", device=device)
    sweep.assert_all_ok()
    assert [(row["work_group"], row["groups"], row["verified"]) for row in sweep.rows] == [
        ("16x2", "3x8", "agreement"),
        ("16x2", "3x2", "agreement"),
    ]
    image, weights, out = (sweep.saved(sweep.rows[1], name) for name in ("in", "weights", "out"))
    expected = [np.correlate(line, weights) for line in image.reshape(16, 42)]
    np.testing.assert_allclose(out.reshape(16, 40), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("method", "threshold", "status"),
    [
        ("SideBySideComparison", 0.1, "wrong_result"),
        ("SideBySideComparison", 0.3, "ok"),
        ("SideBySideRelativeComparison", 0.1, "wrong_result"),
    ],
)
def test_the_threshold_decides_against_a_raw_reference(warpsweep, t1, cpu, method, threshold, status):
    i = np.arange(256)
    (2 * i + (-1) ** i + 0.25).astype("f4").tofile(warpsweep.folder / "near.bin")
    reference = {"TargetName": "out", "FillType": "BinaryRaw", "DataSource": "near.bin"}
    reference.update(ValidationMethod=method, ValidationThreshold=threshold)
    sweep = warpsweep.sweep(t1("ramp", {"K.ReferenceArguments.0": reference}), "--set", "threads=32", device=cpu)
    assert [row["status"] for row in sweep.rows] == [status]


def test_generated_data_survives_the_loss_of_the_cache(warpsweep, t1, cpu):
    warpsweep.environment["XDG_CACHE_HOME"] = str(warpsweep.folder / "own")
    first = warpsweep.sweep(t1("ramp"), device=cpu, out="out")
    shutil.rmtree(warpsweep.folder / "own/warpsweep/generated")
    assert warpsweep.sweep("ramp.json", "--resume", device=cpu, out="out").rows == first.rows


@pytest.mark.parametrize(
    "values", ["[1, 2, 4] + list(range(32, 128+1, 32))", "range(3)", "[0.5, 1.5]", "[True, False]", "['1+1', '2']"]
)
def test_values_are_counted_as_python_counts_them(warpsweep, t1, values):
    parameters = [{"Name": name, "Type": "int", "Values": values} for name in ("a", "b")]
    changes = {"C.TuningParameters": parameters, "C.Conditions.0.Expression": "a != b"}
    config = t1("ramp", {**changes, "K.GlobalSize.X": "256", "K.LocalSize.X": "32"})
    count = len(eval(values))
    assert warpsweep.json("run", config, "--dry-run") == {"variants": count * (count - 1)}


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("K.Language", "Vulkan", "Language: 'Vulkan' is not supported"),
        ("K.KernelFile", "absent.cl", "KernelSpecification.KernelFile: "),
        ("K.LocalSize", None, "KernelSpecification: the key 'LocalSize' is missing"),
        ("K.LocalSize.X", "thread", "LocalSize.X: unknown name 'thread'"),
        ("K.GlobalSize.X", "256 // (per_item - 1)", "KernelSpecification.GlobalSize.X: "),
        ("K.Modifiers", [{}], "KernelSpecification.Modifiers: "),
        ("K.Arguments.0.Type", "custom", "Arguments[0].Type: a custom type"),
        ("K.Arguments.0.TypeSize", 16, "Arguments[0].TypeSize: float has 4 bytes"),
        ("K.Arguments.0.FillType", "Script", "Arguments[0].FillType: 'Script' is not supported"),
        ("K.Arguments.0.DataSource", "1 / i", "Arguments[0].DataSource: "),
        ("K.Arguments.0.Size", 2**40, "Arguments[0].DataSource: generated data is limited"),
        ("K.Arguments.1.DataSource", "i", "Arguments[1].DataSource: "),
        ("K.Arguments.0.Order", 2, "Arguments[0].Order: "),
        ("K.ReferenceArguments.0.TargetName", "result", "TargetName: no argument is named 'result'"),
        ("K.ReferenceArguments.0.FillType", "Random", "ReferenceArguments[0].FillType: 'Random' is not supported"),
        ("C.TuningParameters.0.Values", "sizes", "TuningParameters[0].Values: "),
        ("C.TuningParameters.1.Name", "threads", "TuningParameters[1].Name: the name 'threads' is used twice"),
        ("C.Conditions.0.Expression", "thraeds > 1", "Conditions[0].Expression: unknown name 'thraeds'"),
    ],
)
def test_an_error_names_the_files_own_key(warpsweep, t1, cpu, path, value, complaint):
    done = warpsweep("run", t1("ramp", {path: value}), "--device", cpu)
    assert done.returncode == 2
    assert "ramp.json: " in done.stderr
    assert complaint in done.stderr


def test_settings_that_are_not_honoured_are_named(warpsweep, t1):
    changes = {"Search": {"Name": "MCMC"}, "Budget": [], "K.Misc": {}, "K.Arguments.1.RandomSeed": 7}
    done = warpsweep("run", t1("smooth", changes), "--dry-run")
    assert (done.returncode, done.stdout) == (0, "2 variants\n")
    assert sorted(line.split(": ")[-2] for line in done.stderr.splitlines()) == [
        "Budget",
        "KernelSpecification.Arguments[1].RandomSeed",
        "KernelSpecification.Misc",
        "Search",
    ]


def t1_with_kernel(warpsweep, parameter, source):
    """One parameter, and a kernel `k` that is to copy `in`, which holds 0 to 63, to `out`."""
    warpsweep.write("k.cl", source)
    vector = {"Type": "float", "MemoryType": "Vector", "Size": 64}
    ramp = {"FillType": "Generator", "DataSource": "i"}
    kernel = {
        "Language": "OpenCL",
        "KernelName": "k",
        "KernelFile": "k.cl",
        "GlobalSize": {"X": "64"},
        "LocalSize": {"X": "32"},
        "Arguments": [
            {"Name": "out", "AccessType": "WriteOnly", "FillType": "Constant", "FillValue": 0, **vector},
            {"Name": "in", "AccessType": "ReadOnly", **ramp, **vector},
        ],
        "ReferenceArguments": [{"Name": "expected", "TargetName": "out", **ramp}],
    }
    document = {"ConfigurationSpace": {"TuningParameters": [parameter]}, "KernelSpecification": kernel}
    return warpsweep.write("k.json", document)


def test_a_whole_value_of_a_float_parameter_is_a_float(warpsweep, cpu):
    source = """kernel void k(global float* out, global const float* in) {
      out[get_global_id(0)] = in[get_global_id(0)] * P * (1 / P);
    }"""
    config = t1_with_kernel(warpsweep, {"Name": "P", "Type": "float", "Values": "[0.5, 2]"}, source)
    sweep = warpsweep.sweep(config, device=cpu)
    sweep.assert_all_ok()
    assert list(sweep.by("P")) == [0.5, 2]
    warpsweep.sweep(config, "--set", "P=4", device=cpu).assert_all_ok()
    empty = warpsweep("report", sweep.folder, "--format", "csv", "--status", "fault").stdout
    assert empty.splitlines() == (sweep.folder / "results.csv").read_text().splitlines()[:1]


def test_a_parameter_may_move_an_argument_to_constant_memory(warpsweep, cpu):
    source = """#if P
    kernel void k(global float* out, constant float* in)
    #else
    kernel void k(global float* out, global const float* in)
    #endif
    { out[get_global_id(0)] = in[get_global_id(0)]; }"""
    config = t1_with_kernel(warpsweep, {"Name": "P", "Type": "int", "Values": "[0, 1]"}, source)
    sweep = warpsweep.sweep(config, device=cpu)
    assert [(row["status"], row["verified"]) for row in sweep.rows] == [("ok", "reference")] * 2
