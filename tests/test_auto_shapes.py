"""`work_group: "auto"`."""

import pytest


def plane(warpsweep, attribute="", **keys):
    warpsweep.write(
        "plane.cl",
        '#include "warpsweep/portable.h"\n'
        f"WS_KERNEL {attribute} void twice(WS_GLOBAL float* out, WS_GLOBAL float* in) {{\n"
        "  const int x = ws_global_id(0), y = ws_global_id(1);\n"
        "  if (x < 50 && y < 40) out[y * 50 + x] = 2 * in[y * 50 + x];\n}\n",
    )
    config = {
        "kernel": {"file": "plane.cl", "name": "twice"},
        "work_group": "auto",
        "global_size": [50, 40],
        "arguments": [
            {"name": "out", "type": "f32", "count": 2000, "role": "output"},
            {"name": "in", "type": "f32", "count": 2000},
        ],
    }
    return warpsweep.write("plane.json", config | keys)


def test_flat_square_and_tall_shapes_are_tried_and_then_those_between(warpsweep, device):
    sweep = warpsweep.sweep(plane(warpsweep), device=device)
    shapes = [row["work_group"] for row in sweep.rows if row["status"] == "ok"]
    assert {"256", "16x16", "1x256", "32x8"} <= set(shapes)
    assert warpsweep.json("run", "plane.json", "--dry-run")["variants"] == 17 < len(sweep.rows) <= 40
    assert sweep.status == 0


def test_the_one_shape_that_a_kernel_allows_is_found(warpsweep, cpu):
    sweep = warpsweep.sweep(plane(warpsweep, "__attribute__((reqd_work_group_size(16, 8, 1)))"), device=cpu)
    assert [row["work_group"] for row in sweep.rows if row["status"] != "skipped"] == ["16x8"]


@pytest.mark.parametrize(("flags", "count"), [([], 10), (["--budget", "4"], 4)])
def test_the_flag_takes_the_place_of_a_list(warpsweep, flags, count):
    config = warpsweep.study("if (i < n) out[i] = in[i];")
    assert warpsweep.json("run", config, "--work-group", " Auto", "--dry-run", *flags)["variants"] == count


def test_an_axis_named_auto_keeps_its_meaning(warpsweep):
    config = warpsweep.study("if (i < n) out[i] = in[i];", let={"auto": "[32, 64]"}, work_group="auto")
    assert warpsweep.json("run", config, "--dry-run")["variants"] == 2
