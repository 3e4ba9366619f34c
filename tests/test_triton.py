"""`tune` and `apply` on unchanged Triton programs. These need a card, PyTorch and Triton."""

import importlib.util
import json
import sys

import pytest
from test_capture import QUICK
from test_capture_cuda import DATA

PROGRAMS = DATA / "triton_programs.py"
SIZE = 1 << 23


@pytest.fixture
def tuned(warpsweep, cuda):
    if not importlib.util.find_spec("triton"):
        pytest.skip("no Triton")
    for name in ("TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR"):
        warpsweep.environment[name] = str(warpsweep.folder / name)

    def tune(program, *flags):
        command = [sys.executable, "-B", PROGRAMS, program, SIZE]
        done = warpsweep("tune", "--out", "tuned", "--json", *QUICK, *flags, "--", *command)
        tuning = json.loads(done.stdout)
        assert tuning.get("notes") == [], done.stderr + done.stdout
        return {kernel["name"]: kernel for kernel in reversed(tuning["kernels"])}

    return tune


def changed_launches(warpsweep, program, size=SIZE):
    done = warpsweep("apply", "tuned", "--json", "--", sys.executable, "-B", PROGRAMS, program, size)
    assert (done.returncode, "True" in done.stderr.splitlines()) == (0, True), done.stderr
    return json.loads(done.stdout)["changed_launches"]


def rows_of(warpsweep, study):
    rows = json.loads((warpsweep.folder / "tuned/results.json").read_text())["rows"]
    return {row["parameters"]["rival"]: row for row in rows if row["study"] == study}


def test_a_block_size_is_confirmed_and_applied_only_at_the_sizes_that_were_tried(warpsweep, tuned):
    kernel = tuned("sums", "--kernel=^add$")["add"]
    assert (kernel["confirmed"], kernel["launches"]) == (True, 10), kernel
    best = kernel["best_parameters"]
    assert (best["BLOCK"] > 64, kernel["best_groups"]) == (True, str(SIZE // best["BLOCK"]))
    assert f"triton.Config({{'BLOCK': {best['BLOCK']}}}, num_warps={best['num_warps']}" in kernel["edits"][0]["words"]
    source = PROGRAMS.read_text()
    assert kernel["site"]["line"] == source[: source.index("The launch of add")].count("\n") + 1
    assert changed_launches(warpsweep, "sums") == 10
    assert changed_launches(warpsweep, "sums", SIZE - 1) == 0
    assert changed_launches(warpsweep, "graph") == 10


def test_heuristics_follow_a_constant_and_one_that_changes_the_output_stays(warpsweep, tuned):
    kernels = tuned("traps", "--kernel=^(scale|partial_sums|through_table)$", "--budget=16")
    assert (kernels["scale"]["confirmed"], kernels["scale"]["best_parameters"]["BLOCK"] > 64) == (True, True)
    assert kernels["partial_sums"]["best_parameters"].get("BLOCK", 64) == 64
    others = [row for name, row in rows_of(warpsweep, "partial_sums-configs").items() if "BLOCK128" in name]
    assert {row["status"] for row in others} == {"wrong_result"}
    assert "follows pointers in its data" in kernels["through_table"]["hindrance"]
    assert changed_launches(warpsweep, "traps") >= 4


def test_other_warps_may_round_a_sum_and_a_constant_that_the_grid_ignores_stays(warpsweep, tuned):
    kernel = tuned("rows", "--kernel=^softmax$")["softmax"]
    assert (kernel["confirmed"], sorted(kernel["best_parameters"])) == (True, ["num_stages", "num_warps"]), kernel
    assert "differ by rounding" in kernel["edits"][0]["words"]
    assert changed_launches(warpsweep, "rows") == 10


def test_an_autotuners_benchmarks_are_not_counted_and_its_choice_is_improved_on(warpsweep, tuned):
    kernels = tuned("right_list", "--kernel=^softmax$")
    assert [name for name in kernels if name.startswith("softmax-")] == []
    kernel = kernels["softmax"]
    assert (kernel["launches"], kernel["confirmed"]) == (10, True), kernel
    assert kernel["best_parameters"]["WIDTH"] in (4096, 8192)
    assert changed_launches(warpsweep, "right_list") == 10


def test_nothing_wins_where_the_autotuner_has_chosen_a_wrong_config(warpsweep, tuned):
    kernel = tuned("wrong_list", "--kernel=^softmax$")["softmax"]
    assert (kernel["edits"], kernel["best_parameters"]) == ([], {})
    assert "one of the configs in its autotune list is wrong" in kernel["hindrance"]
    rows = rows_of(warpsweep, "softmax-configs").values()
    assert {(row["status"], row["fastest"]) for row in rows} == {("ok", False), ("skipped", False)}
    assert {row["doubt_cause"] for row in rows if row["status"] == "ok"} == {"disputed"}


def test_the_kernels_of_torch_compile_get_other_configs(warpsweep, tuned):
    kernels = tuned("compiled", "--kernel=^triton_", "--budget=16")
    compiled = [name for name in kernels if name.startswith("triton_")]
    assert compiled
    for name in compiled:
        verified = [row for row in rows_of(warpsweep, f"{name}-configs").values() if row["verified"] == "reference"]
        assert len(verified) > 4, kernels[name]
    confirmed = sum(kernels[name]["launches"] for name in compiled if kernels[name]["confirmed"])
    assert changed_launches(warpsweep, "compiled") == confirmed


@pytest.mark.parametrize(
    ("update", "error", "likeness"),
    [(1, 0, "EXACT"), (1, 2**-16, "ROUNDED"), (1, 2**-10, "DIFFERENT"), (2**-14, 2**-16, "DIFFERENT")],
)
def test_floats_may_differ_by_a_small_share_of_the_value_and_of_its_update(cuda, update, error, likeness):
    torch = pytest.importorskip("torch")
    from warpsweep_triton.copies import Copies, Likeness

    values = torch.linspace(1, 2, 1000, device="cuda")
    copies = Copies([values[10:], 7, values[:10]])
    for step in (update, update + error):
        copies.keep()
        copies.reset(is_shuffled=False)
        copies.arguments[0] += step
    assert copies.likeness(heeds_update=True) == Likeness[likeness]
    assert torch.equal(values, torch.linspace(1, 2, 1000, device="cuda"))
    copies.storages[0].now[-1] = 0
    assert copies.likeness(heeds_update=False) == Likeness.DIFFERENT
