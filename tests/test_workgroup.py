"""The default study and the memory types, against values computed on the host."""

import csv
import shutil

import numpy as np
import pytest
from conftest import ROOT


def stencil(image):
    edged = np.pad(image, 1, mode="edge")
    return (image + edged[1:-1, :-2] + edged[1:-1, 2:] + edged[:-2, 1:-1] + edged[2:, 1:-1]) / 5


def test_every_variant_matches_the_host_at_a_size_that_no_shape_divides(warpsweep, device):
    n = 301
    sweep = warpsweep.sweep("--set", f"n={n}", "--save-outputs", device=device)
    sweep.assert_all_ok()
    assert len(sweep.rows) == 30
    assert {row["work_group"] for row in sweep.rows} == {"32", "32x4", "32x8", "128", "256"}
    for row in sweep.rows:
        image = sweep.saved(row, "a" if row["study"] == "workgroup/add" else "in").reshape(n, n).astype(np.float64)
        assert image.std() > 0.25
        if row["study"] == "workgroup/add":
            expected = image + sweep.saved(row, "b").reshape(n, n)
        else:
            expected = {"workgroup/copy": np.copy, "workgroup/stencil": stencil, "workgroup/transpose": np.transpose}[
                row["study"]
            ](image)
        np.testing.assert_allclose(sweep.saved(row, "out").reshape(n, n), expected, rtol=1e-6)
        assert row["verified"] == "reference"


def test_every_memory_type_matches_the_host_or_is_skipped_with_a_reason(warpsweep, device):
    sweep = warpsweep.sweep("memory", "--set", "n=3001", "--set", "entries=different", "--save-outputs", device=device)
    assert sweep.status == 0
    assert [row["memory"] for row in sweep.rows] == [
        "global",
        "shared",
        "constant",
        "texture",
        "private",
        "pinned",
        "managed",
    ]
    thread, lookup = np.ogrid[:3001, :32]
    for row in sweep.rows:
        if row["status"] == "skipped":
            assert (row["memory"], row["median_us"]) == ("managed", None)
            assert "managed" in row["message"]
            continue
        entries = sweep.saved(row, "table")[(thread // 1024 + thread + 7 * lookup) % 64]
        np.testing.assert_allclose(sweep.saved(row, "out"), (entries * (lookup + 1)).sum(axis=1), rtol=1e-5)


@pytest.mark.alone
def test_results_hold_together(warpsweep, device):
    if device.startswith("cuda"):
        arguments = (ROOT / "examples/stencil84.json", "--set", "n=500,700", "--set", "rows=2")
    else:
        arguments = (ROOT / "examples/blur.json", "--set", "height=301")
    sweep = warpsweep.sweep(*arguments, "--work-group", "32,32x8", device=device)
    sweep.assert_all_ok()
    results = sweep.results
    assert (results["format"], results["version"], results["complete"]) == ("warpsweep-results", 1, True)
    assert sorted(path.name for path in sweep.folder.iterdir()) == ["results.csv", "results.json"]
    for row in sweep.rows:
        assert row["device"] == device
        assert row["median_us"] == np.median(row["samples_us"])
        assert row["ci_low_us"] <= row["median_us"] <= row["ci_high_us"]
        assert np.isclose(row["gb_per_s"], row["bytes"] / row["median_us"] / 1e3)
        assert (row["cache"], row["timing"], row["batch"], row["gflop_per_s"]) == ("cold", "gated", 1, None)
        assert any("fits in" in note for note in row["notes"])
    assert len(results["verdicts"]) == 2
    for verdict in results["verdicts"]:
        rivals = [i for i, row in enumerate(sweep.rows) if row["problem"] == verdict["problem"]]
        assert verdict["best"] == min(rivals, key=lambda i: sweep.rows[i]["median_us"])
        assert {i for i in rivals if sweep.rows[i]["fastest"]} == {verdict["best"], *verdict["tied"]}

    with (sweep.folder / "results.csv").open(newline="") as file:
        records = list(csv.DictReader(file))
    assert [float(record["median_us"]) for record in records] == [row["median_us"] for row in sweep.rows]
    assert {record["fastest"] for record in records} <= {"true", "false"}
    assert records[0]["gflop_per_s"] == ""
    assert "samples_us" not in records[0]
    assert any(name.startswith("problem.") for name in records[0])


def test_the_84_variant_example_runs_in_several_cohorts(warpsweep, device):
    sweep = warpsweep.sweep(ROOT / "examples/stencil84.json", "--set", "n=100", "--set", "rows=1,4", device=device)
    sweep.assert_all_ok()
    assert len(sweep.rows) == 42
    assert {row["verified"] for row in sweep.rows} == {"agreement"}
    assert warpsweep.json("run", ROOT / "examples/stencil84.json", "--dry-run") == {"variants": 84}


def test_variants_with_the_same_code_share_one_compile(warpsweep, cpu, tmp_path):
    config = warpsweep.study(
        "if (i < n) out[i] = in[i] * SCALE / SCALE;", parameters={"SCALE": [1, 2], "unused": [1, 2, 3]}
    )
    warpsweep.environment |= {
        "POCL_CACHE_DIR": f"{warpsweep.environment['XDG_CACHE_HOME']}/pocl/kcache",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    warpsweep.sweep(config, device=cpu).assert_all_ok()
    entries = list((tmp_path / "cache/warpsweep/kernels").iterdir())
    assert len(entries) == 2 + 1  # And the kernels that fill and compare.

    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-100] + bytes(100))
    warpsweep.sweep(config, device=cpu).assert_all_ok()
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("not a folder")
    warpsweep.sweep(config, device=cpu).assert_all_ok()


def test_the_table_says_plainly_that_these_are_cpu_timings(warpsweep, cpu):
    done = warpsweep(
        "run",
        "workgroup/stencil",
        "--set",
        "n=301",
        "--work-group",
        "32",
        "--device",
        cpu,
        "--no-explain",
        "--final-time",
        "0",
    )
    assert (done.returncode, done.stderr) == (0, "")
    for words in ("These are CPU timings", "Speed against global memory", "is fastest at", "█"):
        assert words in done.stdout
    assert "\x1b" not in done.stdout
    assert len(list(warpsweep.folder.glob("results/*/results.json"))) == 1
