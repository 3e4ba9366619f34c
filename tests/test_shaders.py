"""Users' shaders run as they are written, through Vulkan and OpenGL."""

import numpy as np
import pytest
from shaders import ARRAYS, INPUT, OUTPUT, SIZE, assert_outcomes, shader, sweep_of

GUARD = "if (i >= n) return;"


def value(name, kind, numbers):
    return {"name": name, "type": kind, "value": numbers}


def texture(name, kind, extent, **keys):
    return {"name": name, "type": kind, "extent": extent, "space": "texture", **keys}


def outputs(warpsweep, device, studies):
    sweep = sweep_of(warpsweep, device, studies, "--save-outputs")
    sweep.assert_all_ok()
    return [(row, lambda name, row=row: sweep.saved(row, name)) for row in sweep.rows]


def test_the_swept_shape_replaces_the_shaders_own(warpsweep, shader_device):
    body = "if (i < n) result[i] = gl_WorkGroupSize.x * 100 + gl_WorkGroupSize.y + BLOCK;"
    forms = [
        ("layout(local_size_x = 64) in;\nconst int BLOCK = 0;", 0),
        ("#define SIDE (4 * 2)\nlayout (local_size_x=SIDE,\n local_size_y = SIDE) in;\n#define BLOCK 0", 0),
        ("layout(local_size_x_id = 7) in;\nlayout(constant_id = 7) const uint BLOCK = 1;", 16),
        ("layout(local_size_x = WG_X) in;\n#define BLOCK 0", 0),
        ("#define BLOCK 0", 0),
        ("#if 0\nlayout(local_size_y = 4) in;\n#endif\nconst int local_size_y = 3, BLOCK = local_size_y;", 3),
        ("#define ID 7\nlayout(local_size_x_id = ID) in;\nlayout(constant_id = 7) const uint BLOCK = 1;", 16),
        ("#ifdef NO\nlayout(local_size_x_id = 7) in;\n#endif\nlayout(constant_id = 7) const uint BLOCK = 1;", 1),
    ]
    keys = {"work_group": ["16x2"], "global_size": ["n", 1]}
    studies = [shader(warpsweep, body, shape=shape, **keys) for shape, _ in forms]
    for (_, saved), (_, block) in zip(outputs(warpsweep, shader_device, studies), forms, strict=True):
        assert set(saved("out")) == {1602 + block}


def test_parameters_set_macros_and_specialisation_constants(warpsweep, shader_device):
    warpsweep.write("lib/twice.glsl", "\ufefffloat twice(float x) { return 2 * x; }\r\n")
    head = """#extension GL_GOOGLE_include_directive : require
        #include "lib/twice.glsl"
        #define CONSTANT(id, name) layout(constant_id = id) const int name = 1;
        CONSTANT(0, COUNT)
        #ifdef NEVER
        layout(constant_id = 4) const int MACRO = 1;
        #endif
        layout(constant_id = 1) const float SCALE = 1.0;
        layout(constant_id = 2) const bool IS_ON = false;
        layout(constant_id = 3) const int KEPT = 7;
        shared float tile[COUNT * 2];"""
    body = f"""if (gl_LocalInvocationIndex < 2 * COUNT) tile[gl_LocalInvocationIndex] = twice(SCALE);
        barrier();
        {GUARD} result[i] = tile[i % (2 * COUNT)] * source[i] + (IS_ON ? KEPT + MACRO + OPTION : 0);"""
    study = shader(warpsweep, body, head + ARRAYS, parameters={"COUNT": [2, 8], "SCALE": 1.5, "IS_ON": 1, "MACRO": 10})
    study["kernel"]["options"] = {"glsl": ["-DOPTION=100"]}
    results = outputs(warpsweep, shader_device, [study])
    assert [row["shared_bytes"] >= 8 * row["parameters"]["COUNT"] for row, _ in results] == [True, True]
    for _, saved in results:
        np.testing.assert_allclose(saved("out"), 3 * saved("in") + 117, rtol=1e-6)


