"""`report --format dispatch`, on results whose times are set by the tests."""

import json
import subprocess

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
            for tile, time in enumerate(times, 1):
                row = {
                    **template["rows"][0],
                    "variant": tile,
                    "device_name": card,
                    "median_us": time,
                    "samples_us": [time] * 7,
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
