"""Without --source, `tune` tries the macros of an OpenCL kernel, and `apply` swaps the best in."""

import pytest
from conftest import find_device
from test_capture import on_opencl, use
from test_tune import changed_launches, tune

# Each thread has a cost of its own, so that fewer are faster, as long as they fill the device.
ITEMS = """
    #ifndef ITEMS
    #define ITEMS 1
    #endif
    kernel void work(global float* x, global const float* y, int step) {
      for (volatile int k = 0; k < 100; ++k) {}
      const int first = get_global_id(0) * ITEMS;
      for (int i = first; i < first + ITEMS; ++i) %s;
    }
"""
TILE = """
    #define TILE 2
    kernel void work(global float* x, global const float* y, int step) {
      local float tile[TILE];
      const int i = get_group_id(0) * TILE + get_local_id(0);
      tile[get_local_id(0)] = y[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (volatile int k = 0; get_local_id(0) == 0 && k < 100; ++k) {}
      x[i] += tile[get_local_id(0) ^ 1];
    }
"""
# It happens to equal the shape, and less is enough for these steps.
CAPACITY = """
    #define MOST 64
    kernel void work(global float* x, global const float* y, int step) {
      for (volatile int k = 0; k < MOST; ++k) x[get_global_id(0)] += k <= step ? y[get_global_id(0)] : 0;
    }
"""
ADD = "x[i] += y[i] + step"


def body(source, options="", threads="N", shape=64):
    return (
        f"made = build({source!r}, {options!r})\n"
        f"for step in range(4): launch(made, 'work', [{threads}], [{shape}], data, other, np.int32(step))\nanswer()"
    )


@on_opencl
@pytest.mark.alone
@pytest.mark.parametrize(("options", "own"), [("", 1), ("-DITEMS=2", 2)])
def test_more_work_for_each_thread_is_confirmed_and_applied(warpsweep, device, options, own):
    if own > 1 and device != find_device("cpu"):
        pytest.skip("with still fewer threads, a card is not filled")
    use(warpsweep, device)
    _, kernel, _ = tune(warpsweep, body(ITEMS % ADD, options, f"N // {own}"), shapes="64")
    items = kernel["best_parameters"]["ITEMS"]
    assert (items > own, kernel["confirmed"], 64 * int(kernel["best_groups"]) * items) == (True, True, 1 << 18)
    assert f"change the kernel's ITEMS from {own} to {items}, keep the shape, and launch" in kernel["edits"][0]["words"]
    assert changed_launches(warpsweep) == 4


def test_a_tile_grows_with_the_shape(warpsweep):
    _, kernel, _ = tune(warpsweep, body(TILE, shape=2), shapes="4,8,16")
    assert (kernel["confirmed"], kernel["best_parameters"]) == (True, {"TILE": int(kernel["best_work_group"])})
    assert changed_launches(warpsweep) == 4


@pytest.mark.parametrize(
    "source",
    [
        ITEMS % f"{ADD} * ITEMS * (step == 3)",
        ITEMS % ADD + "kernel void other(global float* x) { x[get_global_id(0) * ITEMS] = 0; }",
        ITEMS.replace("first + ITEMS", "first + 1") % ADD,
        CAPACITY,
    ],
    ids=["differs in a later launch", "another kernel uses it", "skips items", "is a capacity"],
)
def test_a_macro_that_is_not_safe_stays(warpsweep, source):
    _, kernel, _ = tune(warpsweep, body(source), shapes="32,64")
    assert kernel["best_parameters"] == {}


def test_a_macro_that_another_source_uses_stays(warpsweep):
    other = "kernel void other(global float* x) { x[get_global_id(0) * ITEMS] = 0; }"
    first = f"launch(build({other!r}, '-DITEMS=1'), 'other', [64], [64], data)\n"
    assert tune(warpsweep, first + body(ITEMS % ADD, "-DITEMS=1"), shapes="64")[1]["best_parameters"] == {}


def test_a_tied_kernels_line_names_the_macros_that_were_tried(warpsweep):
    source = """
        #define WIDE 64
        kernel void work(global float* x, global const float* y, int step) {
          x[get_group_id(0) * WIDE + get_local_id(0)] += y[0] + get_num_groups(0);
        }
    """
    _, kernel, _ = tune(warpsweep, body(source), shapes="64,128")
    assert "other values of WIDE were tried" in kernel["hindrance"]
