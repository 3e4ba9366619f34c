"""Spaces with more variants than could be listed."""

import pytest
from test_faults import COPY

# No source mentions these names, so all variants share one compile.
HUGE = {f"p{i}": "range(1000)" for i in range(6)}


def values_of(sweep):
    return [tuple(row["parameters"].values()) for row in sweep.rows]


def test_a_budget_draws_distinct_variants_by_the_seed_for_every_problem(warpsweep, cpu):
    config = warpsweep.study(COPY, problem={"n": [100, 200]}, parameters=HUGE, constraints="p0 < p1 and p5 % 7 == 3")
    first, again, other = (warpsweep.sweep(config, "--budget", 12, "--seed", seed, device=cpu) for seed in (1, 1, 2))
    first.assert_all_ok()
    assert [row["problem"]["n"] for row in first.rows] == [100] * 12 + [200] * 12
    assert values_of(first) == values_of(again) != values_of(other)
    assert len(set(values_of(first)[:12])) == 12
    assert all(p0 < p1 and p5 % 7 == 3 for p0, p1, *_, p5 in values_of(first))
    assert max(p0 for p0, *_ in values_of(first)) > 100  # Not just the first of the space.


def test_shards_share_out_one_sample(warpsweep, cpu):
    config = warpsweep.study(COPY, parameters=HUGE)
    whole = values_of(warpsweep.sweep(config, "--budget", 6, device=cpu))
    parts = [values_of(warpsweep.sweep(config, "--budget", 6, "--shard", f"{i}/2", device=cpu)) for i in range(2)]
    assert sorted(parts[0] + parts[1]) == sorted(whole)


@pytest.mark.parametrize(
    "keys",
    [
        {"parameters": HUGE},
        {"parameters": HUGE | {"p6": "range(p0 % 10 + 1)"}},
        {"parameters": HUGE, "constraints": ["p0 == p1", "p2 == p3", "p4 % 250 == 0"]},
    ],
)
@pytest.mark.parametrize("search", ["random", "guided"])
def test_a_dry_run_counts_the_budget(warpsweep, keys, search):
    config = warpsweep.study(COPY, **keys)
    assert warpsweep.json("run", config, "--budget", 20, "--search", search, "--dry-run") == {"variants": 20}


def test_a_small_problem_beside_a_huge_one_gives_all_that_it_has(warpsweep):
    config = warpsweep.study(COPY, problem={"n": [2, 1000]}, parameters={name: "range(n)" for name in "abc"})
    assert warpsweep.json("run", config, "--budget", 20, "--dry-run") == {"variants": 8 + 20}


def test_without_a_budget_the_refusal_names_it(warpsweep, cpu):
    done = warpsweep("run", warpsweep.study(COPY, parameters=HUGE), "--device", cpu)
    assert (done.returncode, "--budget" in done.stderr) == (2, True)


def test_asm_takes_the_first_variant(warpsweep, nvrtc):
    config = warpsweep.study("if (i < n) out[i] = p5;", parameters=HUGE, constraints="p5 > 4")
    assert warpsweep.json("asm", config, "--arch", "sm_90", "--format", "ptx")["variant"].endswith("p4=0 p5=5")
    assert warpsweep("asm", config, "--arch", "sm_90", "--out", warpsweep.write("k.ptx", "old")).returncode == 0


def test_asm_draws_a_variant_where_the_first_is_hard_to_reach(warpsweep, nvrtc):
    config = warpsweep.study(COPY, parameters=HUGE, constraints="p0 > 500 and p5 == 7")
    assert warpsweep.json("asm", config, "--arch", "sm_90", "--format", "ptx")["variant"].endswith("p5=7")
