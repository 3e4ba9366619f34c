"""Bugs that the timed inputs hide, and votes that prove nothing."""

import json

import pytest
from conftest import ruling_of


def rows_of(warpsweep, device, body, given=None, **keys):
    usual = {"problem": {"n": 4096}, "parameters": {"V": [0, 1]}, "verify": {"parameters": {"V": 0}, "kernel": "work"}}
    config = json.loads(warpsweep.study(body, **usual | keys).read_text())
    config["arguments"][1] |= given or {}
    return warpsweep.sweep(warpsweep.write("study.json", config), device=device).rows


def rulings(*arguments, **keys):
    return [ruling_of(row) for row in rows_of(*arguments, **keys)]


@pytest.mark.parametrize("right", ["fmax(in[i], 0.0f)", "fabs(in[i])", "fmin(in[i], 6.0f)"])
def test_a_bug_that_needs_other_values_is_found(warpsweep, device, right):
    good, bad = rows_of(warpsweep, device, f"out[i] = V ? in[i] : {right};")
    assert (ruling_of(good), ruling_of(bad)) == ("right", "wrong")
    assert "negative or larger values in 'in'" in bad["message"]


def test_it_is_found_without_a_reference_too(warpsweep, device):
    body = "out[i] = V == 2 ? in[i] : fabs(in[i]);"
    assert rulings(warpsweep, device, body, parameters={"V": [2, 0, 1]}, verify={}) == ["wrong", "right", "right"]


@pytest.mark.parametrize(
    ("values", "expected"), [([0, 1], ["right", "right"]), ([0, 1, 2], ["right", "right", "wrong"])]
)
def test_the_first_variant_is_verified_where_only_the_second_fill_tells(warpsweep, device, values, expected):
    config = json.loads(warpsweep.study("if (i < n && V < 2) out[i] = fmax(out[i], 0.0f);").read_text())
    config["arguments"][0]["role"] = "inout"
    rows = warpsweep.sweep(warpsweep.write("study.json", config | {"parameters": {"V": values}}), device=device).rows
    assert [ruling_of(row) for row in rows] == expected
    assert "not verified" not in " ".join(rows[0]["notes"])


@pytest.mark.parametrize("fill", ["random", {"random": [0, 1]}])
def test_a_given_fill_is_kept(warpsweep, device, fill):
    assert rulings(warpsweep, device, "out[i] = V ? in[i] : fabs(in[i]);", {"fill": fill}) == ["right", "right"]


def test_a_root_gets_larger_values_but_no_negative_ones(warpsweep, device):
    good, bad = rows_of(warpsweep, device, "out[i] = sqrt(V ? fmin(in[i], 2.0f) : in[i]);")
    assert (ruling_of(good), ruling_of(bad)) == ("right", "wrong")
    assert "with larger values" in bad["message"]


def test_floats_that_are_indexes_keep_their_range(warpsweep, device):
    assert rulings(warpsweep, device, "out[i] = in[(int)(in[i] * n)];") == ["right", "right"]


def test_an_overflow_on_the_wider_values_condemns_nobody(warpsweep, device):
    rows = rows_of(warpsweep, device, "out[i] = V ? exp(20 * in[i]) / exp(19 * in[i]) : exp(in[i]);")
    assert (rows[1]["status"], rows[1]["doubt_cause"]) == ("ok", "overflow")


@pytest.mark.parametrize("given", [{}, {"fill": {"random": [0, 1]}}, {"fill": 0.5}], ids=str)
def test_a_read_past_the_end_shows_behind_a_test_for_a_range(warpsweep, device, given):
    body = """float sum = i + in[i];
        for (int j = i; j < (V ? i + 64 : min((int)i + 64, (int)n)); ++j) sum += in[j] > 0.1f && in[j] < 0.9f;
        out[i] = sum;"""
    good, bad = rows_of(warpsweep, device, body, given)
    assert (ruling_of(good), ruling_of(bad)) == ("right", "wrong")
    assert "reads past the end of in" in bad["message"]


@pytest.mark.parametrize("value", ["fmin(in[i] + 100, 1.0f)", "1 + i + in[i] * 1e-6f"])
def test_an_output_that_hardly_depends_on_its_inputs_is_doubted(warpsweep, device, value):
    assert {row["doubt_cause"] for row in rows_of(warpsweep, device, f"out[i] = {value};")} == {"unmoved"}


def test_an_output_that_saturates_only_on_the_timed_inputs_is_verified(warpsweep, device):
    assert rulings(warpsweep, device, "out[i] = fmin(in[i] + 2, 1.0f);") == ["right", "right"]


@pytest.mark.parametrize(
    "keys", [{"parameters": {"V": [8, 4, 2, 1]}}, {"parameters": {"V": [0, 1, 2, 4]}, "baseline": {"V": 1}}]
)
def test_a_majority_cannot_outvote_the_plainest_variant_or_the_baseline(warpsweep, device, keys):
    rows = rows_of(warpsweep, device, "out[i] = in[i] + (V == 1);", verify={}, **keys)
    assert {(row["status"], row["verified"], row["doubt_cause"]) for row in rows} == {("ok", "none", "disputed")}
    assert not any(row["fastest"] for row in rows)


def test_an_infinity_in_the_reference_leaves_the_second_fill_on(warpsweep, device):
    assert rulings(warpsweep, device, "out[i] = i == 0 ? -1 / 0.0f : V ? in[i] : fabs(in[i]);") == ["right", "wrong"]


def test_a_tolerance_for_the_timed_fill_condemns_no_sum_that_cancels(warpsweep, device):
    body = "float sum = 0; for (int j = 0; j < 256; ++j) sum += in[(i + (V ? 255 - j : j)) % n]; out[i] = sum;"
    verify = {"kernel": "work", "parameters": {"V": 0}, "rtol": 1e-5, "atol": 1e-6}
    assert rulings(warpsweep, device, body, verify=verify) == ["right", "right"]


@pytest.mark.parametrize("other", ["x >> 4", "x < 0 ? (out[-1] = 0) : x / 16"])
def test_a_variant_that_needs_its_integers_to_be_counts_is_only_doubted(warpsweep, device, other):
    config = json.loads(warpsweep.study("", parameters={"V": [0, 1]}).read_text())
    kernel = warpsweep.folder / "kernel.cl"
    body = f"const int x = in[i]; if (i < n) out[i] = V ? {other} : x / 16;"
    kernel.write_text(kernel.read_text().replace("float* in", "int* in").replace("  \n}", body + "}"))
    config["arguments"][1]["type"] = "i32"
    config["verify"] = {"kernel": "work", "parameters": {"V": 0}}
    rows = warpsweep.sweep(warpsweep.write("study.json", config), device=device).rows
    assert [(row["status"], row["doubt_cause"]) for row in rows] == [("ok", None), ("ok", "narrower_range")]
