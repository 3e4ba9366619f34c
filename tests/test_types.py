"""Small floats, written textures, and outputs in any order."""

import numpy as np
import pytest

# The bits of the exponent and of the fraction.
FORMATS = {"bf16": (8, 7), "f8e4m3": (4, 3), "f8e5m2": (5, 2)}


def decoded(bits, name):
    exponent_bits, fraction_bits = FORMATS[name]
    bits = bits.astype(int)
    exponent, fraction = bits >> fraction_bits & (1 << exponent_bits) - 1, bits & (1 << fraction_bits) - 1
    steps = np.where(exponent > 0, fraction + (1 << fraction_bits), fraction).astype(float)
    size = np.ldexp(steps, np.maximum(exponent, 1) - (1 << exponent_bits - 1) + 1 - fraction_bits)
    return np.where(bits >> exponent_bits + fraction_bits, -size, size)


def study(warpsweep, signature, body, arguments, preamble="", **keys):
    source = f"WS_KERNEL void work({signature}) {{ const int i = ws_global_id(0); {body} }}"
    warpsweep.write("k.cl", f'#include "warpsweep/portable.h"\n{preamble}\n{source}')
    kernel = {"file": "k.cl", "name": "work"}
    config = {"kernel": kernel, "work_group": [32], "global_size": 4096, "arguments": arguments, **keys}
    return warpsweep.write("study.json", config)


def bits_study(warpsweep, name, body, fill="random", **keys):
    held = "ushort" if name == "bf16" else "uchar"
    buffer = {"type": name, "count": 4096}
    arguments = [{"name": "out", **buffer, "role": "output"}, {"name": "in", **buffer, "fill": fill}]
    return study(warpsweep, f"WS_GLOBAL {held}* out, WS_GLOBAL const {held}* in", body, arguments, **keys)


@pytest.mark.parametrize("name", FORMATS)
def test_fills_of_small_floats(warpsweep, device, name):
    def values_of(fill):
        config = bits_study(warpsweep, name, "out[i] = in[i];", fill)
        sweep = warpsweep.sweep(config, "--save-outputs", device=device)
        sweep.assert_all_ok()
        return decoded(sweep.saved(sweep.rows[0], "out"), name)

    values = values_of({"random": [-2, 6]})
    assert (-2 <= values.min() <= -1.75, 5 <= values.max() < 6, round(values.mean())) == (True, True, 2)
    assert set(values_of(-0.375)) == {-0.375}


@pytest.mark.parametrize("name", FORMATS)
def test_small_floats_may_differ_by_a_rare_rounding_and_no_more(warpsweep, device, name):
    body = f"""
      const int step = {16 if name == "bf16" else 1};
      if (CASE == 6 && i == 9) return;
      out[i] = in[i] + (CASE == 3 && i == 7) + step * (CASE == 4) + 4 * step * (CASE == 5 && i == 7);"""
    config = bits_study(warpsweep, name, body, {"random": [1, 2]}, parameters={"CASE": "range(7)"})
    sweep = warpsweep.sweep(config, device=device)
    assert sweep.statuses == ["ok"] * 4 + ["wrong_result"] * 3
    assert "out[9] was never written" in sweep.rows[6]["message"]


def test_a_sum_in_another_order_passes_in_bf16_and_a_lost_term_does_not(warpsweep, device):
    body = """
      float sum = 0;
      for (int k = CASE == 3; k < 8; ++k) {
        sum += ws_bits_float((uint)in[(i + (CASE == 2 ? 7 - k : k)) % 4096] << 16);
        sum = ws_bits_float(ws_float_bits(sum) + 0x8000 & 0xffff0000);
      }
      out[i] = ws_float_bits(sum) >> 16;"""
    sweep = warpsweep.sweep(bits_study(warpsweep, "bf16", body, parameters={"CASE": "range(4)"}), device=device)
    assert sweep.statuses == ["ok", "ok", "ok", "wrong_result"]


@pytest.mark.parametrize(("name", "saved_as"), [("bf16", "V2"), ("bf16", "i2"), ("f8e4m3", "V1"), ("f8e5m2", "u1")])
def test_a_file_holds_a_small_floats_bits(warpsweep, cpu, name, saved_as):
    bits = (np.arange(4096) % 100).astype("u" + saved_as[1])
    np.save(warpsweep.folder / "in.npy", bits.view(saved_as))
    config = bits_study(warpsweep, name, "out[i] = in[i];", {"file": "in.npy"}, verify={"expected": {"out": "in.npy"}})
    warpsweep.sweep(config, device=cpu).assert_all_ok()
    np.save(warpsweep.folder / "in.npy", bits.astype("f4"))
    assert "save its bits" in warpsweep("run", config, "--dry-run").stderr


