"""Cards, drivers and installations that the test machine lacks, played by tests/fakes/."""

import fcntl
import json
import shutil
import struct
from pathlib import Path

import pytest
from conftest import PROGRAM
from shaders import ARRAYS, INPUT, OUTPUT, SIZE, shader, sweep_of

BODY = "if (i < n) out[i] = 2 * in[i];"
QUERIES = {
    **{"type": 0x1000, "vendor": 0x1001, "units": 0x1002, "max_threads": 0x1004, "cache": 0x101E, "uuid": 0x106A},
    **{"nv_major": 0x4000, "nv_minor": 0x4001, "amd_max_threads": 0x4031, "amd_topology": 0x4037},
    **{"intel_units_per_core": 0x4254, "unified_memory": 0x1035},
}


def fake(warpsweep, **settings):
    warpsweep.environment |= {f"FAKE_{name}": str(value) for name, value in settings.items()}


def fake_opencl_card(warpsweep, platform, **answers):
    warpsweep.only_opencl_driver("pocl")
    warpsweep.environment["LD_PRELOAD"] = str(PROGRAM.with_name("fakes") / "libfake_opencl.so")
    for name, value in {"type": 4, **answers}.items():
        width = "<Q" if name in ("type", "max_threads", "cache", "amd_max_threads") else "<I"
        fake(
            warpsweep, **{hex(QUERIES[name]): (value if isinstance(value, bytes) else struct.pack(width, value)).hex()}
        )
    fake(warpsweep, PLATFORM=platform)


def fake_twin(warpsweep):
    fake_opencl_card(warpsweep, "NVIDIA CUDA", vendor=0x10DE, nv_major=6, nv_minor=1, uuid=b"\x11" * 16, cache=4096)


def listed(warpsweep, wanted):
    [device] = (each for each in warpsweep.json("devices")["devices"] if each["id"] == wanted)
    return device


def run(warpsweep, *arguments, **keys):
    return warpsweep("run", warpsweep.study(BODY, **keys), "--no-explain", "--final-time=0", "--json", *arguments)


def test_a_cuda_card_is_found_and_timed(warpsweep, fake_cuda):
    card = listed(warpsweep, "cuda:0")
    assert (card["name"], card["architecture"], card["driver"], card["uuid"]) == (
        "Fake card",
        "sm_90",
        "CUDA 13.0",
        "1" * 32,
    )
    rows = json.loads(run(warpsweep, verify=False, work_group=[50, 100]).stdout)["rows"]
    assert [(row["device"], row["compiler"]) for row in rows] == [("cuda:0", "nvrtc")] * 2
    assert [row["median_us"] for row in rows] == pytest.approx([10.02, 10.01])


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"ARCHITECTURE": 37}, "an older CUDA Toolkit"),
        ({"DRIVER": 10020}, "too old"),
        ({"cuInit": 803}, "803 from cuInit"),
    ],
)
def test_a_card_that_cuda_cannot_serve_runs_through_its_twin(warpsweep, fake_cuda, setting, words):
    fake(warpsweep, **setting)
    fake_twin(warpsweep)
    done = run(warpsweep)
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    assert [row["device"] for row in results["rows"]] == ["opencl:0"]
    assert words in done.stderr
    assert words in results["notes"][0]
    assert results["devices"][0]["cache_bytes"] == (None if "cuInit" in setting else 1 << 20)
    refused = run(warpsweep, "--device=cuda")
    assert (refused.returncode, words in refused.stderr) == (3, True)


def test_a_machine_with_the_driver_and_no_card_says_nothing_of_a_broken_driver(warpsweep, fake_cuda):
    fake(warpsweep, cuInit=100)
    assert "it needs an NVIDIA card" in run(warpsweep).stderr


def test_a_lasting_cuda_fault_costs_one_row_also_in_exclusive_mode(warpsweep, fake_cuda):
    fake(warpsweep, FAULTING_THREADS=64, LOCK=warpsweep.folder / "lock")
    rows = json.loads(run(warpsweep, verify=False, work_group=[32, 64, 128]).stdout)["rows"]
    assert [row["status"] for row in rows] == ["ok", "fault", "ok"]
    assert "700 from cuLaunchKernel" in rows[1]["message"]


def test_data_that_the_card_has_no_room_for_is_skipped(warpsweep, fake_cuda):
    rows = json.loads(run(warpsweep, verify=False, problem={"n": [2**28 + 1, 64]}).stdout)["rows"]
    assert [row["status"] for row in rows] == ["skipped", "ok"]


