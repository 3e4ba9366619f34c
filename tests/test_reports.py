"""`report`, on saved results."""

import csv
import gzip
import io
import json
import subprocess

import pytest
from conftest import ROOT

REFERENCE = ROOT / "results/reference/h200/cuda"
VERSION_1 = ROOT / "tests/data/version_1"


def test_a_saved_result_is_printed_again_whole(warpsweep):
    assert warpsweep("report", REFERENCE, "--format", "json").stdout == (REFERENCE / "results.json").read_text()
    assert (
        warpsweep("report", REFERENCE / "results.json", "--format", "csv").stdout
        == (REFERENCE / "results.csv").read_text()
    )
    assert "| shape |" in warpsweep("report", REFERENCE, "--format", "markdown").stdout


def test_files_of_format_version_1_open_whole(warpsweep):
    saved = json.loads((VERSION_1 / "complete/results.json").read_text())
    opened = warpsweep.json("report", VERSION_1 / "complete")
    for part in ("rows", "verdicts", "devices", "studies"):
        assert [{key: new[key] for key in old} for old, new in zip(saved[part], opened[part], strict=True)] == saved[
            part
        ]
    lines = [json.loads(line) for line in (VERSION_1 / "interrupted/journal.jsonl").read_text().splitlines()]
    last_samples = [line["row"]["samples_us"] for line in lines if "row" in line][-1]
    assert last_samples in [row["samples_us"] for row in warpsweep.json("report", VERSION_1 / "interrupted")["rows"]]
    assert warpsweep.json("run", VERSION_1 / "config.json", "--dry-run") == {"variants": 8}


