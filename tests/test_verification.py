"""Bugs in a user's kernel are found and named, and a wrong variant never wins."""

import re

import numpy as np
import pytest

BUGS = """
  if (BUG == 3 && i == n) out[i] = in[i];
  if (i >= n || (BUG == 2 && i == 17)) return;
  out[i] = -2 * in[i];
  if (BUG == 1 && i >= 40) out[i] *= 1.01f;
  if (BUG == 4 && i == 0) out[-3] = 1;
  if (BUG == 5 && i == 9) in[i] = 7;
  if (BUG == 6 && i == 5) out[i] = sqrt(-1 - in[i]);
  if (BUG == 7 && i == 6) out[i] = -1 / (in[i] - in[i]);
  if (BUG == 8 && i == n - 1) out[i] = in[n];
"""


def arguments(out, **more):
    return [
        {"name": "out", "type": "f32", "count": "n", "role": "output", **out},
        {"name": "in", "type": "f32", "count": "n", **more},
        {"name": "n", "type": "i32", "value": "n"},
    ]


def test_each_kind_of_bug_is_named_and_spares_the_next_variant(warpsweep, device):
    config = warpsweep.study(
        BUGS, parameters={"BUG": [1, 2, 3, 4, 5, 6, 7, 8, 0]}, verify={"kernel": "work", "parameters": {"BUG": 0}}
    )
    sweep = warpsweep.sweep(config, "--save-outputs", device=device)
    rows = sweep.by("BUG")
    expected = {
        1: r"out\[40\] is -\S+, expected -\S+ \(9[56]\d of 1000",
        2: r"out\[17\] was never written",
        3: r"out of bounds: \S+ was written to out\[1000\]",
        4: r"out of bounds: 1 was written to out\[-3\]",
        5: r"an input was changed: in\[9\] is 7, expected 0\.\d+",
        6: r"out\[5\] is NaN, expected -",
        7: r"out\[6\] is -inf, expected -",
        8: r"reads past the end of in, which has 1000 elements: out\[999\]",
    }
    for bug, pattern in expected.items():
        assert (rows[bug]["status"], rows[bug]["median_us"], rows[bug]["samples_us"], rows[bug]["fastest"]) == (
            "wrong_result",
            None,
            [],
            False,
        )
        assert re.search(pattern, rows[bug]["message"]), rows[bug]["message"]
    assert (rows[0]["status"], rows[0]["fastest"], sweep.status) == ("ok", True, 1)
    right = -2 * sweep.saved(rows[0], "in")
    assert np.float32(re.search(r"expected (\S+)", rows[1]["message"])[1]) == right[40]


def test_the_majority_decides_even_when_the_first_variants_are_wrong(warpsweep, device):
    config = warpsweep.study("if (i < n) out[i] = in[i] + (v > 2 ? v - 2 : 0);", parameters={"v": [3, 4, 0, 1, 2]})
    sweep = warpsweep.sweep(config, device=device)
    assert [row["status"] for row in sweep.rows] == ["wrong_result"] * 2 + ["ok"] * 3
    assert re.search(r"3 of 5 variants that agree: out\[0\] is 1\.\d+, expected 0\.", sweep.rows[0]["message"])
    assert sweep.rows[sweep.results["verdicts"][0]["best"]]["verified"] == "agreement"

    split = warpsweep.sweep(config, "--set", "v=3,2", device=device)
    assert [row["status"] for row in split.rows] == ["wrong_result"] * 2
    assert (split.results["verdicts"][0]["best"], split.status) == (None, 1)
    assert warpsweep.sweep(config, "--set", "v=0", device=device).rows[0]["verified"] == "none"


def test_an_unwritten_byte_is_found_although_all_variants_agree(warpsweep, device):
    config = warpsweep.study(
        "if (i < n && i != 77) ((WS_GLOBAL uchar*)out)[i] = i;",
        work_group=[32, 64],
        arguments=arguments({"type": "u8"}),
    )
    source = warpsweep.folder / "kernel.cl"
    source.write_text(source.read_text().replace("float* out", "uchar* out"))
    for row in warpsweep.sweep(config, device=device).rows:
        assert "out[77] was never written" in row["message"]


def test_a_result_that_varies_between_launches_is_named(warpsweep, device):
    # The scratch buffer's poison differs between launches, as a race's outcome would.
    config = warpsweep.study("if (i < n) out[i] = ws_float_bits(in[i]) % 4;", arguments=arguments({}, role="scratch"))
    assert "varies between launches: out[0]" in warpsweep.sweep(config, device=device).rows[0]["message"]


@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_an_accumulator_is_reset_before_every_launch(warpsweep, device, cache):
    # A launch that meets anything but the fill crashes.
    body = "if (i >= n) return; if (out[i] != 3) *(WS_GLOBAL volatile float*)(size_t)(n - 1000) = 0; out[i] += in[i];"
    sweep = warpsweep.sweep(warpsweep.study(body, arguments=arguments({"fill": 3})), "--cache", cache, device=device)
    sweep.assert_all_ok()
    assert (sweep.rows[0]["batch"], sweep.rows[0]["cache"]) == (1, cache)