@pytest.mark.parametrize(("kind", "lanes"), [("f32", 1), ("i32x2", 2)])
def test_an_output_in_any_order(warpsweep, device, kind, lanes):
    held = "float" if kind == "f32" else "int"
    body = f"""
      const int from = CASE == 1 ? 4095 - i : i;
      if (from % 3 == 0 || (CASE == 3 && from == 5)) return;
      const uint place = ws_atomic_add(count, 1u);
      for (int lane = 0; lane < {lanes}; ++lane) {{
        const int source = CASE == 4 && lane == {lanes - 1} ? from ^ 3 : from;
        out[place * {lanes} + lane] = in[source * {lanes} + lane] + (CASE == 5);
      }}"""
    arguments = [
        {"name": "out", "type": kind, "count": 4096, "role": "output", "order": "any"},
        {"name": "in", "type": kind, "count": 4096, "fill": {"random": [-50, 50]}},
        {"name": "count", "type": "u32", "count": 1, "role": "scratch", "fill": "zero"},
    ]
    signature = f"WS_GLOBAL {held}* out, WS_GLOBAL const {held}* in, WS_GLOBAL uint* count"
    sweep = warpsweep.sweep(
        study(warpsweep, signature, body, arguments, parameters={"CASE": "range(6)"}, verify={"kernel": "work"}),
        device=device,
    )
    assert sweep.statuses == ["ok"] * 3 + ["wrong_result"] * 3
    assert sweep.rows[5]["message"].startswith("once sorted, out[0]")


def test_sorted_pairs_go_by_their_index_and_get_no_margin_from_moving(warpsweep, cpu):
    body = """
      float sum = 0;
      for (int k = 0; k < 16; ++k) sum += in[(i + (CASE == 1 ? 15 - k : k)) % 50000];
      if (i >= 50000 || (CASE == 3 && i == 5)) return;
      out[2 * (49999 - i)] = sum, out[2 * (49999 - i) + 1] = i + (CASE == 2);"""
    arguments = [
        {"name": "out", "type": "f32x2", "count": 50_000, "role": "output", "order": "any"},
        {"name": "in", "type": "f32", "count": 50_000},
    ]
    signature = "WS_GLOBAL float* out, WS_GLOBAL const float* in"
    for limit, cases, expected in ({"rtol": 1e-5}, [0, 1], ["ok"]), ({}, [0, 2, 3], ["wrong_result"] * 2):
        keys = {"global_size": 50_000, "parameters": {"CASE": cases}, "verify": {"kernel": "work", **limit}}
        assert (
            warpsweep.sweep(study(warpsweep, signature, body, arguments, **keys), device=cpu).statuses[1:] == expected
        )


IMAGES = {
    "cl": """
      kernel void work(write_only imageNd_t out, read_only imageNd_t in) {
        const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
        if (at.x < 20 && at.y < 6 && (CASE != 3 || at.x != 7))
          write_imagef(out, at.AXES, read_imagef(in, at.AXES) * (CASE == 2 ? 3 : 2));
      }""",
    "cu": """
      __global__ void work(cudaSurfaceObject_t out, cudaTextureObject_t in) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
        if (x >= 20 || y >= 6 || (CASE == 3 && x == 7)) return;
        const float4 v = texND<float4>(in, x, REST);
        const float by = CASE == 2 ? 3 : 2;
        surfNDwrite(make_float4(by * v.x, by * v.y, by * v.z, by * v.w), out, 16 * x, REST);
      }""",
}


def image_study(warpsweep, device, extent, **out):
    ending, solid = "cu" if device.startswith("cuda") else "cl", len(extent) == 3
    source = IMAGES[ending].replace("Nd", f"{len(extent)}d").replace("ND", f"{len(extent)}D")
    source = source.replace("AXES", "xyzw" if solid else "xy").replace("REST", "y, z" if solid else "y")
    warpsweep.write(f"k.{ending}", "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n" + source)
    image = {"type": "f32x4", "extent": extent, "space": "texture"}
    config = {
        "kernel": {"file": f"k.{ending}", "name": "work"},
        "parameters": {"CASE": "range(4)"},
        "work_group": ["8x4"],
        "verify": {"kernel": "work"},
        "global_size": extent,
        "arguments": [{"name": "out", **image, "role": "output", **out}, {"name": "in", **image}],
    }
    return warpsweep.write("study.json", config)


@pytest.mark.parametrize(("extent", "keys"), [([20, 6], {}), ([20, 6, 3], {"pitch": 512, "fill": "zero"})])
def test_a_written_texture_is_checked(warpsweep, device, extent, keys):
    sweep = warpsweep.sweep(image_study(warpsweep, device, extent, **keys), "--save-outputs", device=device)
    if "cl_khr_3d_image_writes" in sweep.rows[0]["message"]:
        pytest.skip("this driver writes no 3-D images")
    assert sweep.statuses == ["ok", "ok", "wrong_result", "wrong_result"], sweep.rows[0]["message"]
    assert f"out[7] lane 0 (x 7, y 0{', z 0' * (len(extent) == 3)})" in sweep.rows[3]["message"]
    np.testing.assert_array_equal(sweep.saved(sweep.rows[0], "out"), 2 * sweep.saved(sweep.rows[0], "in"))


def test_an_image_that_is_written_must_be_an_output(warpsweep, cpu):
    row = warpsweep.sweep(image_study(warpsweep, cpu, [20, 6], role="input"), device=cpu).rows[0]
    assert (row["status"], row["message"]) == (
        "compile_error",
        "the kernel writes 'out', so it needs the role 'output'",
    )