def test_values_go_by_name_into_every_kind_of_block(warpsweep, shader_device):
    head = """layout(binding = 0) buffer Out { float result[]; };
        struct Light { vec3 place; float power; };
        layout(push_constant, std430) uniform Push { int n; float weights[3]; mat2 turn; float unread; } push;
        layout(binding = 1) uniform Scene { bool is_on; Light lights[2]; vec2 steps[5]; dvec2 wide; };"""
    terms = ["push.weights[2]", "push.turn[1][0]", "lights[1].place.z", "lights[0].power", "steps[4].y"]
    terms += ["float(is_on)", "float(wide.y)"]
    body = f"if (i < push.n) result[i] = float[]({', '.join(terms)})[i];"
    arguments = [value("turn", "f32x4", [4, 5, 6, 7]), value("weights", "f32x3", [1, 2, 3]), OUTPUT, SIZE]
    arguments += [value(f"lights_{i}_place", "f32x3", [0, 0, 8 + i]) for i in range(2)]
    arguments += [value(f"lights_{i}_power", "f32", 10 + i) for i in range(2)]
    arguments += [value(f"steps_{i}", "f32x2", [0, 20 + i]) for i in range(5)]
    arguments += [value("is_on", "i32", 1), value("wide", "f64x2", [0, 30])]
    ((_, saved),) = outputs(
        warpsweep, shader_device, [shader(warpsweep, body, head, problem={"n": 7}, arguments=arguments)]
    )
    assert saved("out").tolist() == [3, 6, 9, 10, 24, 1, 30]


def test_a_size_that_other_code_depends_on_is_kept(warpsweep, shader_device):
    shapes = [
        "#define TILE 64\n#define WIDTH (TILE)\nlayout(local_size_x = WIDTH) in;\nshared float tile[TILE];",
        "const uint TILE = 64; layout(local_size_x = TILE) in; shared float tile[TILE];",
        "#define TILE 64\n#define SIZE local_size_x = TILE\nlayout(SIZE) in;\nshared float tile[TILE];",
    ]
    studies = [shader(warpsweep, f"{GUARD} result[i] = 1;", shape=shape, work_group=[32, 64]) for shape in shapes]
    assert_outcomes(sweep_of(warpsweep, shader_device, studies), [("skipped", "other code"), ("ok", "")] * 3)


def test_a_blocks_layout_does_not_change_what_its_members_get(warpsweep, shader_device):
    head = """layout(binding = 0) buffer Out { float result[]; };
        layout(push_constant, row_major) uniform Push {
          layout(offset = 72) float last; layout(offset = 0) float weights[2]; layout(offset = 16) mat3 turn;
        } push_constant;
        layout(binding = 1) uniform A { float scale; } a;
        layout(binding = 2) uniform B { float scale; } b;
        layout(binding = 3) uniform Unused { vec4 nothing; };
        layout(binding = 4) uniform Table { vec4 table; };"""
    terms = [f"push_constant.{member}" for member in ("last", "weights[1]", "turn[2][0]")]
    body = f"if (i < 6) result[i] = float[]({', '.join(terms)}, a.scale, b.scale, table.w)[i];"
    arguments = [OUTPUT, value("last", "f32", 1), value("weights", "f32x2", [0, 2])]
    arguments += [value(f"turn_{i}", "f32x3", [i + 1, 0, 0]) for i in range(3)]
    arguments += [value("a_scale", "f32", 4), value("b_scale", "f32", 5)]
    arguments += [{"name": "table", "type": "f32", "count": 4, "fill": 6, "space": "constant"}]
    study = shader(warpsweep, body, head, problem={"n": 6}, arguments=arguments)
    ((_, saved),) = outputs(warpsweep, shader_device, [study])
    assert saved("out").tolist() == [1, 2, 3, 4, 5, 6]