def test_tiny_values_do_not_pass_for_being_tiny(warpsweep, device):
    config = warpsweep.study(
        "if (i < n) out[i] = in[i] * 1e-12f * v;", parameters={"v": [1, 2]}, verify={"kernel": "work"}
    )
    assert [row["status"] for row in warpsweep.sweep(config, device=device).rows] == ["ok", "wrong_result"]


def test_a_broken_reference_verifies_nothing(warpsweep, device):
    config = warpsweep.study("if (i < n) out[i] = in[i];", verify={"kernel": "wrok"})
    row = warpsweep.sweep(config, device=device).rows[0]
    assert row["status"] == "compile_error"
    assert "the reference failed" in row["message"]
    assert "did you mean 'work'" in row["message"]


def test_fills_follow_the_manual_and_the_seed(warpsweep, device):
    n = 5000
    fills = {
        "f32": ("f32", "random"),
        "f64": ("f64", {"random": [-3, -1]}),
        "f16": ("f16", {"random": [-1, 1]}),
        "i16": ("i16", {"random": [-2, 3]}),
        "u64": ("u64", {"random": ["2**62", "2**62 + 2"]}),
        "u8": ("u8", "random"),
        "shuffled": ("i32", "permutation"),
        "counted": ("f32", "iota"),
        "same": ("f16", -1.5),
    }
    config = warpsweep.study(
        "if (i < n) out[i] = in[i];",
        problem={"n": n},
        arguments=[
            *arguments({}),
            *({"name": name, "type": kind, "count": "n", "fill": fill} for name, (kind, fill) in fills.items()),
        ],
        steps={"arguments": ["out", "in", "n"]},
    )
    sweeps = [warpsweep.sweep(config, "--save-outputs", "--seed", seed, device=device) for seed in (1, 1, 2)]
    first, again, other = ({name: sweep.saved(sweep.rows[0], name) for name in [*fills, "in"]} for sweep in sweeps)
    for name, low, high in (("f32", 0, 1), ("f64", -3, -1), ("f16", -1, 1)):
        assert low <= first[name].min() < low + 0.01
        assert high - 0.01 < first[name].max() < high
        assert abs(first[name].astype(float).mean() - (low + high) / 2) < 0.03
    assert set(first["i16"]) == {-2, -1, 0, 1, 2}
    assert set(first["u64"].tolist()) == {2**62, 2**62 + 1}
    assert set(first["u8"]) == set(range(256))
    assert sorted(first["shuffled"]) == list(first["counted"]) == list(range(n))
    assert abs(np.corrcoef(first["shuffled"], range(n))[0, 1]) < 0.05
    assert set(first["same"]) == {-1.5}
    assert np.array_equal(first["in"], again["in"])
    assert not np.array_equal(first["in"], other["in"])
    assert not np.array_equal(first["in"], first["f32"])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda given: given[:2], "takes 3 arguments, but the config passes 2"),
        (lambda given: [*given[:2], {"name": "n", "type": "f32", "value": 1}], "argument 3 ('n') is a value of f32"),
        (lambda given: [*given[:2], {"name": "n", "type": "i64", "value": 1}], "argument 3 ('n') is a value of i64"),
        (lambda given: given[::-1], "argument 1 ('n')"),
    ],
)
def test_arguments_that_do_not_match_are_reported_before_any_launch(warpsweep, device, change, words):
    row = warpsweep.sweep(
        warpsweep.study("if (i < n) out[i] = in[i];", arguments=change(arguments({}))), device=device
    ).rows[0]
    assert row["status"] == "compile_error"
    assert words in row["message"]


def test_a_variant_cannot_win_with_a_shorter_output(warpsweep, device):
    given = arguments({"count": "n // part"})
    given[2]["value"] = "n // part"
    config = warpsweep.study(
        "if (i < n) out[i] = in[i];",
        problem={"n": 65536},
        parameters={"part": [1, 64]},
        arguments=given,
        verify={"kernel": "work"},
    )
    assert "'out' has 1024 values, expected 65536" in warpsweep.sweep(config, device=device).rows[1]["message"]


def test_unwritten_partials_are_found_although_their_minimum_is_right(warpsweep, device):
    config = warpsweep.study("if (i < 8) out[i] = 0;", arguments=arguments({"type": "u32", "reduce": "min"}))
    source = warpsweep.folder / "kernel.cl"
    source.write_text(source.read_text().replace("float* out", "uint* out"))
    assert "was never written" in warpsweep.sweep(config, device=device).rows[0]["message"]


def test_a_right_first_variant_survives_many_different_wrong_ones(warpsweep, device):
    given = arguments({})
    given[2]["value"] = "v if v <= 8 else 0"
    config = warpsweep.study("out[i] = in[i] + n;", problem={"n": 64}, parameters={"v": "range(20)"}, arguments=given)
    assert [row["status"] for row in warpsweep.sweep(config, device=device).rows] == ["ok"] + ["wrong_result"] * 8 + [
        "ok"
    ] * 11
