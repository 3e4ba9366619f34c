"""The kinds of argument and of program that an OpenCL capture holds, and the types that it gives to buffers."""

import json

import numpy as np
import pytest
from test_capture import QUICK, assert_replays, kernels_of, on_opencl, program, use

SHAPES = ["--work-group", "16,64"]


def config_of(warpsweep, kernel):
    assert kernel["config"], kernel["message"]
    return json.loads((warpsweep.folder / kernel["config"]).read_text())


def tuned(warpsweep, body, *flags):
    """The one kernel, once all its rows have been found right."""
    [kernel] = kernels_of(warpsweep, body, *QUICK, *flags, command="tune").values()
    rows = json.loads((warpsweep.folder / "saved/results.json").read_text())["rows"]
    assert {(row["status"], row["verified"]) for row in rows} == {("ok", "reference")}, rows[-1]["message"]
    return kernel, len(rows)


@on_opencl
@pytest.mark.parametrize(
    ("kind", "place", "layout"),
    [
        ("image2d_t", "(float2)(i % 32, i / 32) / 7", "0x10F1, 0x10B6, 0x10D2, (32, 8, 0, 0)"),  # BGRA of bytes
        ("image3d_t", "(float4)(i % 8, i / 64, i / 8, 0) / 7", "0x10F2, 0x10B0, 0x10DE, (8, 8, 4, 0)"),
        ("image2d_array_t", "(float4)(i / 9.f, i / 70.f, i % 4, 0)", "0x10F3, 0x10B0, 0x10DE, (8, 8, 0, 4)"),
        ("image1d_t", "i / 100.f", "0x10F4, 0x10B5, 0x10DE, (64, 0, 0, 0)"),
    ],
)
def test_images_and_samplers(warpsweep, device, kind, place, layout):
    use(warpsweep, device)
    body = f"""
        source = '''kernel void shade(write_only image2d_t out, read_only {kind} in, sampler_t how) {{
          const int i = get_global_id(0);
          write_imagef(out, (int2)(i % 16, i / 16), read_imagef(in, how, {place}));
        }}'''
        target = image(np.zeros(1024, np.float32), 0x10F1, 0x10B5, 0x10DE, (16, 16, 0, 0))
        mirrored = create("clCreateSampler", context, 1, 0x1134, 0x1141)
        launch(build(source), "shade", [256], [32], target, image(values, {layout}), mirrored)
    """
    kernel, rows = tuned(warpsweep, body, *SHAPES)
    sampler = {"filter": "linear", "address": "mirror", "normalized": True}
    assert (rows, config_of(warpsweep, kernel)["arguments"][2]["sampler"]) == (3, sampler)


@on_opencl
def test_an_offset_a_null_pointer_and_sub_buffers_that_share_memory(warpsweep, device):
    use(warpsweep, device)
    body = """
        source = '''kernel void fold(global float* head, global const float* tail, global float* unused) {
          const int i = get_global_id(0);
          head[i] = unused ? 0 : tail[i] + i;
        }'''
        whole = buffer(np.linspace(1, 2, 4096, dtype=np.float32))
        launch(build(source), "fold", [256], [32], whole, sub_buffer(whole, 8192, 4096), c_void_p(), offset=[100])
    """
    kernel, rows = tuned(warpsweep, body, *SHAPES)
    config = config_of(warpsweep, kernel)
    assert (rows, config["global_offset"], config["arguments"][2]["type"]) == (3, [100, 0, 0], "null")
    assert config["arguments"][1]["part"] == {"of": "head_and_others", "offset": 8192, "bytes": 4096}


@on_opencl
@pytest.mark.parametrize(("units", "file"), [("main", "kernel.cl"), ("main, helper", "kernel.clbin")])
def test_a_program_that_is_compiled_and_linked(warpsweep, device, units, file):
    use(warpsweep, device)
    twice = "2 * " if units == "main" else "twice"
    body = f"""
        main = compiled('''#include "step.h"
          int twice(int);
          kernel void add(global int* out) {{ out[get_global_id(0)] += {twice}(STEP * N); }}''',
          "-DN=3", step="#define STEP 5")
        helper = compiled("int twice(int x) {{ return N * x; }}", "-DN=2")
        launch(linked({units}), "add", [256], [32], counts)
    """
    kernel, rows = tuned(warpsweep, body, *SHAPES)
    assert (rows, config_of(warpsweep, kernel)["kernel"]["file"]) == (3, f"add/{file}")


CACHED = """
    from pathlib import Path
    if not (cache := Path("cache")).exists(): cache.write_bytes(binary_of(program))
    else: program = loaded(cache.read_bytes())
    many = buffer(np.zeros(1 << 20, np.int32))
    for _ in range(4): launch(program, "count_up", [1 << 20], {shape}, many)
"""


@on_opencl
def test_a_kernel_is_the_same_from_its_source_and_from_the_programs_cache(warpsweep, device):
    use(warpsweep, device)
    kernel, _ = tuned(warpsweep, CACHED.format(shape=[1]), "--work-group", "256")
    done = warpsweep("apply", "saved", "--json", *program(warpsweep, None))
    assert (kernel["confirmed"], json.loads(done.stdout)["changed_launches"]) == (True, 4)


@on_opencl
@pytest.mark.parametrize(("shape", "rows"), [([32], 1), (None, 3)])
def test_a_binary_of_unknown_source_is_replayed_and_swept_if_the_driver_may_choose(warpsweep, device, shape, rows):
    use(warpsweep, device)
    kernels_of(warpsweep, CACHED.format(shape=shape))
    (warpsweep.folder / "saved").rename(warpsweep.folder / "first")
    kernel, count = tuned(warpsweep, None, *SHAPES)
    assert (count, "loaded it as a binary" in (kernel["hindrance"] or "")) == (rows, rows == 1)
    (warpsweep.folder / "saved/count_up/kernel.clbin").write_bytes(b"damaged")
    [row] = warpsweep.sweep(kernel["config"], "--budget", 1, device=device).rows
    assert row["status"] in {"compile_error", "fault"}


