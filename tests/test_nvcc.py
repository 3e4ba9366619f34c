"""CUDA files as people keep them: with host code, libraries and templates, or compiled already."""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("nvrtc")

APPLICATION = """#include <iostream>
#include <vector>
#include "lib/factor.h"
namespace maths {
template <int N, class T>
static __global__ void __launch_bounds__(256) scale(T* out, const T* in, int n) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * N;
  for (int i = first; i < min(first + N, n); ++i) out[i] = FACTOR * in[i];
}
}
void fail(FILE* file, int code) {
  switch (code) { case EOF: fclose(file); default: exit(EXIT_FAILURE); }
}
int main() {
  std::vector<float> host(8);
  maths::scale<1><<<1, 8>>>(host.data(), host.data(), 8);
  std::cout << "done\\n";
}
"""

KERNELS = """__constant__ float table[16];
struct Pair { double a; char b; };
template <int N> __global__ void __launch_bounds__(128) tiled(float* out, const float* in, int n) {
  __shared__ float tile[N];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  if (i < n) out[i] = 3 * tile[threadIdx.x];
}
template __global__ void tiled<128>(float*, const float*, int);
extern "C" __global__ void stacked(int* out, Pair pair, char c) {
  int own[400];
  for (int i = 0; i < 400; ++i) own[i] = out[i] + table[i % 16];
  *out = own[out[3]] + pair.a + c;
}
"""


def config(warpsweep, kernel, **keys):
    path = warpsweep.study("")
    return warpsweep.write("study.json", json.loads(path.read_text()) | {"kernel": kernel} | keys)


def application(warpsweep, folder=".", **kernel):
    warpsweep.write(f"{folder}/lib/factor.h", "#define FACTOR 3.0f\n")
    warpsweep.write(f"{folder}/app.cu", APPLICATION)
    kernel = {"file": f"{folder}/app.cu", "name": "maths::scale<{N}, float>", **kernel}
    return config(
        warpsweep, kernel, parameters={"N": [2, 4]}, global_size="(n + N - 1) // N", work_group=[32, 128, 512]
    )


def ptx_of(warpsweep, subject, *arguments):
    return warpsweep.json("asm", subject, "--arch", "sm_90", "--format", "ptx", *arguments)


def wrap_nvcc(warpsweep, nvcc, before=""):
    """Gives a file with a line for each compile."""
    calls = warpsweep.write("calls", "")
    script = f'#!/bin/sh\ncase "$*" in *-cubin*) echo >> "{calls}"; {before or ":"};; esac\nexec "{nvcc}" "$@"\n'
    wrapper = warpsweep.write("bin/nvcc", script)
    wrapper.chmod(0o755)
    warpsweep.environment["PATH"] = f"{wrapper.parent}:{os.environ['PATH']}"
    return calls


def test_a_program_with_main_is_swept_as_it_is(warpsweep, cuda):
    sweep = warpsweep.sweep(application(warpsweep), "--save-outputs", device=cuda)
    assert [row["status"] for row in sweep.rows if row["work_group"] == "512"] == ["skipped"] * 2
    timed = [row for row in sweep.rows if row["work_group"] != "512"]
    assert [(row["status"], row["verified"], row["compiler"]) for row in timed] == [("ok", "agreement", "nvcc")] * 4
    assert np.array_equal(sweep.saved(timed[0], "out"), 3 * sweep.saved(timed[0], "in"))


def test_init_writes_a_config_that_compiles_for_a_program_with_main(warpsweep):
    application(warpsweep)
    assert warpsweep.json("init", "app.cu")["kernels"] == ["maths::scale"]
    assert ptx_of(warpsweep, "app.json", "--set=N=2")["compiler"] == "nvcc"


def test_shapes_share_a_compile_that_is_kept_until_a_header_changes(warpsweep, nvrtc):
    calls = wrap_nvcc(warpsweep, nvrtc)
    study = application(warpsweep, "a, $(b) c")
    for _ in range(2):
        rows = warpsweep.json("occupancy", study, "--arch", "sm_90")["rows"]
        assert [row["groups_per_unit"] > 0 for row in rows] == [row["work_group"] != "512" for row in rows]
        assert len(calls.read_text()) == 2
    warpsweep.write("a, $(b) c/lib/factor.h", "#define FACTOR 5.0f\n")
    assert "0f40A00000" in ptx_of(warpsweep, study)["code"]