def test_filters_keep_the_verdicts_pointing_at_their_rows(warpsweep):
    results = warpsweep.json("report", REFERENCE, "--study", "workgroup/transpose", "--set", "n=8192", "--top", "3")
    assert [row["memory"] for row in results["rows"]] == ["shared"] * 3
    assert results["rows"][results["verdicts"][0]["best"]]["median_us"] == min(
        row["median_us"] for row in results["rows"]
    )
    assert len(warpsweep.json("report", REFERENCE, "--memory", "Shared", "--work-group", "32X8")["rows"]) == 2
    done = warpsweep("report", REFERENCE, "--study", "workgroup/cpoy")
    assert (done.returncode, "did you mean 'workgroup/copy'" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"format": "warpsweep-results", "version": 99}', "upgrade"),
        ("{}", "not a warpsweep result"),
        ('{"format": "warp', "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(warpsweep, content, words):
    done = warpsweep("report", warpsweep.write("results.json", content))
    assert (done.returncode, words in done.stderr) == (2, True)


def test_the_winner_builds_into_a_program(warpsweep, cpu):
    sweep = warpsweep.sweep(
        ROOT / "examples/stencil84.json", "--set", "n=64", "--set", "rows=4", "--work-group", "32x2", device=cpu
    )
    warpsweep.write("winner.h", warpsweep("report", sweep.folder, "--format", "header").stdout)
    check = warpsweep.write("check.cpp", "static_assert(block_size_x == 32 && WG_Y == 2 && rows == 4);")
    for flags in (
        ["-include", warpsweep.folder / "winner.h"],
        warpsweep("report", sweep.folder, "--format", "flags").stdout.split(),
    ):
        subprocess.run(["c++", "-fsyntax-only", *flags, check], check=True)
    assert "4 winners" in warpsweep("report", REFERENCE, "--format", "header").stderr


@pytest.mark.parametrize("form", ["header", "flags"])
def test_a_winner_that_may_still_change_comes_with_a_warning(warpsweep, form):
    results = json.loads((REFERENCE / "results.json").read_text())
    results["verdicts"][0]["complete"] = False
    path = warpsweep.write("results.json", results)
    for study, shape, warns in (("copy", "256", True), ("copy", "32", True), ("add", "32", False)):
        done = warpsweep("report", path, "--study", f"workgroup/{study}", "--work-group", shape, "--format", form)
        assert (done.returncode, "WG_X" in done.stdout, "may yet prove" in done.stderr) == (0, True, warns)


def test_users_text_stays_text(warpsweep, cpu):
    name = '=cmd|"/c calc",\x1b[2J\n../<b>'
    config = warpsweep.study("if (i < n) out[i] = in[i];", name=name, parameters={"tag": ["@a b; $(touch owned)", -1]})
    sweep = warpsweep.sweep(config, "--save-outputs", device=cpu)
    assert sweep.rows[0]["study"] == name
    assert {path.parent.name for path in warpsweep.folder.rglob("*-0-?")} == {"outputs"}
    records = list(csv.DictReader(io.StringIO((sweep.folder / "results.csv").read_bytes().decode(), newline="")))
    assert [record["parameters.tag"] for record in records] == ["'@a b; $(touch owned)", "-1"]
    assert records[0]["study"] == '\'=cmd|"/c calc",\\x1b[2J\n../<b>'
    for form in ("table", "markdown", "header"):
        assert "\x1b" not in warpsweep("report", sweep.folder, "--format", form).stdout
    assert "<b>" not in warpsweep("report", sweep.folder, "--format", "markdown").stdout
    flags = warpsweep("report", sweep.folder, "--format", "flags", "--set", "tag=@a b; $(touch owned)").stdout
    assert "'-Dtag=@a b; $(touch owned)'" in flags
    assert not list(warpsweep.folder.rglob("owned"))


@pytest.mark.parametrize(("folder", "name"), [("complete", "results.json"), ("interrupted", "journal.jsonl")])
def test_gzipped_results_read_as_the_plain_ones(warpsweep, folder, name):
    packed = gzip.compress((VERSION_1 / folder / name).read_bytes())
    path = warpsweep.write(f"packed/{name}.gz", packed)
    expected = warpsweep.json("report", VERSION_1 / folder)
    assert warpsweep.json("report", path) == warpsweep.json("report", path.parent) == expected
    path.write_bytes(packed[: len(packed) // 2])
    done = warpsweep("report", path)
    assert (done.returncode, "gzip file is damaged or cut short" in done.stderr) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_results_in_a_wide_encoding_are_named(warpsweep, encoding):
    done = warpsweep("report", warpsweep.write("r.json", (REFERENCE / "results.json").read_text().encode(encoding)))
    assert (done.returncode, "UTF-16" in done.stderr) == (2, True)


def test_results_that_another_tool_saved_again_read_the_same(warpsweep):
    results = warpsweep.json("report", REFERENCE)
    text = json.dumps(dict(reversed(results.items())), indent=2).replace("\n", "\r\n")
    assert warpsweep.json("report", warpsweep.write("r.json", text.encode("utf-8-sig"))) == results


def test_blank_lines_in_a_journal_are_passed_over(warpsweep):
    warpsweep.write("r/journal.jsonl", (VERSION_1 / "interrupted/journal.jsonl").read_text().replace("\n", "\r\n \r\n"))
    assert warpsweep.json("report", "r") == warpsweep.json("report", VERSION_1 / "interrupted")


def test_a_csv_without_rows_keeps_its_columns(warpsweep, cpu):
    config = warpsweep.study(
        "if (i < n) out[i] = in[i] + v;",
        parameters={"v": [1]},
        metrics={"each": {"value": "median_us / n", "unit": "us"}},
    )
    sweep = warpsweep.sweep(config, device=cpu)
    header = (sweep.folder / "results.csv").read_text().splitlines()[0]
    assert {"problem.n", "parameters.v", "metrics.each"} < set(header.split(","))
    assert warpsweep("report", sweep.folder, "--format", "csv", "--status", "fault").stdout.splitlines() == [header]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("- item", "\\- item"),
        ("+ item", "\\+ item"),
        ("---", "\\---"),
        ("12. item", "12\\. item"),
        ("1) item", "1\\) item"),
        ("    code", "code"),
        ("one\n- two", "one - two"),
        ("1.5 times", "1.5 times"),
    ],
)
def test_a_description_starts_no_markdown_list(warpsweep, text, line):
    results = json.loads((REFERENCE / "results.json").read_text())
    results["studies"][0]["description"] = text
    assert line in warpsweep("report", warpsweep.write("r.json", results), "--format", "markdown").stdout.splitlines()
