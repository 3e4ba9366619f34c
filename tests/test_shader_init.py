"""`init` writes a config that runs from a shader's reflection."""

import json
import re

import numpy as np
import pytest
from conftest import ROOT


def config_for(warpsweep, source, *flags):
    written = warpsweep.json("init", warpsweep.write("a.comp", source), *flags)
    return json.loads(re.sub(r"//.*", "", (warpsweep.folder / written["config"]).read_text()))


def test_the_example_runs_unedited_against_its_own_shape(warpsweep, shader_device):
    config = config_for(warpsweep, (ROOT / "examples/sharpen.comp").read_text())
    assert [(each["name"], each["type"], each.get("role")) for each in config["arguments"]] == [
        ("source", "u8x4", None),
        ("result", "u8x4", "output"),
        ("size", "i32x2", None),
        ("strength", "f32", None),
    ]
    sweep = warpsweep.sweep("a.json", "--set", "width=70", "--set", "height=33", "--budget", 3, device=shader_device)
    sweep.assert_all_ok()
    assert {row["verified"] for row in sweep.rows} == {"reference"}
    assert [row["work_group"] for row in sweep.rows if row["baseline"]] == ["16x16"]


def test_structs_atomics_constants_and_the_hosts_macros(warpsweep, shader_device):
    source = """#version 430
        layout(local_size_x = 100) in;
        layout(constant_id = 3) const int SCALE = 4;
        struct Particle { vec3 place; vec3 speed; };
        layout(std430, binding = 2) buffer Particles { Particle particles[]; };
        layout(std430, binding = 0) readonly buffer Masses { REAL data[]; } masses;
        layout(std430, binding = 5) buffer Total { uint total; };
        layout(binding = 1) uniform Frame { float step; float unread; } frame;
        void main() {
          uint i = gl_GlobalInvocationID.x;
          particles[i].place += particles[i].speed * frame.step * SCALE * masses.data[i];
          atomicAdd(total, 1);
        }"""
    config = config_for(warpsweep, source)
    assert config["parameters"] == {"REAL": "float", "SCALE": 4}
    assert config["problem"]["n"] % 100 == 0
    assert [(each["name"], each.get("count"), each.get("role")) for each in config["arguments"]] == [
        ("masses", "n", None),
        ("particles", "8 * n", "inout"),
        ("total", 1, "output"),
        ("step", None, None),
    ]
    warpsweep.sweep("a.json", "--set", "n=1600", "--work-group", "32,48", device=shader_device).assert_all_ok()


def test_a_shared_array_of_fixed_size_keeps_the_shape(warpsweep, shader_device):
    source = """#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Data { float data[]; };
        shared float tile[%s];
        void main() { tile[gl_LocalInvocationID.x] = 1; barrier(); data[gl_GlobalInvocationID.x] = tile[0]; }"""
    assert config_for(warpsweep, source % "64")["work_group"] == ["64"]
    (warpsweep.folder / "a.json").unlink()
    assert config_for(warpsweep, source % "gl_WorkGroupSize.x")["work_group"] == "auto"


SQUARE = """layout(binding = 0) readonly buffer Source { float source[]; };
    layout(binding = 1) writeonly buffer Target { float target[]; };
    layout(push_constant) uniform Sizes { uint n; };
    %s
    void main() { uint i = gl_GlobalInvocationID.x; if (i < n) target[i] = %s; }"""


@pytest.mark.parametrize(
    ("size", "flags", "baseline"),
    [
        ("layout(local_size_x = 1) in;", [], "1"),
        ("layout(local_size_x = 8) in;", [], "8"),
        ("layout(local_size_x = 32) in; const uint WG_X = 32;", [], "32"),
        ("layout(local_size_x = 48, local_size_x_id = 0) in;", [], "48"),
        ("layout(local_size_x = GROUP) in;", ["-D", "GROUP=96"], "96"),
        ("layout(local_size_x = WG_X) in;", ["-DWG_X=16"], "16"),
        ("layout(local_size_x = GROUP) in;", [], None),
        ("layout(local_size_x = WG_X) in;", [], None),
        ("layout(local_size_x_id = 0) in; shared float tile[gl_WorkGroupSize.x];", [], None),
        ("", [], None),
    ],
)
def test_the_sources_own_shape_is_the_baseline_and_fits_the_grid(warpsweep, has_shaders, size, flags, baseline):
    config = config_for(warpsweep, SQUARE % (size, "source[i]"), *flags)
    assert (config["work_group"], config.get("baseline", {}).get("work_group")) == ("auto", baseline)
    assert config["problem"]["n"] / min(int(baseline or 32), 32) <= 65535
    assert warpsweep.json("run", "a.json", "--dry-run")["variants"] >= 10


def test_defines_and_preludes_reach_the_config_with_their_meaning(warpsweep, shader_device):
    warpsweep.write("host/load.glsl", "#define load(i) real(source[i])")
    source = SQUARE % ("", "load(i) * SCALE + TERM + HALF + IS_ON + float(CAST(1))")
    flags = [
        "-Dreal=float",
        "-D",
        "SCALE=2.0",
        "-D",
        "TERM=7u",
        "-D",
        "HALF=1/2",
        "-DIS_ON",
        "--prelude=host/load.glsl",
    ]
    config = config_for(warpsweep, source, *flags)
    assert (config["kernel"]["prelude"], config["parameters"]["CAST"]) == (["host/load.glsl"], "float")
    sweep = warpsweep.sweep("a.json", "--set=n=100", "--work-group=32", "--save-outputs", device=shader_device)
    (row,) = sweep.rows
    np.testing.assert_allclose(sweep.saved(row, "target"), 2 * sweep.saved(row, "source") + 9, rtol=1e-6)