def test_a_header_that_only_nvcc_finds_is_part_of_the_fingerprint(warpsweep, nvrtc):
    calls = wrap_nvcc(warpsweep, nvrtc)
    warpsweep.write(
        "k.cu", '#include <vector>\n#define NAME "my value.h"\n#include NAME\n__global__ void k(int* o) { *o = V; }'
    )
    for value, compiles in (1234, 1), (4321, 2):
        warpsweep.write("my value.h", f"#define V {value}\n")
        time.sleep(0.02)  # Past the file system's clock tick.
        assert all(f", {value};" in ptx_of(warpsweep, "k.cu")["code"] for _ in range(2))
        assert len(calls.read_text()) == compiles


def test_both_compilers_give_a_template_the_same_resources(warpsweep):
    warpsweep.write("k.cuh", "#pragma once\ntemplate <bool B> __global__ void k(float* o, float* i, int n) { *o = B; }")
    shown = {}
    for compiler in "nvrtc", "nvcc":
        kernel = {"file": "k.cuh", "name": "k<true>", "compiler": compiler, "options": ["-DA", "--maxrregcount=64"]}
        shown[compiler] = ptx_of(warpsweep, config(warpsweep, kernel))
        assert shown[compiler]["compiler"] == compiler
    assert shown["nvrtc"]["kernels"] == shown["nvcc"]["kernels"]


def test_a_chosen_compiler_has_no_fallback(warpsweep):
    done = warpsweep("asm", application(warpsweep, compiler="nvrtc"), "--arch", "sm_90")
    assert (done.returncode, "needs nvcc" in done.stderr) == (1, True)
    done = warpsweep("asm", application(warpsweep, compiler="nvvc"), "--arch", "sm_90")
    assert (done.returncode, "did you mean 'nvcc'" in done.stderr) == (2, True)


@pytest.mark.parametrize(("header", "compiler"), [("cub/block/block_reduce.cuh", "nvrtc"), ("cub/cub.cuh", "nvcc")])
def test_parameters_do_not_reach_into_a_library(warpsweep, header, compiler):
    warpsweep.write(
        "sums.h", f'#include "{header}"\n#include <cassert>\nusing Sum = cub::BlockReduce<T, BLOCK_THREADS>;'
    )
    body = "__shared__ Sum::TempStorage s; assert(n); *out = Sum(s).Sum(in[threadIdx.x] * N);"
    warpsweep.write("k.cu", f'#include "sums.h"\n__global__ void k(T* out, T* in, int n) {{ {body} }}')
    parameters = {"N": 5, "T": "float", "BLOCK_THREADS": 32, "NDEBUG": 1, "Policy": 1}
    shown = ptx_of(warpsweep, config(warpsweep, {"file": "k.cu", "name": "k"}, parameters=parameters))
    assert shown["compiler"] == compiler
    assert "0f40A00000" in shown["code"]
    assert "__assertfail" not in shown["code"]


def test_a_parameter_that_the_source_overrides_is_warned_of(warpsweep):
    study = warpsweep.study(
        "out[i] = A + B;", "#define A 1\n#ifndef B\n#define B 1\n#endif", parameters={"A": 2, "B": 2}
    )
    warnings = warpsweep("run", study, "--dry-run").stderr
    assert ("defines A itself" in warnings, "defines B" in warnings) == (True, False)


def test_a_librarys_own_kernels_are_not_listed(warpsweep):
    host = "int main() { thrust::device_vector<int> v(8); }"
    warpsweep.write("k.cu", f"#include <thrust/device_vector.h>\n__global__ void k(int* o) {{ *o = 1; }}\n{host}")
    assert [kernel["name"] for kernel in ptx_of(warpsweep, "k.cu")["kernels"]] == ["k"]


