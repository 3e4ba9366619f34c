"""The program as it is installed and packaged."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
from conftest import PROGRAM, ROOT

BUILD = PROGRAM.resolve().parent
pytestmark = pytest.mark.skipif(not (BUILD / "CPackConfig.cmake").exists(), reason="the program has no build folder")


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed here")
    output_of("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def package(generator, folder):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    [file] = (path for path in folder.iterdir() if path.is_file())
    return file


def assert_runs_and_plots(prefix, warpsweep, cpu):
    if not (find_spec("matplotlib") and find_spec("pandas")):
        pytest.skip("no matplotlib or pandas")
    program, place = prefix / "bin/warpsweep", {"cwd": warpsweep.folder, "env": warpsweep.environment}
    small = ["--set=n=256", "--work-group=32", "--no-explain", "--final-time=0"]
    output_of(program, "run", "workgroup/stencil", *small, "--device", cpu, "--out", "r", **place)
    written = json.loads(output_of(program, "plot", "r", "--json", **place))
    assert written["report"] == "r/report.html"
    assert "workgroup/stencil" in (warpsweep.folder / "r/report.html").read_text()
    assert (warpsweep.folder / "r/workgroup-stencil-n-256-variants.png").read_bytes().startswith(b"\x89PNG")


def test_the_tarball_runs_anywhere_and_knows_nothing_of_the_checkout(warpsweep, cpu, tmp_path):
    shutil.unpack_archive(package("TGZ", tmp_path / "packages"), tmp_path / "unpacked")
    [prefix] = (tmp_path / "unpacked").iterdir()
    for folder in ROOT / "scripts", ROOT / "configs", ROOT / "kernels", BUILD:
        assert os.fsencode(folder) not in (prefix / "bin/warpsweep").read_bytes()
    capture = [prefix / "bin/warpsweep", "capture", "--out", tmp_path / "captured", "--", "printenv", "OPENCL_LAYERS"]
    assert output_of(*capture).strip() == str(prefix / "lib/warpsweep/libwarpsweep_opencl.so")
    assert {path.name for path in prefix.glob("lib/warpsweep/*")} == {path.name for path in BUILD.glob("libwarp*.so")}
    assert_runs_and_plots(prefix, warpsweep, cpu)


@pytest.mark.skipif(not (shutil.which("dpkg-shlibdeps") and shutil.which("file")), reason="no dpkg-shlibdeps or file")
def test_the_deb_names_its_dependencies(tmp_path):
    deb = package("DEB", tmp_path)
    depends, recommends = (output_of("dpkg-deb", "--field", deb, field) for field in ("Depends", "Recommends"))
    assert all(name in depends for name in ("libc6", "libstdc++6", "libopencl1"))
    assert not re.search("cuda|nvrtc", depends)
    assert all(name in recommends for name in ("opencl-icd", "python3-matplotlib", "python3-pandas"))
    files = output_of("dpkg-deb", "--contents", deb).split()
    assert {"./usr/bin/warpsweep", "./usr/share/man/man1/warpsweep.1.gz"} <= set(files)


def test_the_installed_program_compiles_for_cuda_wherever_the_built_one_does(prefix, warpsweep, nvrtc):
    arguments = ["asm", "workgroup/copy", "--arch", "sm_90", "--work-group", "32", "--format", "ptx", "--json"]
    bare = {"XDG_CACHE_HOME": str(warpsweep.folder)}
    shown = json.loads(output_of(prefix / "bin/warpsweep", *arguments, env=bare))
    assert ".target sm_90" in shown["code"]
    assert shown["compiler"] == "nvrtc"


def help_of(*command):
    return output_of(PROGRAM, *command, "--help")


def options_by_command():
    commands = re.findall(r"^  (\w+)", help_of().split("Subcommands:")[1].split("Examples:")[0], re.MULTILINE)
    assert {"run", "plot"} <= set(commands)
    return {name: re.findall(r"^  (?:-\w,)?(--[\w-]+)", help_of(name), re.MULTILINE) for name in commands}


def test_the_man_page_covers_every_command_and_option(prefix):
    page = gzip.decompress((prefix / "share/man/man1/warpsweep.1.gz").read_bytes()).decode()
    parts = {part.split()[1]: part.replace("\\-", "-") for part in page.split("\n.SS ")[1:]}
    for command, options in options_by_command().items():
        assert [option for option in options if option not in parts[command]] == ["--help", "--json"]


def test_completion_offers_commands_options_values_and_studies(prefix, tmp_path):
    script = """source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                _warpsweep "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """

    def offers(*words):
        files = prefix / "share/bash-completion/completions/warpsweep", prefix / "bin/warpsweep"
        return output_of("bash", "-c", script, "bash", *files, *words, cwd=tmp_path).split()

    for command, options in options_by_command().items():
        assert command in offers("")
        assert offers(command, "--") == options
    assert offers("plot", "r", "--format", "p") == ["png", "pdf"]
    assert offers("run", "--out", "w") == []
    (tmp_path / "workgroup.json").touch()
    assert {"workgroup", "workgroup/stencil", "workgroup.json"} <= set(offers("run", "--resume", "workg"))


