"""What counts as the same output: no wrong answer hides inside a tolerance, and no right one falls outside."""

import re
import subprocess
import sys

import pytest
from conftest import PROGRAM, ROOT, ruling_of
from test_verification import arguments


def rows_of(warpsweep, device, config):
    return warpsweep.sweep(config, "--cache", "warm", device=device).rows


def folding(warpsweep, step, reduce, terms, fill="random", values=2**22):
    """Each thread folds `terms` values. The reference, with `n` 0, goes upwards; `v` reaches the kernel as `n`."""
    given = arguments({"count": values // terms, "reduce": reduce}, count=values, fill=fill)
    given[2]["value"] = "v"
    body = f"""float s = 0;
      for (int j = 0; j < {terms}; ++j) {{
        const int k = i * {terms} + (n == 1 ? {terms - 1} - j : j);
        const float x = in[n == 2 ? k / 2 : n == 3 ? k % 64 : k];
        {step}
      }}
      out[i] = s;"""
    return warpsweep.study(
        body,
        parameters={"v": [0, 1, 2, 3]},
        work_group=1,
        global_size=values // terms,
        arguments=given,
        verify={"kernel": "work"},
    )


@pytest.mark.parametrize("fill", ["random", {"random": [-1, 1]}], ids=["positive", "signed"])
def test_a_sum_may_take_another_order_but_not_other_elements(warpsweep, device, fill):
    rows = rows_of(warpsweep, device, folding(warpsweep, "s += x;", "sum", 256, fill))
    assert [row["status"] for row in rows] == ["ok", "ok", "wrong_result", "wrong_result"]
    assert re.search(r"the sum of 'out' is \S+, expected \S+", rows[2]["message"])
    assert rows[1]["verified"] == "reference"


def test_a_maximum_of_a_small_part_is_never_verified(warpsweep, device):
    config = folding(warpsweep, "s = n == 2 && j > 0 ? s : fmax(s, x);", "max", 256)
    rows = rows_of(warpsweep, device, config)
    assert [row["status"] == "ok" and row["verified"] == "reference" for row in rows] == [True, True, False, False]


def test_a_computed_maximum_may_round(warpsweep, device):
    config = folding(warpsweep, "s += x;", "max", 256)
    assert [row["status"] for row in rows_of(warpsweep, device, config)] == ["ok", "ok"] + ["wrong_result"] * 2


@pytest.mark.parametrize(("fill", "serial_terms"), [("random", 2**20), (0.1, 2**12)])
def test_a_sum_is_not_blamed_for_a_serial_references_rounding(warpsweep, cpu, fill, serial_terms):
    given = arguments({"count": "2**16", "reduce": "sum", "fill": "zero"}, count="2**20", fill=fill)
    given[2]["value"] = "terms"
    config = warpsweep.study(
        "float s = 0; for (int k = i * n; k < (i + 1) * n; ++k) s += in[k] * in[k]; out[i] = s;",
        parameters={"terms": 16},
        work_group=1,
        global_size="2**20 // terms",
        arguments=given,
        verify={"kernel": "work", "parameters": {"terms": serial_terms}},
    )
    assert [row["status"] for row in rows_of(warpsweep, cpu, config)] == ["ok"]


def test_one_long_sum_of_the_wrong_inputs_is_never_verified(warpsweep, cpu):
    for fill in ("random", {"random": [-1, 1]}):
        rows = rows_of(warpsweep, cpu, folding(warpsweep, "s += x;", "none", 2**21, fill, values=2**21))
        assert [row["status"] for row in rows[:2]] == ["ok", "ok"]
        assert all(row["status"] == "wrong_result" or row["doubt"] for row in rows[2:])


def two_ways(warpsweep, device, first, second, fill="random", **verify):
    """The row of `second`, held against `first`. Both are expressions of `x`."""
    body = f"const float x = in[i]; out[i] = SECOND ? {second} : {first};"
    verify |= {"kernel": "work", "parameters": {"SECOND": 0}}
    config = warpsweep.study(
        body, problem={"n": 4096}, parameters={"SECOND": 1}, arguments=arguments({}, fill=fill), verify=verify
    )
    return rows_of(warpsweep, device, config)[0]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("log(1 + exp(x))", "log1p(exp(x))"),
        ("1 + tanh(x)", "2 / (1 + exp(-2 * x))"),
        ("1 - cos(x)", "2 * sin(x / 2) * sin(x / 2)"),
        ("fmax(x / 3 - 0.1f, 0.0f)", "fmax(x - 0.3f, 0.0f) / 3"),
    ],
)
def test_a_formula_that_cancels_may_be_rewritten(warpsweep, device, first, second):
    for pair in ((first, second), (second, first)):
        row = two_ways(warpsweep, device, *pair, {"random": [-10, 10]})
        assert (row["status"], row["verified"]) == ("ok", "reference"), row["message"]


