"""`report --format dispatch`, on results whose times are set by the tests."""

import json
import math
import subprocess
import time

import pytest

# By n, for TILE 1 to 4. Taking the variant that serves most first would end with three.
TIMES_US = {
    10: [100, 102, 300, 120],
    100: [100, 102, 300, 115],
    1000: [100, 300, 102, 115],
    10_000: [100, 300, 102, 115],
    100_000: [300, 100, 300, 115],
    1_000_000: [300, 300, 100, 115],
}


@pytest.fixture
def saved(warpsweep, cpu):
    keys = {"name": "my blur/2", "problem": {"n": 64, "kind": ['a"?\\']}, "parameters": {"TILE": 1, "int": 0.5}}
    kernel = {"file": "kernel.cl", "name": "work", "macros": ["TILE"]}
    template = warpsweep.sweep(warpsweep.study("if (i < n) out[i] = TILE;", kernel=kernel, **keys), device=cpu).results

    def save(name, times_us, card="One"):
        rows = []
        for n, times in times_us.items():
            for tile, time_us in enumerate(times, 1):
                row = {
                    **template["rows"][0],
                    "variant": tile,
                    "device_name": card,
                    "median_us": time_us,
                    "samples_us": [time_us] * 7,
                }
                rows.append(
                    {**row, "problem": {**row["problem"], "n": n}, "parameters": {**row["parameters"], "TILE": tile}}
                )
        return warpsweep.write(name, json.dumps({**template, "rows": rows, "verdicts": []}))

    return save