@pytest.mark.parametrize("fields", ["float mean; int count;", "int count; float mean;"])
def test_a_structs_floats_may_round_and_its_integers_may_not(warpsweep, cpu, fields):
    source = f"""typedef struct {{ {fields} }} Stats;
    kernel void stats(global Stats* out, global const float* in) {{
      const int i = get_global_id(0);
      out[i].mean = in[i] / 3, out[i].count = 1000000 + i;
    }}"""
    [kernel] = kernels_of(warpsweep, f"launch(build({source!r}), 'stats', [128], [32], out, buffer(values))").values()
    out = config_of(warpsweep, kernel)["arguments"][0]
    assert (out["type"], out["integers"]) == ("f32", {"every": 2, "at": [int(fields.startswith("float"))]})
    for change, status in (("in[i] * (1 / 3.f)", "ok"), ("in[i] / 3, out[i].count = 1000001 + i; //", "wrong_result")):
        warpsweep.write("saved/stats/kernel.cl", source.replace("in[i] / 3", change))
        assert warpsweep.sweep(kernel["config"], "--budget", 1, device=cpu).rows[0]["status"] == status


@pytest.mark.parametrize(
    ("parameter", "statement", "types"),
    [
        ("uchar", "((global float*)out)[i] = in[i]", ("f32", "u8")),
        ("uchar", "out[i] = in[i] * 40", ("u8", None)),
        (
            "uint",
            "uint old; do old = *out; while (atomic_cmpxchg(out, old, as_uint(as_float(old) + (float)in[i])) != old)",
            ("f32", "u32"),
        ),
        ("uint", "float x = in[i]; atomic_xchg(out + i, (int)(9 * x))", ("u32", None)),
    ],
)
def test_a_declared_integer_is_a_float_where_the_kernel_makes_it_one(warpsweep, cpu, parameter, statement, types):
    source = f"kernel void k(global {parameter}* out, global float* in) {{ int i = get_global_id(0); {statement}; }}"
    [kernel] = kernels_of(warpsweep, f"launch(build({source!r}), 'k', [256], [32], out, buffer(values))").values()
    out = config_of(warpsweep, kernel)["arguments"][0]
    assert (out["type"], out.get("passed_as")) == types
    assert_replays(warpsweep, kernel["config"], cpu)


def test_data_that_equals_the_marker_of_unwritten_values_is_no_fault(warpsweep, cpu):
    np.arange(1 << 16, dtype=np.uint16).tofile(warpsweep.folder / "halves")
    np.r_[np.uint16(0x3C00), np.arange(1, 1 << 16, dtype=np.uint16)].tofile(warpsweep.folder / "after")
    warpsweep.write("k.cl", "kernel void k(global ushort* all) { all[0] = 0x3C00; }")
    config = {
        "kernel": {"file": "k.cl", "name": "k"},
        "global_size": 1,
        "work_group": [1],
        "arguments": [{"name": "all", "type": "f16", "count": 1 << 16, "role": "inout", "fill": {"file": "halves"}}],
        "verify": {"expected": {"all": "after"}},
    }
    warpsweep.sweep(warpsweep.write("k.json", config), device=cpu).assert_all_ok()


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ({"part": {"of": "out", "offset": 128, "bytes": 256}}, "must lie within 'out'"),
        ({"part": {"of": "gone", "offset": 0, "bytes": 4}}, "'gone' is not a buffer"),
        ({"count": 4, "integers": {"every": 2, "at": [2]}}, "from 0 to 1"),
        (
            {"count": 4, "native": {"kind": 4337, "format": 4318, "channels": 4272, "extent": [2, 2, 1]}},
            "needs the space",
        ),
        ({"count": 4, "passed_as": "word"}, "word"),
    ],
)
def test_bad_keys_of_captures(warpsweep, cpu, argument, words):
    warpsweep.write("k.cl", "kernel void k(global float* out, global float* in) { out[0] = in[0]; }")
    arguments = [
        {"name": "out", "type": "f32", "count": 64, "role": "output"},
        {"name": "in", "type": "f32", **argument},
    ]
    config = {"kernel": {"file": "k.cl", "name": "k"}, "global_size": 1, "arguments": arguments}
    done = warpsweep("run", warpsweep.write("k.json", config), "--device", cpu)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_later_launch_is_saved_where_the_first_gives_only_zeros(warpsweep):
    """The loop keeps the two alike in cost, even where the system interrupts one."""
    body = """
        program = build('''kernel void force(global float* out, global float* in, float k) {
          float x = get_global_id(0);
          for (int turn = 0; turn < 100000; ++turn) x = x * 0.5f + *in;
          *(out + get_global_id(0)) = -k * x; }''')
        for k in (0, 2): launch(program, "force", [256], [32], out, buffer(values), np.float32(k))
    """
    kernel, _ = tuned(warpsweep, body, *SHAPES)
    assert config_of(warpsweep, kernel)["arguments"][2]["value"] == 2


def test_a_kernel_that_finds_nothing_gets_something_to_find(warpsweep):
    body = """
        program = build('''kernel void check(global uint* bad, global uchar* in) {
          if (in[get_global_id(0)] != 7) atomic_inc(bad); }''')
        launch(program, "check", [1 << 16], [32], buffer(np.zeros(1, np.uint32)), buffer(np.full(1 << 16, 7, np.uint8)))
    """
    assert tuned(warpsweep, body, *SHAPES)[1] == 3