@pytest.mark.slow
def test_pip_installs_from_a_git_url_into_a_clean_environment(warpsweep, cpu, tmp_path):
    output_of(sys.executable, "-m", "venv", tmp_path / "clean")
    output_of(tmp_path / "clean/bin/pip", "install", f"warpsweep[cuda] @ git+file://localhost{ROOT}")
    assert_runs_and_plots(tmp_path / "clean", warpsweep, cpu)
    [program] = (tmp_path / "clean").glob("lib/*/site-packages/warpsweep/bin/warpsweep")
    needed = re.findall(r"lib(\w+)\S* => /(?:usr/)?lib", output_of("ldd", program))
    assert set(needed) <= {"c", "m", "z", "gcc_s", "stdc"}
    warpsweep.hide_toolkit_programs()
    command = [tmp_path / "clean/bin/warpsweep", "asm", "workgroup/copy", "--arch=h100", "--format"]
    assert ".target sm_90" in output_of(*command, "ptx", env=warpsweep.environment)
    assert "EXIT" in output_of(*command, "sass", env=warpsweep.environment)


@pytest.mark.slow
def test_a_build_from_a_git_url_outlives_its_checkout(warpsweep, cpu, tmp_path):
    checkout = tmp_path / "checkout"
    output_of("git", "clone", "--quiet", ROOT.as_uri(), checkout)
    output_of("cmake", "--preset", "default", cwd=checkout)
    output_of("cmake", "--build", "build", cwd=checkout)
    output_of("cmake", "--install", "build", "--prefix", tmp_path / "prefix", cwd=checkout)
    shutil.rmtree(checkout)
    assert_runs_and_plots(tmp_path / "prefix", warpsweep, cpu)


def test_the_version_is_the_changelogs_and_the_results_carry_it(warpsweep, cpu):
    version = re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert output_of(PROGRAM, "--version") == f"warpsweep {version}\n"
    assert f"warpsweep-{version}-" in (ROOT / "docs/install.md").read_text()
    assert warpsweep.sweep(warpsweep.study("if (i < n) out[i] = 1;"), device=cpu).results["tool_version"] == version


@pytest.fixture(scope="module")
def wheel():
    """The one that scripts/wheel.sh has made, or a new one."""
    if not any(ROOT.glob("build/release/*.whl")):
        output_of(ROOT / "scripts/wheel.sh")
    [file] = ROOT.glob("build/release/*manylinux_2_34_x86_64.whl")
    return file


@pytest.mark.slow
@pytest.mark.parametrize(("major", "torch"), [(12, "2.10.0"), (13, "2.16.0")])
def test_the_wheel_works_beside_pytorch_with_no_toolkit(warpsweep, cpu, tmp_path, wheel, major, torch):
    clean = tmp_path / "clean"
    output_of(sys.executable, "-m", "venv", clean)
    output_of(clean / "bin/pip", "install", "--no-compile", f"{wheel}[cuda{major}]", f"torch=={torch}")
    assert output_of(clean / "bin/python", "-c", "import torch; print(torch.version.cuda)").startswith(f"{major}.")
    assert_runs_and_plots(clean, warpsweep, cpu)
    [package] = clean.glob("lib/*/site-packages/warpsweep")
    for file in "bin/warpsweep", "lib/warpsweep/libwarpsweep_cuda.so", "lib/warpsweep/libwarpsweep_opencl.so":
        assert not re.search(r"path: \[(.*:)?/", output_of("readelf", "--dynamic", package / file))
    warpsweep.hide_toolkit_programs()
    command, place = clean / "bin/warpsweep", {"cwd": warpsweep.folder, "env": warpsweep.environment}
    devices = json.loads(output_of(command, "devices", "--json", **place))["devices"]
    assert {device["backend"] for device in devices} >= {"opencl", "vulkan", "opengl"}
    warpsweep.environment |= {"LD_LIBRARY_PATH": str(BUILD / "fakes"), "FAKE_DRIVER": f"{major}000"}
    warpsweep.write("half.cu", "#include <cuda_fp16.h>\n__global__ void k(half* o) { *o = *o * *o; }")
    assert f"release {major}." in output_of(command, "asm", "half.cu", "--device=cuda", "--format=ptx", **place)
    assert "HMUL2" in output_of(command, "asm", "half.cu", "--device=cuda", "--format=sass", **place)
    shutil.rmtree(clean)  # Several gigabytes.
