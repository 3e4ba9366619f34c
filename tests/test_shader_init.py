"""`init` writes a config that runs from a shader's reflection."""

import json
import re

from conftest import ROOT


def config_for(warpsweep, source):
    written = warpsweep.json("init", warpsweep.write("a.comp", source))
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