def test_an_exclusive_card_that_is_taken_is_named(warpsweep, fake_cuda):
    fake(warpsweep, LOCK=warpsweep.folder / "lock")
    with (warpsweep.folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = run(warpsweep)
    assert (done.returncode, "exclusive-process mode" in done.stderr) == (3, True)


def test_opencl_compiles_and_runs_in_one_process_on_an_exclusive_card(warpsweep, fake_cuda):
    fake_twin(warpsweep)
    fake(warpsweep, LOCK=warpsweep.folder / "lock")
    body = "#if K == 2\n#error staged\n#endif\nif (i < n) out[i] = 2 * in[i] + 0 * K;"
    study = warpsweep.study("\n" + body, parameters={"K": [1, 2, 3]})
    sweep = warpsweep.sweep(study, "--no-compile-cache", device="opencl")
    assert [row["status"] for row in sweep.rows] == ["ok", "compile_error", "ok"]


def test_peaks_follow_the_clock_that_the_card_really_has(warpsweep, fake_cuda):
    fake(warpsweep, CLOCK_MHZ=1750)
    metrics = {"clock": {"value": "device.clock_mhz", "unit": "MHz"}}
    [row] = json.loads(run(warpsweep, verify=False, metrics=metrics).stdout)["rows"]
    assert (row["metrics"]["clock"]["value"], row["disturbed"]) == (1750, False)


def test_an_amd_card_has_its_real_limits_and_no_gate(warpsweep):
    topology = struct.pack("<I17x3B", 1, 0xC3, 0, 0)
    fake_opencl_card(
        warpsweep, "AMD", vendor=0x1002, max_threads=256, amd_max_threads=1024, cache=16384, amd_topology=topology
    )
    card = listed(warpsweep, "opencl:0")
    assert (card["max_threads"], card["cache_bytes"], card["uuid"]) == (1024, None, "pci-0000:c3:00.0")
    [row] = warpsweep.sweep(warpsweep.study(BODY, work_group=[512]), "--cache=warm", device="opencl").rows
    assert (row["status"], row["timing"]) == ("ok", "ungated")


def test_an_intel_unit_is_an_xe_core(warpsweep):
    fake_opencl_card(warpsweep, "Intel", vendor=0x8086, units=512, intel_units_per_core=16)
    assert listed(warpsweep, "opencl:0")["units"] == 32


def test_an_nvidia_card_under_another_driver_gets_none_of_nvidias_options(warpsweep):
    fake_opencl_card(warpsweep, "Portable Computing Language", vendor=0x10DE)
    warpsweep.sweep(warpsweep.study(BODY), "--cache=warm", device="opencl").assert_all_ok()


def test_the_default_study_runs_on_rusticl_with_its_small_groups(warpsweep):
    if not Path("/etc/OpenCL/vendors/rusticl.icd").exists():
        pytest.skip("no rusticl")
    warpsweep.only_opencl_driver("rusticl")
    warpsweep.environment["RUSTICL_ENABLE"] = "llvmpipe"
    sweep = warpsweep.sweep("workgroup", "--set=n=128", "--work-group=32", "--cache=warm", device="opencl")
    sweep.assert_all_ok()
    assert {row["verified"] for row in sweep.rows} == {"reference"}


def test_nvrtc_works_from_folders_laid_out_as_nvidias_wheels(warpsweep, nvrtc):
    toolkit = Path(nvrtc).resolve().parent.parent
    libraries = warpsweep.folder / "nvidia/cuda_nvrtc/lib"
    libraries.mkdir(parents=True)
    for library in toolkit.glob("lib64/libnvrtc*.so.*"):
        (libraries / library.name).symlink_to(library)
    headers = warpsweep.folder / "nvidia/cuda_runtime/include"
    shutil.copytree(toolkit / "include", headers, ignore=shutil.ignore_patterns("cccl", "cudnn*", "cublas*"))
    (headers / "only_here.h").write_text("#define VALUE 1234\n")
    warpsweep.hide_toolkit_programs()
    warpsweep.environment["LD_LIBRARY_PATH"] = str(libraries)
    warpsweep.write("k.cu", "#include <cuda_fp16.h>\n#include <only_here.h>\n__global__ void k(int* o) { *o = VALUE; }")
    assert ", 1234;" in warpsweep.json("asm", "k.cu", "--arch", "sm_90", "--format", "ptx")["code"]


def test_an_unwritable_cache_is_named_and_done_without(warpsweep, cpu):
    warpsweep.environment["XDG_CACHE_HOME"] = str(warpsweep.write("file", "") / "below")
    done = run(warpsweep, "--device", cpu)
    assert done.returncode == 0, done.stderr
    assert "file/below/warpsweep, cannot be written" in done.stderr


def test_a_displays_watchdog_is_named_and_costs_one_row(warpsweep, fake_cuda):
    fake(warpsweep, WATCHDOG=1, FAULTING_THREADS=64)
    assert "watchdog" in warpsweep("devices").stdout
    rows = json.loads(run(warpsweep, verify=False, work_group=[32, 64, 128]).stdout)["rows"]
    assert [row["status"] for row in rows] == ["ok", "timeout", "ok"]
    assert "watchdog" in rows[1]["message"]


def test_a_card_that_cannot_move_pages_on_demand_has_no_managed_memory(warpsweep, fake_cuda):
    assert listed(warpsweep, "cuda:0")["has_managed"]
    fake(warpsweep, PAGES_ON_DEMAND=0)
    assert not listed(warpsweep, "cuda:0")["has_managed"]


def test_a_card_that_stays_below_its_stated_clock_is_timed_and_marked(warpsweep, fake_cuda):
    fake(warpsweep, CLOCK_MHZ=1200)
    [row] = json.loads(run(warpsweep, verify=False).stdout)["rows"]
    assert (row["status"], row["disturbed"]) == ("ok", True)
    assert "about 80% of its 1500 MHz" in " ".join(row["notes"])


def test_a_card_comes_before_an_integrated_gpu_with_more_units(warpsweep, fake_cuda):
    fake_opencl_card(warpsweep, "AMD", vendor=0x1002, units=4096, unified_memory=1)
    assert listed(warpsweep, "opencl:0")["is_integrated"]
    done = run(warpsweep, "--device=all", "--cache=warm", verify=False)
    assert [row["device"] for row in json.loads(done.stdout)["rows"]] == ["cuda:0", "opencl:0"]


OLD_TOOLS = {
    "old PTX": "echo \"ptxas x.ptx, line 9; fatal : Unsupported .version 9.0; current version is '8.4'\"; exit 255",
    "other chips": "echo \"ptxas fatal : Value 'sm_90' is not defined for option 'gpu-name'\"; exit 255",
}


@pytest.mark.parametrize("refusal", OLD_TOOLS.values(), ids=OLD_TOOLS.keys())
def test_a_toolkit_that_does_not_fit_hides_none_that_does(warpsweep, nvrtc, disassembler, refusal):
    warpsweep.write("k.cu", "__global__ void k(int* o) { *o = 1; }")
    warpsweep.write("k.ptx", warpsweep.json("asm", "k.cu", "--arch", "sm_90", "--format", "ptx")["code"])
    for name in "ptxas", "cuobjdump":
        script = f'#!/bin/sh\n[ "$1" = --version ] && echo "release 12.4," && exit\n{refusal}\n'
        warpsweep.write(f"old/{name}", script).chmod(0o755)
    warpsweep.hide_toolkit_programs()
    warpsweep.environment["PATH"] = str(warpsweep.folder / "old")
    alone = warpsweep("asm", "k.ptx", "--arch", "sm_90")
    assert (alone.returncode, "ptxas 12.4" in alone.stderr, "CUDA Toolkit" in alone.stderr) == (3, True, True)
    warpsweep.environment["WARPSWEEP_CUDA_LIBRARIES"] = (
        f"/nowhere:{Path(nvrtc).parents[1]}/lib:{disassembler.parents[1]}/lib"
    )
    assert "EXIT" in warpsweep.json("asm", "k.ptx", "--arch", "sm_90", "--format", "sass")["code"]


@pytest.mark.parametrize(
    ("architecture", "kind", "instruction"),
    [
        (75, "int8", "IMMA.8816"),
        (75, "f16", "HMMA.1688.F32"),
        (75, "f16_sums", "HMMA.1688.F16"),
        (89, "f16", "HMMA.16816.F32"),
        (89, "f16_sums", "HMMA.16816.F16"),
    ],
)
def test_the_tensor_probe_keeps_its_eight_chains_on_each_chip(warpsweep, disassembler, architecture, kind, instruction):
    arguments = ["probe/tensor", f"--set=type={kind}", f"--arch=sm_{architecture}", "--format=sass"]
    count = warpsweep.json("asm", *arguments)["code"].count(instruction)
    assert (count > 0, count % 8) == (True, 0)


@pytest.mark.parametrize("name", ["vangogh", "raphael_mendocino", "phoenix2", "strix1", "strix_halo", "krackan1"])
def test_mesas_names_of_ryzen_chips_are_known(warpsweep, name):
    assert "RDNA" in warpsweep("occupancy", "--arch", name, "--work-group", "64", "--registers", "32").stdout


@pytest.mark.parametrize("shader_device", ["vulkan-cpu", "vulkan-gpu"], indirect=True)
def test_vulkan_gets_no_shader_whose_features_are_off(warpsweep, shader_device):
    head = "#extension GL_EXT_shader_atomic_float2 : require\n" + ARRAYS
    largest = shader(warpsweep, "if (i < n) atomicMax(result[0], source[i]);", head)
    largest["arguments"] = [{**OUTPUT, "fill": 0}, INPUT, SIZE]
    [row] = sweep_of(warpsweep, shader_device, [largest]).rows
    assert row["status"] == "ok" or (row["status"], "atomic" in row["message"].lower()) == ("skipped", True)