@pytest.mark.parametrize("base", [0, 5])
def test_a_jump_of_the_reference_is_no_rounding(warpsweep, device, base):
    first, second = (f"(x + (x > {edge}f) + {base})" for edge in (0.5, 0.5007))
    row = two_ways(warpsweep, device, first, second)
    assert row["status"] == "wrong_result"


def test_the_large_values_do_not_excuse_dropping_the_small_ones(warpsweep, device):
    row = two_ways(warpsweep, device, "exp(x)", "x < -5 ? 0 : exp(x)", {"random": [-20, 20]})
    assert row["status"] == "wrong_result"


def test_rounding_in_index_arithmetic_is_doubted_and_cannot_win(warpsweep, device):
    body = "out[i] = (in[i] - 0.5f) * cos(i % 1024 * (V == 1 ? 0.1f : 0.099999994f));"
    for verify in ({"kernel": "work"}, {}):
        config = warpsweep.study(body, problem={"n": 4096}, parameters={"V": [0, 1, 2]}, verify=verify)
        sweep = warpsweep.sweep(config, device=device)
        sweep.assert_all_ok()
        assert [row["verified"] == "none" for row in sweep.rows] == [False, True, False]
        assert sweep.rows[1]["doubt_cause"] == "small_difference"
        assert not sweep.rows[1]["fastest"]


def test_a_lower_precision_is_not_excused_by_its_own_noise(warpsweep, device):
    assert two_ways(warpsweep, device, "x + 1", "floor(x * 4096 + 0.5f) / 4096 + 1")["verified"] == "none"


def test_an_atol_above_every_value_verifies_nothing(warpsweep, device):
    row = two_ways(warpsweep, device, "x * 1e-4f", "-x * 1e-4f", atol=1e-3)
    assert (row["status"], row["verified"]) == ("ok", "none")
    assert "lower atol" in row["doubt"]


def typed_rows(warpsweep, device, parameters, body, given, **keys):
    """With `v` from 0, the reference, to 2."""
    warpsweep.write("typed.cl", f"kernel void work({parameters}, int v) {{ int i = get_global_id(0); {body} }}")
    config = {
        "kernel": {"file": "typed.cl", "name": "work"},
        "parameters": {"V": [0, 1, 2]},
        "work_group": 32,
        "global_size": 4096,
        "arguments": [*({"count": 4096, **each} for each in given), {"name": "v", "type": "i32", "value": "V"}],
        "verify": {"kernel": "work"},
    }
    return rows_of(warpsweep, device, warpsweep.write("typed.json", config | keys))


def test_halves_made_of_bytes_may_differ_only_in_their_last_places(warpsweep, cpu):
    given = [{"name": "out", "type": "f16", "role": "output"}, {"name": "in", "type": "u8"}]
    body = "vstore_half(v == 0 ? in[i] / 255.0f : in[i] * (v == 1 ? 1 / 255.0f : 1 / 256.0f), i, out);"
    rows = typed_rows(warpsweep, cpu, "global half* out, global const uchar* in", body, given)
    assert [ruling_of(row) for row in rows] == ["right", "right", "cannot tell"]


