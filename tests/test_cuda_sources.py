"""What an ordinary .cu file holds, compiled with no GPU."""

import math
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("nvrtc")
STORE = "__global__ void k(int* out) { out[0] = VALUE; }\n"


def compiled(warpsweep, source):
    return warpsweep("asm", warpsweep.write("k.cu", source).name, "--arch", "sm_90", "--format", "ptx")


def test_the_c_headers_have_the_right_values(warpsweep):
    warpsweep.hide_toolkit_programs()
    c_names = "assert float inttypes limits math stdbool stddef stdint stdio stdlib string time"
    headers = [name for stem in c_names.split() for name in (f"{stem}.h", f"c{stem}")]
    single, double = np.finfo(np.float32), sys.float_info
    values = {
        **{"FLT_MAX": single.max, "FLT_MIN": single.tiny, "FLT_EPSILON": single.eps, "FLT_TRUE_MIN": 2**-149},
        **{"DBL_MAX": double.max, "DBL_MIN": double.min, "DBL_EPSILON": double.epsilon},
        **{"M_PI": math.pi, "M_E": math.e, "M_LN2": math.log(2), "M_SQRT2": math.sqrt(2)},
        **{"INT_MIN": -(2**31), "UINT32_MAX": 2**32 - 1, "sizeof(std::int64_t)": 8, "offsetof(float4, z)": 8},
        **{"sizeof(std::sqrt(2.0f))": 4, "sizeof(sqrt(2))": 8, "sizeof(std::pow(2.0f, 2.0))": 8},
        **{"std::numeric_limits<short>::max()": 2**15 - 1},
    }
    source = "#define NDEBUG\n"
    source += "".join(f"#include <{name}>\n" for name in [*headers, "limits", "cuda.h", "cuda_runtime.h"])
    source += "".join(f"static_assert({name} == {float(value)!r});\n" for name, value in values.items())
    source += "static_assert(CUDA_VERSION == CUDART_VERSION);\n"
    done = compiled(
        warpsweep, source + "__global__ void k(float* out, uint n) { assert(n); out[n] = NAN; *out = HUGE_VAL; }"
    )
    assert done.returncode == 0, done.stderr
    assert str(0x7FC00000) in done.stdout
    assert str(0x7F800000) in done.stdout
    assert "assert" not in done.stdout


def test_a_users_header_wins_over_the_c_header_of_its_name(warpsweep):
    warpsweep.hide_toolkit_programs()
    warpsweep.write("float.h", "#define FIRST 1200")
    warpsweep.write("library/math.h", "#define VALUE (FIRST + 34)")
    warpsweep.write("library/all.h", '#include "math.h"')
    source = '#include <float.h>\n#include "library/all.h"\n#include <math.h>\nstatic_assert(M_PI > 3);\n'
    assert ", 1234;" in compiled(warpsweep, source + STORE).stdout


@pytest.mark.parametrize("host_code", ["#include <vector>", "void launch(int* out) { k<<<1, 1>>>(out); }"])
def test_without_nvcc_host_code_gets_a_hint_whose_cure_works(warpsweep, host_code):
    warpsweep.hide_toolkit_programs()
    kernel = f"#define VALUE 1\n{STORE}"
    message = compiled(warpsweep, kernel + host_code).stderr
    assert all(words in message for words in ("needs nvcc", "nvcc was not found", "#ifndef __CUDACC_RTC__"))
    warpsweep.write("vector", b"\x7fELF\0\0")  # A program built beside the kernel is no header.
    assert compiled(warpsweep, f"{kernel}#ifndef __CUDACC_RTC__\n{host_code}\n#endif").returncode == 0


def test_a_bom_or_lone_carriage_returns_in_a_header_change_nothing(warpsweep):
    warpsweep.hide_toolkit_programs()
    warpsweep.write("library/all.h", '#pragma once\n#include "marked.h"\n#include "plain.h"\n')
    warpsweep.write("library/plain.h", "#pragma once\nconstexpr int plain = 1200;\n")
    source = f'#include "library/plain.h"\n#include "library/all.h"\n#include "library/marked.h"\n{STORE}'
    header = '#pragma once\n#include "all.h"\nconstexpr int marked = 34;\n#define VALUE (plain + marked)\n'
    outputs = []
    for text in (header, "\ufeff" + header, header.replace("\n", "\r")):
        warpsweep.write("library/marked.h", text)
        outputs.append(compiled(warpsweep, source).stdout)
    assert ", 1234;" in outputs[0]
    assert outputs == outputs[:1] * 3

    warpsweep.write("library/marked.h", "\ufeff" + header + "constexpr int bad = in_header;")
    errors = compiled(warpsweep, source + "constexpr int worse = in_kernel;").stderr
    assert 'library/marked.h(5): error: identifier "in_header"' in errors
    assert 'k.cu(5): error: identifier "in_kernel"' in errors


def test_a_precompiled_library_gives_the_same_code_and_leaves_no_files(warpsweep, nvrtc):
    kernel = """#include <cub/block/block_reduce.cuh>
        extern "C" __global__ void total(float* out) {
          __shared__ float tile[N];
          tile[threadIdx.x % N] = out[threadIdx.x];
          __syncthreads();
          *out = cub::BlockReduce<float, 64>().Sum(tile[N - 1 - threadIdx.x]);
        }"""
    arguments = [{"name": "out", "type": "f32", "count": 64, "role": "inout"}]
    config = {"parameters": {"N": [64, 128, 256, 512]}, "work_group": 64, "groups": 1, "arguments": arguments}
    warpsweep.environment["TMPDIR"] = str(warpsweep.write("scratch/kept", "").parent)
    tables = []
    for head in ("", "#define FIRST\n"):
        warpsweep.write("total.cu", head + kernel)
        study = warpsweep.write("total.json", {"kernel": {"file": "total.cu", "name": "total"}, **config})
        tables.append(warpsweep.json("occupancy", study, "--arch", "h100"))
    assert tables[0] == tables[1]
    assert [path.name for path in (warpsweep.folder / "scratch").iterdir()] == ["kept"]