@pytest.mark.parametrize(
    ("top", "wanted"),
    [
        ("", 'k.cu(5): error: identifier "slip"'),
        ("#include <vector>", 'k.cu(5): error: identifier "slip"'),
        ("#ifndef __CUDACC_RTC__\n#include <absent.h>\n#endif", 'k.cu(5): error: identifier "slip"'),
        ('#include <vector>\n#include "absent.h"', "k.cu:2:10: fatal error: absent.h"),
    ],
)
def test_an_error_is_shown_once_by_the_compiler_that_got_furthest(warpsweep, top, wanted):
    warpsweep.write("k.cu", top + "\n" * (4 - top.count("\n")) + "__global__ void k(int* o) { *o = slip + WG_X; }")
    done = warpsweep("asm", "k.cu", "--arch", "sm_90")
    assert (done.returncode, done.stderr.count(wanted)) == (1, 1), done.stderr
    assert "vector" not in done.stderr


def test_a_compile_that_hangs_is_ended_and_leaves_nothing(warpsweep, nvrtc, fake_cuda):
    wrap_nvcc(warpsweep, nvrtc, f'echo $$ > "{warpsweep.folder}/pid"; sleep 60')
    scratch = warpsweep.write("tmp/kept", "").parent
    warpsweep.environment["TMPDIR"] = str(scratch)
    sweep = warpsweep.sweep(application(warpsweep), "--compile-timeout=5", "--set=N=2", device="cuda")
    assert {row["status"] for row in sweep.rows} == {"timeout"}
    assert [path.name for path in scratch.iterdir()] == ["kept"]
    state = Path("/proc", (warpsweep.folder / "pid").read_text().strip(), "stat")
    assert not state.exists() or state.read_text().split()[2] == "Z"


def precompile(warpsweep, nvcc, ending, architecture):
    source = warpsweep.write("k.cu", KERNELS)
    subprocess.run(
        [nvcc, f"-{ending}", f"-arch={architecture}", source, "-o", source.with_suffix(f".{ending}")], check=True
    )
    return f"k.{ending}"


@pytest.mark.parametrize("architecture", ["sm_75", "sm_86", "sm_90"])
@pytest.mark.parametrize("ending", ["ptx", "cubin"])
def test_a_compiled_file_has_the_resources_of_its_source(warpsweep, nvrtc, ending, architecture):
    def kernels(file):
        found = warpsweep.json("asm", file, "--arch", architecture, "--format", "binary")["kernels"]
        return {kernel["name"]: kernel | {"spill_bytes": None} for kernel in found}

    compiled = kernels(precompile(warpsweep, nvrtc, ending, architecture))
    assert compiled == kernels("k.cu")
    assert (compiled["tiled<128>"]["shared_bytes"], compiled["stacked"]["stack_bytes"]) == (512, 1600)


def test_a_cubin_that_is_cut_short_or_for_another_card_is_refused(warpsweep, nvrtc):
    cubin = warpsweep.folder / precompile(warpsweep, nvrtc, "cubin", "sm_86")
    assert "compile it for sm_86" in warpsweep("asm", cubin, "--arch", "sm_90").stderr
    cubin.write_bytes(cubin.read_bytes()[:-8])
    assert "not a whole cubin" in warpsweep("asm", cubin, "--arch", "sm_86").stderr


@pytest.mark.parametrize("ending", ["ptx", "cubin"])
def test_a_compiled_file_is_swept(warpsweep, nvrtc, cuda, ending):
    [card] = (device for device in warpsweep.json("devices")["devices"] if device["id"] == cuda)
    kernel = {"file": precompile(warpsweep, nvrtc, ending, card["architecture"]), "name": "tiled<128>"}
    study = config(warpsweep, kernel, work_group=[32, 128, 256])
    sweep = warpsweep.sweep(study, "--save-outputs", device=cuda, explain=True)
    assert [row["status"] for row in sweep.rows] == ["ok", "ok", "skipped"]
    assert np.array_equal(sweep.saved(sweep.rows[0], "out"), 3 * sweep.saved(sweep.rows[0], "in"))
    [row] = warpsweep.sweep(config(warpsweep, kernel | {"name": "stacked"}), device=cuda).rows
    assert "argument 2" in row["message"]