@pytest.mark.parametrize("scale", ["1e-50", "1e50"])
def test_doubles_beyond_the_range_of_floats_are_compared(warpsweep, cpu, scale):
    given = [{"name": "out", "type": "f64", "role": "output"}, {"name": "in", "type": "f64"}]
    body = f"out[i] = v == 1 ? exp(log(in[i] + 1) + log({scale})) : (in[i] + 1) * {scale} * (1 + v);"
    rows = typed_rows(warpsweep, cpu, "global double* out, global const double* in", body, given)
    assert [row["status"] for row in rows] == ["ok", "ok", "wrong_result"]


def test_a_telling_output_does_not_vouch_for_another(warpsweep, cpu):
    given = [
        {"name": "w", "type": "f32", "role": "inout", "fill": {"random": [0.5, 1]}},
        {"name": "m", "type": "f32", "role": "inout"},
    ]
    body = "m[i] *= 0.9f; if (v < 2) w[i] -= 1e-8f * m[i];"
    for row in typed_rows(warpsweep, cpu, "global float* w, global float* m", body, given):
        assert (row["status"], row["verified"]) == ("ok", "none")
        assert "'w'" in row["doubt"]


@pytest.mark.parametrize(
    ("verify", "ruling"),
    [({}, "cannot tell"), ({"rtol": 2e-4}, "right"), ({"rtol": 5e-5}, "wrong"), ({"atol": 2e-3}, "right")],
    ids=str,
)
def test_a_small_bias_needs_a_tolerance_of_the_users(warpsweep, device, verify, ruling):
    row = two_ways(warpsweep, device, "x", "x * 1.0001f", **verify)
    assert ruling_of(row) == ruling
    assert ("set rtol" in (row["doubt"] or "")) == (not verify)


def test_nan_is_right_only_where_the_reference_has_it(warpsweep, device):
    assert two_ways(warpsweep, device, "sqrt(x - 0.5f)", "sqrt(x - 0.5f)")["verified"] == "reference"
    assert "expected NaN" in two_ways(warpsweep, device, "sqrt(x - 0.5f)", "sqrt(fabs(x - 0.5f))")["message"]


@pytest.mark.parametrize(("value", "words"), [("floor(x)", "is zero"), ("exp(1000 + x)", "is infinite")])
def test_a_reference_that_tells_nothing_verifies_nothing(warpsweep, device, value, words):
    row = two_ways(warpsweep, device, value, value)
    assert (row["status"], row["verified"]) == ("ok", "none")
    assert words in row["doubt"]


def test_an_update_too_small_to_see_verifies_nothing(warpsweep, device):
    given = arguments({"role": "inout", "fill": {"random": [1, 2]}})
    config = warpsweep.study("if (i < n) out[i] += 3e-7f * in[i];", work_group=[32, 64], arguments=given)
    for row in rows_of(warpsweep, device, config):
        assert (row["status"], row["verified"]) == ("ok", "none")
        assert "too small" in row["doubt"]


def test_variants_that_write_nothing_are_no_majority(warpsweep, device):
    body = "if (i < n && v == 3) out[i] = in[i];"
    config = warpsweep.study(body, parameters={"v": [0, 1, 2, 3]}, arguments=arguments({"fill": 1}))
    sweep = warpsweep.sweep(config, device=device)
    assert [row["status"] for row in sweep.rows] == ["wrong_result"] * 3 + ["ok"]
    assert "not verified" in sweep.results["verdicts"][0]["reason"]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("fmax(in[i], in[i + 1])", "reads past the end of in"),
        ("fmin(in[i], in[i - 1])", "reads before the start of in"),
        ("in[i] + 0 * in[i + 1]", "reads past the end of in"),
        ("in[i + 1] > 0.5f", "reads past the end of in"),
    ],
)
def test_a_read_out_of_bounds_is_named_although_all_variants_agree(warpsweep, device, value, words):
    for row in rows_of(warpsweep, device, warpsweep.study(f"if (i < n) out[i] = {value};", work_group=[32, 64])):
        assert row["status"] == "wrong_result"
        assert words in row["message"]