def test_atomic_counters_get_buffers_of_their_own(warpsweep, shader_device):
    head = """layout(binding = 0) buffer Out { float result[]; };
        layout(binding = 1) uniform atomic_uint all_threads;
        layout(binding = 2) uniform atomic_uint odd_threads;"""
    body = "result[i] = i; atomicCounterIncrement(all_threads); if (i % 2 == 1) atomicCounterIncrement(odd_threads);"
    counters = [{"name": name, "type": "u32", "count": 1, "role": "output", "fill": "zero"} for name in ("all", "odd")]
    study = shader(warpsweep, body, head, problem={"n": 64}, arguments=[OUTPUT, *counters])
    ((_, saved),) = outputs(warpsweep, shader_device, [study])
    assert (saved("out").tolist(), saved("all").item(), saved("odd").item()) == (list(range(64)), 64, 32)


def test_buffers_take_the_bindings_in_rising_order(warpsweep, shader_device):
    size = "layout(push_constant) uniform Values { int n; };"
    heads = [
        f"""layout(set = 1, binding = 0) buffer In {{ float source[]; }};
            layout(set = 0, binding = 9) buffer Out {{ float result[]; }}; {size}""",
        # OpenGL's dialect, whose host assigns the bindings.
        "buffer Out { float result[]; }; buffer In { float source[]; }; layout(location = 3) uniform int n;",
        f"""layout(binding = 0) buffer Out {{ float result[]; }};
            layout(binding = 1) buffer Unused {{ float nothing[]; }};
            layout(binding = 2) buffer Wide {{ vec4 quads[]; }};
            layout(binding = 2) buffer In {{ float source[]; }}; {size}""",
        f"""#define BUFFER(at, name, array) layout(binding = at) buffer name##Block {{ float array[]; }};
            BUFFER(0, Out, result) BUFFER(1, Old, old) BUFFER(1, In, source) {size}""",
        f"""layout(binding = 0) buffer Both {{ float data[]; }} both[2]; {size}
            #define result both[0].data
            #define source both[1].data""",
    ]
    studies = [shader(warpsweep, f"{GUARD} result[i] = source[i] + 1;", head) for head in heads]
    head = f"""layout(binding = 0) buffer Out {{ float result[]; }};
        layout(binding = 1) uniform In {{ vec4 quads[250]; }}; {size}"""
    constant = {**INPUT, "space": "constant"}
    studies += [
        shader(warpsweep, f"{GUARD} result[i] = quads[i / 4][i % 4] + 1;", head, arguments=[OUTPUT, constant, SIZE])
    ]
    studies += [shader(warpsweep, "if (i < result.length()) result[i] = source[i] + source.length() / n;")]
    for _, saved in outputs(warpsweep, shader_device, studies):
        np.testing.assert_array_equal(saved("out"), saved("in") + np.float32(1))


def test_images_and_samplers(warpsweep, shader_device):
    def study(declarations, body, source, result=None, sampler=()):
        head = f"layout(binding = 0, rgba32f) uniform writeonly image2D result; {declarations}"
        arguments = [result or texture("out", "f32x4", [8, 4], role="output"), source, *sampler]
        body = f"ivec2 p = ivec2(gl_GlobalInvocationID.xy); imageStore(result, p, vec4({body}));"
        return shader(warpsweep, body, head, arguments=arguments, work_group=["8x4"], global_size=[8, 4])

    linear = {"filter": "linear", "address": "wrap", "normalized": True}
    between = "(p + vec2(1, 0.5)) / vec2(8, 4)"
    floats = texture("in", "f32x4", [8, 4])
    pair = "layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler s;"
    cases = [
        # As in OpenGL, where images and samplers count their bindings apart.
        (
            study("layout(binding = 0) uniform sampler2D t;", f"texture(t, {between})", {**floats, "sampler": linear}),
            "mean",
        ),
        (
            study(
                pair,
                f"texture(sampler2D(t, s), {between})",
                floats,
                sampler=[{"name": "s", "type": "sampler", "sampler": linear}],
            ),
            "mean",
        ),
        (
            study(
                "layout(binding = 1, rgba8) uniform readonly image2D t;",
                "imageLoad(t, p) * 255",
                texture("in", "u8x4", [8, 4], pitch=64),
            ),
            "same",
        ),
        (
            study(
                "layout(binding = 1) uniform isampler3D t;",
                "texelFetch(t, ivec3(p.x, p.y % 2, p.y / 2), 0)",
                texture("in", "i16x4", [8, 2, 2]),
            ),
            "same",
        ),
        (
            study(
                "layout(binding = 1) uniform sampler2DArray t;",
                "texelFetch(t, ivec3(p.x, 0, p.y), 0)",
                texture("in", "f16x4", [8, 1, 4]),
            ),
            "same",
        ),
        (
            study(
                "layout(binding = 1) uniform usampler1D t;",
                "texelFetch(t, p.y * 8 + p.x, 0)",
                texture("in", "u32x4", [32]),
            ),
            "same",
        ),
    ]
    for (_, saved), (_, kind) in zip(
        outputs(warpsweep, shader_device, [case for case, _ in cases]), cases, strict=True
    ):
        source = saved("in").astype(np.float32).reshape(4, 8, 4)
        expected = source if kind == "same" else (source + np.roll(source, -1, axis=1)) / 2
        np.testing.assert_allclose(saved("out").reshape(4, 8, 4), expected, atol=1e-3)


