"""Cards, drivers and installations that the test machine lacks, played by tests/fakes/."""

import fcntl
import json
import shutil
import struct
from pathlib import Path

import pytest
from conftest import PROGRAM

BODY = "if (i < n) out[i] = 2 * in[i];"
QUERIES = {
    **{"type": 0x1000, "vendor": 0x1001, "units": 0x1002, "max_threads": 0x1004, "cache": 0x101E, "uuid": 0x106A},
    **{"nv_major": 0x4000, "nv_minor": 0x4001, "amd_max_threads": 0x4031, "amd_topology": 0x4037},
    **{"intel_units_per_core": 0x4254},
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
