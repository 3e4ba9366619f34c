"""SPIR-V modules run as they are, through Vulkan and OpenGL."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from shaders import ARRAYS, INPUT, OUTPUT, SIZE, assert_outcomes, shader, sweep_of

pytestmark = pytest.mark.skipif(not shutil.which("glslangValidator"), reason="no glslang-tools")

DOUBLE = "if (i < n) result[i] = 2 * source[i];"
HLSL = """
RWStructuredBuffer<float> result : register(u0);
StructuredBuffer<float> source : register(t0);
cbuffer Sizes : register(b0) { uint n; };
[numthreads(64, 1, 1)]
void twice(uint3 id : SV_DispatchThreadID) { if (id.x < n) result[id.x] = 2 * source[id.x]; }
"""
# As newer compilers write it: a language that old tools do not know, sizes by id, no names, and a
# capability that nothing needs.
TWO_ENTRIES = """
OpCapability Shader
OpCapability StorageImageReadWithoutFormat
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %ones "ones" %id %out
OpEntryPoint GLCompute %sides "sides" %id %out
OpExecutionMode %ones LocalSize 8 1 1
OpExecutionModeId %sides LocalSizeId %side %one %one
!0x00030003 !11 !1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %side SpecId 4
OpDecorate %array ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 3
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%array = OpTypeRuntimeArray %uint
%block = OpTypeStruct %array
%to_block = OpTypePointer StorageBuffer %block
%to_uint = OpTypePointer StorageBuffer %uint
%to_id = OpTypePointer Input %uvec3
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%side = OpSpecConstant %uint 4
%id = OpVariable %to_id Input
%out = OpVariable %to_block StorageBuffer
""" + "".join(
    f"""%{name} = OpFunction %void None %function
    %{name}_start = OpLabel
    %{name}_id = OpLoad %uvec3 %id
    %{name}_x = OpCompositeExtract %uint %{name}_id 0
    %{name}_at = OpInBoundsAccessChain %to_uint %out %zero %{name}_x
    OpStore %{name}_at %{value}
    OpReturn
    OpFunctionEnd
    """
    for name, value in (("ones", "one"), ("sides", "side"))
)


def run_tool(warpsweep, *words):
    subprocess.run(words, cwd=warpsweep.folder, check=True, capture_output=True)


def module(warpsweep, *arguments, flags=(), **keys):
    """As `shader`, compiled beforehand."""
    study = shader(warpsweep, *arguments, **keys)
    source = study["kernel"]["file"]
    run_tool(warpsweep, "glslangValidator", "-V", *flags, source, "-o", source + ".spv")
    return {**study, "kernel": {"file": source + ".spv"}}


def assemble(warpsweep, text):
    warpsweep.write("two.spvasm", text)
    run_tool(warpsweep, "spirv-as", "--target-env", "vulkan1.3", "two.spvasm", "-o", "two.spv")


def value(name, kind, numbers):
    return {"name": name, "type": kind, "value": numbers}


def test_any_version_with_or_without_notes_takes_other_shapes(warpsweep, shader_device):
    forms = [["--target-env", f"vulkan1.{minor}"] for minor in range(4)] + [["-gVS"], ["-g"]]
    studies = [module(warpsweep, DOUBLE, flags=flags, work_group=[16, 128]) for flags in forms]
    swapped = warpsweep.folder / studies[0]["kernel"]["file"]
    swapped.write_bytes(np.fromfile(swapped, np.uint32).byteswap().tobytes())
    studies[1]["kernel"]["file"] = str(
        (warpsweep.folder / studies[1]["kernel"]["file"]).rename(swapped.parent / "a.comp")
    )
    sweep = sweep_of(warpsweep, shader_device, studies, "--save-outputs")
    sweep.assert_all_ok()
    for row in sweep.rows:
        assert (row["verified"], row["compiler"]) == ("agreement", "spirv-tools")
        np.testing.assert_array_equal(sweep.saved(row, "out"), 2 * sweep.saved(row, "in"))


def test_constants_take_parameters_and_the_shape(warpsweep, shader_device):
    head = """layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int STEP = 1;
        layout(constant_id = 2) const float SCALE = 1;
        layout(constant_id = 3) const bool IS_ON = false;
        layout(constant_id = 4) const uint KEPT = 7;
        layout(constant_id = 5) const double WIDE = 0;
        layout(constant_id = 0) const uint BLOCK = 1;
        shared float tile[gl_WorkGroupSize.x];"""
    body = """tile[gl_LocalInvocationID.x] = SCALE; barrier();
        float sum = tile[BLOCK - 1] * STEP + (IS_ON ? KEPT : 0) + float(WIDE);
        if (i < n) result[i] = sum + BLOCK + 1000 * tile.length();"""
    parameters = {"STEP": [-2, 4], "SCALE": 1.5, "IS_ON": True, "constant_5": 0.25}
    keys = {"parameters": parameters, "work_group": [8, 32], "verify": False}
    study = module(warpsweep, body, head + ARRAYS, "", **keys)
    sweep = sweep_of(warpsweep, shader_device, [study], "--save-outputs")
    sweep.assert_all_ok()
    assert (len(sweep.rows), "nothing reads" in sweep.stderr) == (4, False)
    for row in sweep.rows:
        assert set(sweep.saved(row, "out")) == {1.5 * row["parameters"]["STEP"] + 7.25 + 1001 * int(row["work_group"])}


def test_a_module_that_assumes_its_shape_is_never_verified_in_another(warpsweep, shader_device):
    # The two other shapes agree with each other.
    place = "if (i < n) result[i] = source[i] + (gl_LocalInvocationID.x >= 32 ? 1 : 0);"
    tiled = "tile[gl_LocalInvocationID.x] = 1; barrier(); if (i < n) result[i] = tile[gl_LocalInvocationID.x];"
    free = "i = int((gl_WorkGroupID * gl_WorkGroupSize + gl_LocalInvocationID).x); " + DOUBLE
    studies = [
        module(warpsweep, place, work_group=[16, 32, 64]),
        module(warpsweep, tiled, ARRAYS + "shared float tile[64];", work_group=[64, 128]),
        module(warpsweep, free, work_group=[16, 64]),
    ]
    sweep = sweep_of(warpsweep, shader_device, studies)
    expected = [("wrong_result", "")] * 2 + [("ok", "")] * 2 + [("skipped", "its shared arrays")] + [("ok", "")] * 2
    assert_outcomes(sweep, expected)
    assert [row["verified"] for row in sweep.rows if row["status"] == "ok"] == ["none"] * 2 + ["reference"] * 2


def test_push_constants_keep_their_values_and_have_names_without_any(warpsweep, shader_device):
    head = """layout(binding = 0) buffer Out { float first[3]; float rest[]; };
        layout(push_constant) uniform Push { int n; float weights[3]; mat2 turn; float last; };
        layout(set = 1, binding = 2) uniform Scene { float scale; };"""
    body = "if (i < 3) first[i] = weights[i]; if (i < n) rest[i] = float[](turn[1][0], last, scale)[i];"
    values = [("i32", 3), ("f32x3", [1, 2, 3]), ("f32x4", [0, 0, 4, 0]), ("f32", 5), ("f32", 6)]
    names = {
        (): ["n", "weights", "turn", "last", "scale"],
        ("-g0",): [*(f"push_m{i}" for i in range(4)), "set_1_binding_2"],
    }
    studies = [
        module(
            warpsweep,
            body,
            head,
            flags=flags,
            problem={"n": 6},
            arguments=[OUTPUT, *(value(name, *each) for name, each in zip(own, values, strict=True))],
        )
        for flags, own in names.items()
    ]
    sweep = sweep_of(warpsweep, shader_device, studies, "--save-outputs")
    sweep.assert_all_ok()
    assert [sweep.saved(row, "out").tolist() for row in sweep.rows] == [[1, 2, 3, 4, 5, 6]] * 2


def test_each_entry_point_has_its_own_size(warpsweep, shader_device):
    assemble(warpsweep, TWO_ENTRIES)
    keys = {"problem": {"n": 64}, "work_group": 16, "global_size": "n", "arguments": [{**OUTPUT, "type": "u32"}]}
    studies = [
        {"name": name, "kernel": {"file": "two.spv", "name": name}, **keys} for name in ("ones", "sides", "main")
    ]
    studies += [{**studies[1], "name": "contrary", "parameters": {"constant_4": 32}}]
    sweep = sweep_of(warpsweep, shader_device, studies, "--save-outputs")
    assert_outcomes(sweep, [("ok", "")] * 2 + [("compile_error", "ones"), ("skipped", "requires the work-group 32")])
    assert [set(sweep.saved(row, "out")) for row in sweep.rows[:2]] == [{1}, {16}]
    assert warpsweep.json("init", "two.spv")["kernels"] == ["ones", "sides"]


def test_what_a_module_cannot_take_is_an_error(warpsweep, shader_device):
    head = ARRAYS + "layout(constant_id = 0) const uint COUNT = 1; shared float tile[COUNT];"
    study = module(warpsweep, "tile[0] = 1; " + DOUBLE, head, work_group=64)
    studies = [
        {**study, "parameters": {"COUNT": [-1, 1.5, "many", 0]}},
        {**study, "name": "options", "kernel": {**study["kernel"], "options": "-DCOUNT=2"}},
    ]
    words = ["COUNT: ", "COUNT: ", "'many' is not a number", "at least 1", "cannot take '-DCOUNT=2'"]
    assert_outcomes(sweep_of(warpsweep, shader_device, studies), [("compile_error", each) for each in words])
    study["kernel"]["prelude"] = warpsweep.write("common.glsl", "").name
    assert "kernel.prelude: the kernel's file is compiled" in warpsweep("run", warpsweep.write("a.json", study)).stderr


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda whole: b"", "it is not SPIR-V"),
        (lambda whole: b"\xef\xbb\xbf" + whole, "it is not SPIR-V"),
        (lambda whole: TWO_ENTRIES, "spirv-as"),
        (lambda whole: whole[:8], "ends within its header"),
        (lambda whole: whole[:-1], "no multiple of 4"),
        (lambda whole: whole[:-4], "damaged"),
        (lambda whole: whole[:24], "ends within an instruction"),
        (lambda whole: whole + bytes(4), "has no length"),
        (lambda whole: whole[:12] + bytes([2, 0, 0, 0]) + whole[16:], "damaged"),
        (lambda whole: whole.replace(b"GLSL.std", b"GLSL.bad"), "GLSL.bad"),
    ],
)
def test_a_damaged_module_is_refused_by_every_command(warpsweep, has_shaders, damage, words):
    study = module(warpsweep, DOUBLE)
    file = warpsweep.folder / study["kernel"]["file"]
    warpsweep.write(file, damage(file.read_bytes()))
    for command in ("run", warpsweep.write("a.json", study)), ("init", file), ("asm", file):
        done = warpsweep(*command)
        assert (done.returncode, words in done.stderr, file.name in done.stderr) == (2, True, True), done.stderr


def test_a_module_for_another_stage_is_refused(warpsweep, has_shaders):
    warpsweep.write("a.vert", "#version 450\nvoid main() {}")
    run_tool(warpsweep, "glslangValidator", "-V", "a.vert", "-o", "a.spv")
    assert "a.spv: the module has no compute shader" in warpsweep("init", "a.spv").stderr


def test_hlsl_runs_by_the_command_that_is_given_for_it(warpsweep, shader_device):
    refusal = warpsweep("init", warpsweep.write("my filter.comp", HLSL).name).stderr
    subprocess.run(re.findall("glslangValidator.*", refusal)[0], shell=True, cwd=warpsweep.folder, check=True)
    config = warpsweep.json("init", "my filter.comp.spv")["config"]
    sweep = warpsweep.sweep(config, "--set=n=999", "--work-group=32", "--save-outputs", device=shader_device)
    sweep.assert_all_ok()
    assert [(row["work_group"], row["baseline"]) for row in sweep.rows] == [("32", False), ("64", True)]
    np.testing.assert_array_equal(sweep.saved(sweep.rows[0], "result"), 2 * sweep.saved(sweep.rows[0], "source"))


def test_hlsl_reads_a_texture_with_and_without_a_sampler(warpsweep, shader_device):
    source = """RWTexture2D<float4> result : register(u0);
        SamplerState nearest : register(s0);
        Texture2D<float4> picture : register(t0);
        [numthreads(8, 8, 1)] void main(uint3 id : SV_DispatchThreadID) {
          float2 size;
          picture.GetDimensions(size.x, size.y);
          result[id.xy] = picture[id.xy] + picture.SampleLevel(nearest, (id.xy + 0.5) / size, 0);
        }"""
    run_tool(warpsweep, "glslangValidator", "-V", "-D", "-S", "comp", "-e", "main", warpsweep.write("a.hlsl", source))
    config = warpsweep.json("init", "comp.spv")["config"]
    sizes = ("--set=width=32", "--set=height=16", "--work-group=16x2")
    sweep = warpsweep.sweep(config, *sizes, "--save-outputs", device=shader_device)
    sweep.assert_all_ok()
    np.testing.assert_array_equal(sweep.saved(sweep.rows[0], "result"), 2 * sweep.saved(sweep.rows[0], "picture"))


def test_init_reads_a_module_as_it_reads_the_source(warpsweep, has_shaders):
    head = ARRAYS + "layout(constant_id = 0) const int TERMS = 3;"
    file = module(warpsweep, "if (i < n) result[i] = source[4 * i] + TERMS;", head)["kernel"]["file"]

    def config_for(*arguments):
        text = (warpsweep.folder / warpsweep.json("init", *arguments)["config"]).read_text()
        return json.loads(re.sub("//.*", "", text)) | {"kernel": None}

    from_source = config_for(file.removesuffix(".spv"))
    assert [each.get("count") for each in from_source["arguments"]] == ["n", "4 * n", None]
    assert config_for(file) == from_source
    assert config_for(file, "-D", "TERMS=5", "--out", "five.json")["parameters"] == {"TERMS": 5}
    assert "did you mean 'TERMS'" in warpsweep("init", file, "-D", "TERM=5", "--out", "other.json").stderr


def test_the_cache_and_a_resume_notice_another_module(warpsweep, shader_device):
    study, other = (module(warpsweep, f"if (i < n) result[i] = {number} * source[i];") for number in (2, 3))
    config = warpsweep.write("a.json", {**study, "arguments": [OUTPUT, {**INPUT, "fill": 1}, SIZE]})
    first = warpsweep.sweep(config, "--save-outputs", device=shader_device, out="first")
    assert set(first.saved(first.rows[0], "out")) == {2}
    assert warpsweep.json("report", "first")["rows"] == first.rows
    resume = ("run", config, "--save-outputs", "--device", shader_device, "--out", "first", "--resume")
    resume += ("--no-explain", "--final-time", "0")
    assert warpsweep.json(*resume)["rows"][0]["samples_us"] == first.rows[0]["samples_us"]
    shutil.copy(warpsweep.folder / other["kernel"]["file"], warpsweep.folder / study["kernel"]["file"])
    assert ".spv changed, so everything is measured again" in warpsweep(*resume).stderr
    second = warpsweep.sweep(config, "--save-outputs", device=shader_device)
    assert set(second.saved(second.rows[0], "out")) == {3}