def test_steps_run_in_order_with_their_own_functions_shapes_and_values(warpsweep, shader_device):
    head = ARRAYS + "uniform float term; void add() { uint i = gl_GlobalInvocationID.x; if (i < n) result[i] += term; }"
    add = {"kernel": "add", "arguments": ["out", "n", "term"]}
    steps = [
        {"copy": "in", "to": "out"},
        {"for": "k", "in": "range(300)", "steps": add},
        {"kernel": "main", "work_group": 8, "arguments": ["out", "n"]},
        {"for": "k", "in": 5, "steps": {**add, "work_group": 64}},
    ]
    arguments = [OUTPUT, {**INPUT, "fill": "iota", "space": "pageable"}, SIZE, value("term", "f32", "k")]
    study = shader(warpsweep, f"{GUARD} result[i] *= 2;", head, steps=steps, arguments=arguments)
    ((_, saved),) = outputs(warpsweep, shader_device, [study])
    np.testing.assert_array_equal(saved("out"), 2 * (np.arange(1000) + sum(range(300))) + 5)


def test_a_config_may_name_a_kernel_and_a_shader(warpsweep, shader_device):
    study = shader(warpsweep, f"{GUARD} result[i] = -source[i];")
    warpsweep.write("negate.cl", "kernel void negate(global float* out, global float* in, int n) {}")
    study["kernel"] = {"file": {"opencl": "negate.cl", "glsl": study["kernel"]["file"]}, "name": "negate"}
    ((row, saved),) = outputs(warpsweep, shader_device, [study])
    np.testing.assert_array_equal(saved("out"), -saved("in"))
    assert row["compiler"] == "glslang"


def test_mistakes_name_their_place_and_cause(warpsweep, shader_device):
    copy = f"{GUARD} result[i] = source[i];"
    warpsweep.write("broken.glsl", "\n\nfloat broken() { return absent; }\n")
    image = "layout(binding = 0, rgba8) uniform writeonly image2D result;"
    paint = "imageStore(result, ivec2(i, 0), vec4(1));"
    misnamed = shader(warpsweep, copy)
    misnamed["kernel"]["name"] = "mian"
    cases = [
        (shader(warpsweep, "result[i] = absent;"), ".comp:11: error: undeclared identifier 'absent'"),
        (shader(warpsweep, copy, '#include "broken.glsl"' + ARRAYS), "broken.glsl:3: error: undeclared"),
        (misnamed, "did you mean 'main'"),
        (shader(warpsweep, copy, arguments=[OUTPUT, SIZE]), "(Out and In), but the config passes 1"),
        (shader(warpsweep, copy, arguments=[OUTPUT, INPUT]), "reads 'n' from Values"),
        (
            shader(warpsweep, copy, arguments=[OUTPUT, INPUT, SIZE, value("m", "i32", 1)]),
            "unknown uniform or push constant 'm'",
        ),
        (
            shader(warpsweep, copy, arguments=[OUTPUT, INPUT, value("n", "f32", 9)]),
            "'n' is f32, but the shader takes i32",
        ),
        (shader(warpsweep, copy, arguments=[OUTPUT, {**INPUT, "type": "i32"}, SIZE]), "the block In holds f32"),
        (shader(warpsweep, copy, arguments=[OUTPUT, {**INPUT, "space": "texture"}, SIZE]), "In, is a storage block"),
        (
            shader(warpsweep, paint, image, arguments=[texture("out", "f32x4", [8, 8], role="output")]),
            "result takes u8x4",
        ),
        (shader(warpsweep, paint, image, arguments=[texture("out", "u8x4", [8, 8])]), "needs the role 'output'"),
        (
            shader(warpsweep, paint, image.replace("writeonly", ""), arguments=[texture("out", "u8x4", [8, 8])]),
            "needs the role 'output'",
        ),
    ]
    sweep = sweep_of(warpsweep, shader_device, [study for study, _ in cases])
    assert_outcomes(sweep, [("compile_error", words) for _, words in cases])


