"""The manual's commands run, and its links lead somewhere."""

import re
import shutil
import subprocess
import sys

import pytest
from conftest import PROGRAM, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
APP = """
import numpy as np
from host import *
program = build("kernel void blur(global int* out) { out[get_global_id(0)] += get_global_id(0); }")
launch(program, "blur", [64], (32,), buffer(np.ones(64, np.int32)))
call("clFinish", queue)
"""


def blocks_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def commands_in(page):
    """The arguments of each call of warpsweep, as the shell expands them."""
    text = "".join(blocks_in(page, "sh")).replace("\\\n", "")
    calls = re.findall(r"^warpsweep ([^>\n]+)", text, re.MULTILINE)
    return [subprocess.check_output(["bash", "-c", f"printf '%s\\n' {call}"], text=True).splitlines() for call in calls]


@pytest.mark.parametrize("arguments", commands_in("docs/results.md") + commands_in("docs/occupancy.md"), ids=" ".join)
def test_commands_that_need_no_device(warpsweep, arguments, request):
    if "--arch" in arguments and not arguments[1].startswith("--"):
        request.getfixturevalue("nvrtc")
        request.getfixturevalue("clang")
    done = warpsweep(*arguments, cwd=ROOT)
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


@pytest.fixture
def readers_folder(warpsweep):
    """The files that the manual speaks of as the reader's own."""
    for name in "examples", "results/reference":
        shutil.copytree(ROOT / name, warpsweep.folder / name)
    shutil.copytree(ROOT / "tests/data/t1", warpsweep.folder, dirs_exist_ok=True)
    shutil.copy(warpsweep.folder / "ramp.json", warpsweep.folder / "convolution_t1.json")
    warpsweep.write("blur.cl", (ROOT / "examples/stencil.cl").read_text().replace("rows", "1"))
    warpsweep.study("if (i < n) out[i] = in[i];", work_group=[32, 64]).rename(warpsweep.folder / "gemm.json")
    warpsweep.write("app.cu", (ROOT / "examples/gray.cu").read_text())
    (warpsweep.folder / "common").mkdir()
    warpsweep.write("stencil.json", blocks_in("docs/config.md", "json")[0])
    warpsweep.write("brighten.cl", blocks_in("docs/tutorial.md", "c")[0])
    warpsweep.write("app", f"#!{sys.executable} -B{APP}").chmod(0o755)
    warpsweep.environment |= {"PYTHONPATH": str(ROOT / "tests/data/capture"), "HOST_DEVICE": "cpu"}
    for module in "matplotlib", "pandas":
        pytest.importorskip(module)


def run_in_order(warpsweep, page, commands):
    if page == "docs/reasons.md":
        shutil.copytree(ROOT / "results/reference/h200/cuda", warpsweep.folder / "r")
    assert commands
    for arguments in commands:
        done = warpsweep(*arguments, timeout=3600)
        assert done.returncode == 0, (arguments, done.stderr)


def made_quick(arguments, cpu):
    if arguments[0] != "run" or "--replay" in arguments:
        return arguments
    if {"--energy", "--objective", "apis", "app.json", "method=register_tiles,double_buffered"} & {*arguments}:
        return [*arguments, "--dry-run"]  # They need a card, or take long, and have tests of their own.
    small = ["--set=n=64", "--work-group=32,64,128,256"] if arguments[1] == "--out" else []
    small += ["--set=width=64", "--set=height=64", "--budget=1"] if "sharpen.json" in arguments else ["--device", cpu]
    small += ["--set=method=naive"] if arguments[1] == "gemm" and "--set" not in arguments else []
    small += ["--set=n=301", "--work-group=32"] if "blur.json" in arguments else []
    small += ["--set=n=64"] if "examples/stencil84.json" in arguments else []
    return [*arguments, *small, "--no-explain", "--final-time=0"]


def pages(*names):
    return pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in names)])


@pages(
    "capture",
    "clusters",
    "config",
    "cuda",
    "other-tools",
    "programs",
    "reasons",
    "search",
    "shaders",
    "studies",
    "timing",
)
def test_a_pages_commands_run_in_their_order(warpsweep, cpu, readers_folder, page):
    commands = [made_quick(arguments, cpu) for arguments in commands_in(page) if arguments[0] != "probe"]
    run_in_order(warpsweep, page, commands)


@pytest.mark.slow
@pages("config", "plots", "programs", "search", "shaders", "studies", "tutorial", "whole-programs")
def test_a_pages_commands_run_at_their_full_size(warpsweep, readers_folder, page):
    run_in_order(warpsweep, page, commands_in(page))


def lines_not_printed(shown, done):
    assert done.returncode == 0, done.stderr
    return [line for line in shown.splitlines() if line not in [*done.stdout.splitlines(), "…"]]


def test_the_readme_shows_the_reference_result(warpsweep):
    shown = [block for block in blocks_in("README.md", "text") if block.startswith(("NVIDIA", "workgroup/"))]
    assert len(shown) == 2
    assert lines_not_printed("".join(shown), warpsweep("report", ROOT / "results/reference/h200/cuda")) == []


@pytest.mark.parametrize(("page", "command"), [("reasons", 1), ("occupancy", 0), ("results", -1)])
def test_a_pages_first_output_is_what_its_command_prints(warpsweep, page, command):
    shutil.copytree(ROOT / "results/reference", warpsweep.folder / "results/reference")
    shutil.copytree(ROOT / "results/reference/h200/cuda", warpsweep.folder / "r")
    done = warpsweep(*commands_in(f"docs/{page}.md")[command])
    assert lines_not_printed(blocks_in(f"docs/{page}.md", "text")[0], done) == []


def anchors_in(page):
    """As GitHub makes them of the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    places = re.findall(r"\]\(([^)#:]*)#([^)]*)\)", page.read_text())
    assert [(file, name) for file, name in places if name not in anchors_in(page.parent / (file or page.name))] == []


def test_the_functions_that_the_architecture_page_follows_exist():
    steps = re.findall(r"\| `(\w+)` \| `([\w/]+\.cpp)` \|", (ROOT / "docs/architecture.md").read_text())
    assert len(steps) > 10
    assert [step for step in steps if f"{step[0]}(" not in (ROOT / "src" / step[1]).read_text()] == []


def test_the_page_of_commands_is_the_programs_help():
    page = (ROOT / "docs/commands.md").read_text()
    assert page == subprocess.check_output([sys.executable, ROOT / "scripts/commands_page.py", PROGRAM], text=True)
    parts = {part.split()[0]: part for part in page.split("\n## ")[1:]}
    assert len(parts) >= 15
    for command, part in parts.items():
        flags = re.findall(
            r"^  (?:-\w,)?(--[\w-]+)", subprocess.getoutput(f"'{PROGRAM}' {command} --help"), re.MULTILINE
        )
        assert {flag for flag in flags if flag not in part} - {"--json"} == {"--help"}