def test_a_sample_of_the_planted_bugs_is_caught(warpsweep, device):
    script = ROOT / "scripts" / "bench" / "mutations.py"
    command = [sys.executable, script, "--warpsweep", PROGRAM, "--device", device, "--sample", "5", "--seed", "3"]
    done = subprocess.run(command, env=warpsweep.environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    caught, flagged, missed = map(int, re.search(r"reference \| 5 \| (\d+) \| (\d+) \| (\d+)", done.stdout).groups())
    assert (caught + flagged, missed) == (25, 0)
    assert caught > flagged


@pytest.mark.parametrize("share_of_real_values", [0.4, 0.0005])
def test_a_huge_marker_does_not_loosen_the_other_values(warpsweep, device, share_of_real_values):
    given = arguments({})
    given[2]["value"] = "v"
    body = f"out[i] = in[i] < {share_of_real_values}f ? in[i] + n : 1e30f;"
    config = warpsweep.study(
        body, problem={"n": 65536}, parameters={"v": [0, 1]}, arguments=given, verify={"kernel": "work"}
    )
    assert [row["status"] for row in rows_of(warpsweep, device, config)] == ["ok", "wrong_result"]


@pytest.mark.parametrize(("kind", "verify"), [("uchar", {"atol": 8}), ("int", {"rtol": 0.01})])
def test_a_tolerance_does_not_hide_unwritten_integers(warpsweep, device, kind, verify):
    config = warpsweep.study(
        "if (i < 100) out[i] = i;", work_group=[32, 64], arguments=arguments({"type": kind}), verify=verify
    )
    source = warpsweep.folder / "kernel.cl"
    source.write_text(source.read_text().replace("float* out", f"{kind}* out"))
    for row in rows_of(warpsweep, device, config):
        assert "out[100] was never written" in row["message"]


def test_a_small_output_may_be_rounded_up_but_not_down(warpsweep, device):
    config = warpsweep.study(
        "out[i] = in[i % n];",
        problem={"n": 100},
        parameters={"up": [1, 0]},
        work_group=[4, 64],
        let={"size": "round_up(n, WG_X) if up else n // WG_X * WG_X"},
        global_size="size",
        arguments=arguments({"count": "size"}),
        verify={"kernel": "work", "work_group": 4},
    )
    rows = rows_of(warpsweep, device, config)
    assert [row["status"] for row in rows] == ["ok", "ok", "ok", "wrong_result"]
    assert "'out' has 64 values, expected 100" in rows[3]["message"]


def test_an_output_may_be_rounded_up_to_a_groups_tile(warpsweep, device):
    config = warpsweep.study(
        "for (int k = i * ITEMS; k < (i + 1) * ITEMS; ++k) out[k] = in[k % n];",
        problem={"n": 10000},
        parameters={"ITEMS": [1, 16]},
        let={"size": "round_up(n, WG_X * ITEMS)"},
        global_size="size // ITEMS",
        arguments=arguments({"count": "size"}),
    )
    assert [row["status"] for row in rows_of(warpsweep, device, config)] == ["ok", "ok"]


def test_pictures_of_rounded_widths_are_compared_point_by_point(warpsweep, device):
    given = arguments({"extent": ["round_up(n, WG_X)", 8]}, count="8 * n")
    del given[0]["count"]
    body = """const int y = ws_global_id(1);
      out[y * ws_global_size(0) + i] = (i < n ? in[y * n + i] : 0) + (WG_X == 64 && i == 5 && y == 3);"""
    config = warpsweep.study(
        body,
        problem={"n": 200},
        work_group=[8, 32, 64],
        global_size=["n", 8],
        arguments=given,
        verify={"kernel": "work", "work_group": 8},
    )
    rows = rows_of(warpsweep, device, config)
    assert [row["status"] for row in rows] == ["ok", "ok", "wrong_result"]
    assert "out[773] (x 5, y 3) is 1." in rows[2]["message"]