def test_a_texture_inside_a_struct_is_refused(warpsweep, shader_device):
    head = ARRAYS + "struct Material { sampler2D map; }; uniform Material material;"
    study = shader(warpsweep, "result[i] = texture(material.map, vec2(0)).x;", head)
    assert_outcomes(sweep_of(warpsweep, shader_device, [study]), [("skipped", "a texture inside a struct")])


def test_a_limit_skips_the_row_and_is_named(warpsweep, shader_device):
    copy = f"{GUARD} result[i] = source[i];"
    tiled = "tile[i % tile.length()] = 1; barrier(); " + copy
    cases = [
        (shader(warpsweep, copy, work_group=[2048]), "2048 threads per group"),
        (shader(warpsweep, copy, global_size=["n", 70000]), "limit of 65535 along y"),
        (shader(warpsweep, copy, problem={"n": 2**30 + 1}), "one buffer on this device holds"),
        (shader(warpsweep, tiled, ARRAYS + "shared float tile[100000];"), "400000 bytes of shared memory"),
        (
            shader(
                warpsweep, tiled, ARRAYS, "#define SIZE 64\nshared float tile[SIZE];\nlayout(local_size_x = SIZE) in;"
            ),
            "requires the work-group 64",
        ),
        (shader(warpsweep, copy, steps={"queue": 1}), "one queue"),
        (shader(warpsweep, copy, shared_bytes=64), "no dynamic shared memory"),
    ]
    sweep = sweep_of(warpsweep, shader_device, [study for study, _ in cases])
    assert_outcomes(sweep, [("skipped", words) for _, words in cases])


def test_asm_shows_spirv(warpsweep, shader_device):
    file = shader(warpsweep, f"{GUARD} result[i] = source[i];")["kernel"]["file"]
    assembly = warpsweep.json("asm", file, "--device", shader_device, "--work-group", "16x4", "--format", "spirv")
    assert "LocalSize 16 4 1" in assembly["code"]
    assert warpsweep("asm", file, "--device", shader_device, "--format", "binary", "--out", "a.spv").returncode == 0
    assert (warpsweep.folder / "a.spv").read_bytes()[:4] == bytes.fromhex("03022307")


@pytest.mark.parametrize("family", ["navi21", "vega10"])
def test_occupancy_on_amd_agrees_with_its_driver(warpsweep, family):
    warpsweep.environment |= {"RADV_FORCE_FAMILY": family}
    names = {device["id"]: device["name"] for device in warpsweep.json("devices")["devices"]}
    device = next((key for key, name in names.items() if family.upper() in name), None) or pytest.skip("no RADV")
    head = ARRAYS + "shared float tile[4096];"
    file = shader(warpsweep, "tile[i % 4096] = source[i]; barrier(); result[i] = tile[n];", head)["kernel"]["file"]
    (row,) = warpsweep.json("occupancy", file, "--device", device, "--work-group", 64)["rows"]
    assert (row["shared_bytes"], row["groups_per_unit"]) == (16384, {"navi21": 8, "vega10": 4}[family])
    assert 0 < row["registers"] <= 32
    assert "s_endpgm" in warpsweep.json("asm", file, "--device", device)["code"]