def tiles_for(warpsweep, header, calls, compiler="cc"):
    warpsweep.write("dispatch.h", header)
    lines = "".join(f'printf("%lld ", warpsweep_my_blur_2({call})->TILE);' for call in calls)
    source = warpsweep.write("use.c", f'#include <stdio.h>\n#include "dispatch.h"\nint main(void) {{ {lines} }}\n')
    program = warpsweep.folder / "use"
    subprocess.run([compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", source, "-o", program], check=True)
    return [int(word) for word in subprocess.check_output(program).split()]


KIND = r'"a\"?\\"'


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_the_fewest_variants_serve_the_nearest_sizes(warpsweep, saved, compiler):
    header = warpsweep("report", saved("a.json", TIMES_US), "--format", "dispatch").stdout
    calls = [f"{n}, {KIND}" for n in (0, 10, 310, 320, 100_000, 10**9)] + ['10, "other"']
    assert tiles_for(warpsweep, header, calls, compiler) == [2, 2, 2, 3, 2, 3, 4]
    assert "2 variants for 6 problems" in header
    assert "The best single variant is number 2. It loses at most 20%." in header


@pytest.mark.parametrize(("loss", "tiles"), [(0, [1, 2, 3]), (25, [4, 4, 4])])
def test_the_allowed_loss(warpsweep, saved, loss, tiles):
    header = warpsweep("report", saved("a.json", TIMES_US), "--format", "dispatch", "--loss", loss).stdout
    assert tiles_for(warpsweep, header, [f"{n}, {KIND}" for n in (10, 10**5, 10**6)]) == tiles


def test_a_problem_with_no_winner_gives_null(warpsweep, cpu):
    keys = {"problem": {"n": [64, 1000]}, "skip": {"when": "n > 100", "reason": "too large"}}
    warpsweep.sweep(warpsweep.study("if (i < n) out[i] = 1;", **keys), device=cpu, out="r")
    done = warpsweep("report", "r", "--format", "dispatch")
    assert "no winner for n=1000" in done.stderr
    main = "int main(void) { return !warpsweep_study(64) || warpsweep_study(900); }"
    subprocess.run(["cc", warpsweep.write("use.c", done.stdout + main), "-o", warpsweep.folder / "use"], check=True)
    assert subprocess.call(warpsweep.folder / "use") == 0
    assert warpsweep("report", "r", "--format", "dispatch", "--top", 1).returncode == 2


def test_several_cards(warpsweep, saved):
    files = saved("a.json", {10: [100, 200, 110]}), saved("b.json", {10: [200, 100, 110]}, card="Two")
    header = warpsweep("report", *files, "--format", "dispatch").stdout
    assert tiles_for(warpsweep, header, [f'"{card}", 10, {KIND}' for card in ("One", "Two", "New")]) == [1, 2, 3]
    assert warpsweep("report", *files).returncode == 2


def edited(path, config=(), edit_row=lambda row: None):
    results = json.loads(path.read_text())
    results["studies"][0]["config"].update(config)
    for row in results["rows"]:
        edit_row(row)
    path.write_text(json.dumps(results))
    return path


def printed_by(warpsweep, header, body, compiler="cc"):
    warpsweep.write("dispatch.h", header)
    includes = "".join(f"#include <{name}.h>\n" for name in ("errno", "math", "signal", "stdio", "stdlib"))
    source = warpsweep.write("use.c", f'{includes}#include "dispatch.h"\nint main(void) {{ {body} }}\n')
    flags = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsanitize=undefined", "-fno-sanitize-recover"]
    subprocess.run([compiler, *flags, source, "-o", warpsweep.folder / "use"], check=True)
    return [int(word) for word in subprocess.check_output(warpsweep.folder / "use").split()]


def tiles_or_0(warpsweep, path, sizes, kind=KIND, compiler="cc"):
    done = warpsweep("report", path, "--format", "dispatch")
    assert done.returncode == 0, done.stderr
    lookups = (f"{{ const warpsweep_my_blur_2_variant* v = warpsweep_my_blur_2({n}, {kind});" for n in sizes)
    body = "".join(lookup + 'printf("%lld ", v ? v->TILE : 0); }\n' for lookup in lookups)
    return printed_by(warpsweep, done.stdout, body, compiler)


SECOND_THEN_THIRD = {12: [300, 100, 300], 1200: [300, 300, 100]}


def test_a_variant_that_breaks_a_rule_gives_way_to_the_next_nearest(warpsweep, saved):
    config = {"let": {"rest": "n % TILE"}, "constraints": "rest == 0", "skip": {"when": "n > 5000", "reason": "large"}}
    path = edited(saved("a.json", SECOND_THEN_THIRD), config)
    assert tiles_or_0(warpsweep, path, [12, 14, 15, 13, 1203, 1202, 6000]) == [2, 2, 3, 0, 3, 2, 0]
    assert tiles_or_0(warpsweep, path, [14, 13], kind='"other"') == [2, 0]


def test_constraints_mean_what_they_do_in_python(warpsweep, saved):
    functions = {"ceil_div": lambda a, b: -(-a // b), "round_up": lambda a, b: -(-a // b) * b}
    names = {"TILE": 2, "WG_X": 32, "memory": "global", "floor": math.floor, "ceil": math.ceil, **functions}
    sizes = range(-20, 41)
    path = saved("a.json", {1000: [300, 100]})
    for rule in [
        "n // 3 % -4 == -1 or n // -7 == 1",
        "60 % n == 0 and 60 // n < 11",
        "-3 < n / 4 <= TILE + 0.5",
        "n in [1, 2 * TILE, n * n - 6] or n not in range(-15, 30)",
        "(n >> 2 ^ 1 << abs(n) % 3 | 8) & ~n & 3",
        "(ceil_div(n, -3) + round_up(n, 4) + min(n, 7, WG_X) - max(-n, 2)) % 3 == 0",
        "floor(n / 3) + ceil(n / 5) + trunc > n ** 2 / 20",
        "(n % 3 or n % 5 and 2) == (2 if n > 0 and memory == 'global' else 1)",
        "not n % 2 and kind != 'b' and device.units > 0",
    ]:

        def holds(n, rule=rule):
            try:
                return eval(rule.replace("device.units", "1"), {**names, "n": n, "kind": "a", "trunc": n // 2})
            except ZeroDivisionError:
                return False

        edited(path, {"constraints": [rule], "let": {"trunc": "n // 2"}})
        expected = [2 if holds(n) else 0 for n in sizes]
        assert len(set(expected)) == 2, rule
        assert tiles_or_0(warpsweep, path, sizes, compiler="c++" if "&" in rule else "cc") == expected, rule


def test_an_overflow_in_a_constraint_gives_null(warpsweep, saved):
    path = edited(saved("a.json", {12: [100]}), {"constraints": "n * n + n != 1"})
    assert tiles_or_0(warpsweep, path, [3 * 10**9, 4 * 10**9, -(2**63) + 1]) == [1, 0, 0]


def test_a_constraint_beyond_c_leaves_the_measured_problems(warpsweep, saved):
    path = edited(saved("a.json", SECOND_THEN_THIRD), {"constraints": "log2(n) > 1"})
    assert tiles_or_0(warpsweep, path, [12, 13, 1200, 2400]) == [2, 0, 3, 0]
    assert "only measured problems" in warpsweep("report", path, "--format", "dispatch").stderr


def test_a_baseline_that_breaks_a_constraint_is_not_served(warpsweep, saved):
    path = saved("a.json", {12: [100, 200]})
    edited(path, {"constraints": "TILE > 1"}, lambda row: row.update(baseline=row["variant"] == 1))
    assert tiles_or_0(warpsweep, path, [12, 13]) == [2, 2]


def test_each_rival_has_its_own_constraints(warpsweep, saved):
    config = {"constraints": "n % 2 == 0", "rivals": {"a": {}, "b": {"constraints": "n % 5 == 0"}}}
    path = saved("a.json", {10: [100, 300], 1000: [300, 100]})
    edited(path, config, lambda row: row["parameters"].update(rival=" ab"[row["variant"]]))
    assert tiles_or_0(warpsweep, path, [12, 15, 1002, 1005, 1001]) == [1, 2, 1, 2, 0]


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_any_name_compiles(warpsweep, saved, compiler):
    fields = {"2d": "p_2d", "": "p_", "__LINE__": "p___LINE__", "_Bool": "p__Bool", "größe": "gr____e"}
    fields |= {"try": "try__", "try_": "try_", "NULL": "NULL_", "errno": "errno_", "and": "and_", "index": "index_"}
    others = ["SIGINT", "defined", "size_t", "ok", "rule", "ws_dispatch_ratio", "warpsweep_my_blur_2_variants"]

    def rename(row):
        row["parameters"] = {name: i for i, name in enumerate([*fields, *others])}
        row["problem"] = dict.fromkeys([*fields, *others], 1)

    header = warpsweep("report", edited(saved("a.json", {1: [100]}), edit_row=rename), "--format", "dispatch").stdout
    call = f"warpsweep_my_blur_2({', '.join(['SIGINT'] * (len(fields) + len(others)))})"
    body = "".join(f'printf("%lld ", {call}->{field});' for field in fields.values())
    assert printed_by(warpsweep, header, body, compiler) == list(range(len(fields)))


@pytest.mark.parametrize(
    ("config", "change", "message"),
    [
        ({}, {"median_us": None}, "no time above 0"),
        ({}, {"median_us": 0}, "no time above 0"),
        ({}, {"parameters": {}}, "the same axes"),
        ({}, {"study": "other"}, "no config for other"),
        ({"constraints": "n +"}, {}, "the saved config"),
        ({"let": {"a": "b", "b": "a"}, "constraints": "a"}, {}, "depends on itself"),
    ],
)
def test_a_damaged_result_is_refused(warpsweep, saved, config, change, message):
    path = edited(saved("a.json", {10: [100, 200]}), config, lambda row: row["variant"] == 2 and row.update(change))
    done = warpsweep("report", path, "--format", "dispatch")
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True), done.stderr


def test_many_problems_take_about_as_long_as_reading_them(warpsweep, saved):
    path = saved("a.json", {n: [100] for n in range(1, 8001)})
    edited(path, edit_row=lambda row: row["parameters"].update(TILE=row["problem"]["n"]))

    def seconds(form):
        start = time.monotonic()
        assert warpsweep("report", path, "--format", form).returncode == 0
        return time.monotonic() - start

    assert seconds("dispatch") < 5 * seconds("json")
