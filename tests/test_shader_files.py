"""Shaders' files as engines keep them: preludes, stage markers, other endings and other languages."""

import numpy as np
import pytest
from shaders import ARRAYS, assert_outcomes, shader, sweep_of

MAIN = "void main() { uint i = gl_GlobalInvocationID.x; if (i < n) result[i] = %s; }\n"
TWICE = "#version 450\n" + ARRAYS + MAIN % "2 * source[i]"


def study_of(warpsweep, name, text, **kernel):
    warpsweep.write(name, text)
    return {**shader(warpsweep, ""), "kernel": {"file": name, **kernel}}


def assert_all_double(warpsweep, device, studies):
    sweep = sweep_of(warpsweep, device, studies, "--save-outputs")
    sweep.assert_all_ok()
    for row in sweep.rows:
        np.testing.assert_array_equal(sweep.saved(row, "out"), 2 * sweep.saved(row, "in"), row["study"])


def test_markers_and_endings(warpsweep, shader_device):
    vertex = '#version 450\n#include "absent.glsl"\nvoid main() { gl_Position = vec4(0); }\n'
    files = {
        "godot.glsl": "\ufeff#[compute] // The stage.\r\n\r\n" + TWICE.replace("\n", "\r\n"),
        "stages.glsl": f'#[versions]\nfast = "";\n#[vertex]\n{vertex}#[compute]\n#VERSION_DEFINES\n{TWICE}',
        "typed.shader": f"#type compute\n{TWICE}#type vertex\n{vertex}",
        "shaderc.glsl": TWICE + "#pragma shader_stage(compute)\n",
        "unity.CS": TWICE,
        "no_version.csh": TWICE.removeprefix("#version 450"),
        "retro.slang": "// [numthreads(8, 8, 1)]\n" + TWICE,
    }
    assert_all_double(warpsweep, shader_device, [study_of(warpsweep, *each) for each in files.items()])


def test_a_shaders_own_wg_x_keeps_its_meaning(warpsweep, shader_device):
    forms = [
        ("const uint WG_X = 2;", "WG_X"),
        ("const uint OTHER = 1, WG_X = 2;", "WG_X"),
        ("#define WG_X 2", "WG_X"),
        ("#ifdef VULKAN\n#define WG_Y 2\n#endif", "WG_Y * WG_X / 32"),
        ("uint half_of(uint WG_X) { return WG_X / 2; }", "half_of(4)"),
        ("#ifndef WG_X\n#define WG_X 5\n#endif", "WG_X / 16"),
        ("#if !defined(WG_X)\nconst uint WG_X = 5;\n#endif", "WG_X / 16"),
        ("uint side() { return WG_X; }", "side() / 16"),
    ]
    studies = [
        shader(warpsweep, f"if (i < n) result[i] = ({two}) * source[i];", f"{ARRAYS}{head}") for head, two in forms
    ]
    assert_all_double(warpsweep, shader_device, studies)


def test_preludes_come_in_order_after_the_version(warpsweep, shader_device):
    warpsweep.write("host/factor.h", "#define FACTOR 2")
    warpsweep.write("host/first.glsl", '\ufeff#include "factor.h"\r\n#define real float // No line end follows.')
    warpsweep.write("host/second.glsl", "real twice(real x) { return FACTOR * x; }")
    warpsweep.write("host/version.glsl", "#version 460\n#define twice(x) (__VERSION__ / 230 * x)\n")
    both = ["host/first.glsl", "host/second.glsl"]
    body = ARRAYS + MAIN % "twice(source[i])"
    extension = "#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
    studies = [
        study_of(warpsweep, "a.comp", extension + body, prelude=both),
        study_of(warpsweep, "b.glsl", "#[compute]\n#version 450\n" + body, prelude={"glsl": both}),
        study_of(warpsweep, "c.comp", body, prelude="host/version.glsl"),
    ]
    assert_all_double(warpsweep, shader_device, studies)


def test_errors_keep_each_files_own_lines(warpsweep, shader_device):
    warpsweep.write("good.glsl", "\n" * 20)
    warpsweep.write("bad.glsl", "\n\nfloat bad() { return absent; }")
    marked = "#[vertex]\n\n#[compute]\n#version 450\nvoid main() { absent; }"
    studies = [
        study_of(warpsweep, "a.comp", marked, prelude="good.glsl"),
        study_of(warpsweep, "b.comp", TWICE, prelude=["good.glsl", "bad.glsl"]),
    ]
    expected = [("compile_error", "a.comp:5: error"), ("compile_error", "bad.glsl:3: error")]
    assert_outcomes(sweep_of(warpsweep, shader_device, studies), expected)


def test_a_kernel_takes_a_prelude_and_a_change_to_it_counts(warpsweep, device):
    kernel = {"file": "kernel.cl", "name": "work", "prelude": "host/prelude.h"}
    config = warpsweep.study("if (i < n) out[i] = FACTOR * in[i];", kernel=kernel)
    warpsweep.write("host/prelude.h", '#include "factor.h"')
    for factor in 2, 4:
        warpsweep.write("host/factor.h", f"#define FACTOR {factor}")
        sweep = warpsweep.sweep(config, "--save-outputs", device=device)
        np.testing.assert_array_equal(sweep.saved(sweep.rows[0], "out"), factor * sweep.saved(sweep.rows[0], "in"))


HLSL = "RWBuffer<float> data;\n[numthreads (8, 1, 1)]\nvoid CSMain(uint i : SV_GroupIndex) { data[i] = 1; }"
WGSL = "// #version 450\n@compute @workgroup_size(64)\nfn main() {}"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.hlsl", HLSL, "dxc -spirv -T cs_6_0 -E CSMain a.hlsl -Fo a.hlsl.spv"),
        ("a.compute", "#pragma kernel CSMain\n" + HLSL, "it is HLSL"),
        ("a.spv", HLSL, "it is HLSL"),
        ("a.hlsl", "float helper() { return 1; }", "it is HLSL"),
        ("a.slang", HLSL, "slangc -lang slang a.slang -target spirv -entry CSMain -o a.slang.spv"),
        ("a.comp", "import shared;\n" + HLSL, "it is Slang"),
        ("a.wgsl", WGSL, "naga -g --input-kind wgsl a.wgsl a.wgsl.spv"),
        ("a.glsl", WGSL, "it is WGSL"),
        ("a.glsl", "#[vertex]\n#version 450\n#[fragment]\n", "it has no compute stage, only vertex and fragment"),
    ],
)
def test_what_cannot_run_is_named_with_its_cure(warpsweep, name, text, words):
    config = warpsweep.write("config.json", study_of(warpsweep, name, text)).name
    for command in ("init", name), ("run", config):
        done = warpsweep(*command)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_missing_prelude_is_named(warpsweep):
    config = warpsweep.write("config.json", study_of(warpsweep, "a.comp", TWICE, prelude=["absent.glsl"]))
    assert "kernel.prelude[0]: there is no file" in warpsweep("run", config).stderr
