"""The manual's commands run, and its links lead somewhere."""

import re
import shlex

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [
        shlex.split(line, comments=True)[1:]
        for block in blocks
        for line in block.splitlines()
        if line.startswith("warpsweep ")
    ]


@pytest.mark.parametrize("arguments", commands_in("docs/results.md") + commands_in("docs/occupancy.md"), ids=" ".join)
def test_commands_that_need_no_device(warpsweep, arguments, request):
    if "--arch" in arguments and not arguments[1].startswith("--"):
        request.getfixturevalue("nvrtc")
        request.getfixturevalue("clang")
    done = warpsweep(*arguments, cwd=ROOT)
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


def test_the_readmes_commands(warpsweep, cpu):
    pytest.importorskip("matplotlib")
    pytest.importorskip("pandas")
    (warpsweep.folder / "results").mkdir()
    (warpsweep.folder / "results/reference").symlink_to(ROOT / "results/reference")
    warpsweep.write("blur.cl", (ROOT / "examples/stencil.cl").read_text().replace("rows", "1"))
    small = ["--device", cpu, "--set", "n=301", "--work-group", "32", "--no-explain", "--final-time", "0"]
    commands = [arguments for arguments in commands_in("README.md") if arguments[0] != "probe"]
    assert len(commands) > 4
    for arguments in commands:
        done = warpsweep(*arguments, *(small if arguments[0] == "run" else []))
        assert done.returncode == 0, (arguments, done.stderr)
    assert (warpsweep.folder / "r/report.html").exists()


def test_the_readme_shows_the_reference_result(warpsweep):
    shown = re.search(r"```text\n(NVIDIA.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    printed = warpsweep("report", ROOT / "results/reference/h100/cuda").stdout.splitlines()
    assert [line for line in shown.splitlines() if line not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_functions_that_the_architecture_page_follows_exist():
    steps = re.findall(r"\| `(\w+)` \| `([\w/]+\.cpp)` \|", (ROOT / "docs/architecture.md").read_text())
    assert len(steps) > 10
    assert [step for step in steps if f"{step[0]}(" not in (ROOT / "src" / step[1]).read_text()] == []
