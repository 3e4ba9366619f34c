"""The hook that `tune` puts into Python programs, with neither Triton nor a card."""

import json
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from test_capture import program
from warpsweep_triton import building, records
from warpsweep_triton.call import config_text
from warpsweep_triton.jit_call import Decorators, JitCall
from warpsweep_triton.space import Space

OPTIONS = {"num_warps": 4, "num_stages": 3}
LOOK = """
import json, sys, sitecustomize
try:
    import triton
except ImportError:
    pass
print(json.dumps([sys.path, getattr(sitecustomize, "OWN", None)]))
"""


def captured(warpsweep, *command, out="saved"):
    done = warpsweep("capture", "--out", out, "--", *command)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("has_its_own", [True, False])
def test_a_program_sees_its_own_path_and_its_own_sitecustomize(warpsweep, has_its_own):
    if has_its_own:
        legacy = "import sys\nsys.meta_path.append(type('Legacy', (), {'find_module': lambda *_: None})())\nOWN = 7"
        warpsweep.environment["PYTHONPATH"] = str(warpsweep.write("site/sitecustomize.py", legacy).parent)
    command = [sys.executable, "-B", "-c", LOOK]
    path, own = json.loads(captured(warpsweep, *command).stdout)
    alone = subprocess.check_output(
        [*command[:-1], "import sys; print(sys.path)"], env=warpsweep.environment, text=True
    )
    assert (str(path), own) == (alone.strip(), 7 if has_its_own else None)


@pytest.mark.parametrize(("version", "out"), [("2.3.1", "saved"), ("4.0.0", "at 12:30"), ("nightly", "saved")])
def test_an_unknown_triton_is_named_and_the_program_runs(warpsweep, nvrtc, version, out):
    triton = f"__version__ = {version!r}\nclass JITFunction:\n    def run(self, value): return 2 * value\n"
    warpsweep.write("triton.py", triton)
    done = captured(warpsweep, *program(warpsweep, "import triton\nprint(triton.JITFunction().run(21))")[1:], out=out)
    assert done.stdout.startswith("42\n")
    assert f"this is Triton {version}, and warpsweep knows 3.4 to 3.9" in done.stderr


def test_the_usual_tiles_of_a_product_are_among_the_likeliest():
    space = Space({"BM": 64, "BN": 64, **OPTIONS}, {"BM": 4096, "BN": 4096}, has_stages=True)
    configs = [tuple(each.values()) for each in space.configs(40)]
    assert (len(set(configs)), (64, 64, 4, 3) in configs) == (40, False)
    assert {(128, 256, 8, 3), (128, 128, 4, 3), (128, 128, 8, 3), (64, 64, 4, 4)} <= set(configs)
    assert max(m * n / (32 * warps) for m, n, warps, _ in configs) == 128


def test_a_block_keeps_its_limit_and_stages_stay_without_a_product():
    configs = Space({"XBLOCK": 256, **OPTIONS}, {"XBLOCK": 1024}).configs(1000)
    assert {each["XBLOCK"] for each in configs} == {16, 32, 64, 128, 256, 512, 1024}
    assert {each["num_stages"] for each in configs} == {3}


def test_every_listed_config_is_tried_and_no_constant_beyond_the_list():
    listed = [{"WIDTH": width, **OPTIONS} for width in (1024, 2048, 4096)]
    space = Space(listed[2], listed=listed)
    assert space.configs(1) == listed[:2]
    assert {each["WIDTH"] for each in space.configs(100)} == {1024, 2048, 4096}


def call_with(grid, heuristics=None, **values):
    parameters = [SimpleNamespace(name=name, is_constexpr=name.isupper(), has_default=False) for name in values]
    kernel = SimpleNamespace(arg_names=list(values), params=parameters)
    return JitCall(None, kernel, (), {**values, "grid": grid}, Decorators(heuristics=heuristics or {}))


def test_only_a_constant_that_shrinks_the_grid_is_a_block_size():
    call = call_with(lambda meta: (meta["N"] // meta["BLOCK"], meta.get("PARTS")), N=4096, BLOCK=64, PARTS=2, DEPTH=8)
    read = call.names_that_the_grid_reads()
    assert read == ["N", "BLOCK", "PARTS"]
    assert [name for name in read if call.is_block_size(name, call.given)] == ["BLOCK"]


def test_calls_are_alike_only_with_the_same_switches_and_for_other_constants_the_same_integers():
    def sizes(config, n=1000, is_causal=False, rate=0.0):
        rules = {"IS_EVEN": lambda values: values["n"] % values["BLOCK"] == 0}
        return call_with((8,), rules, n=n, is_causal=is_causal, rate=rate, BLOCK=128, IS_EVEN=False).sizes(config)

    block = {"BLOCK": 256, **OPTIONS}
    assert len({sizes(block), sizes(block, n=1001), sizes(block, is_causal=True), sizes(block, rate=0.1)}) == 4
    assert sizes(block, rate=0.1) == sizes(block, rate=0.2)
    assert sizes(OPTIONS) == sizes(OPTIONS, n=1001) != sizes(OPTIONS, n=1024)


def test_a_config_is_printed_as_python():
    assert config_text({"BM": 128, "EVEN": True, "maxnreg": 96, **OPTIONS}) == (
        "triton.Config({'BM': 128, 'EVEN': True}, num_warps=4, num_stages=3, maxnreg=96)"
    )


def test_a_build_that_fails_crashes_or_hangs_costs_one_config(tmp_path, monkeypatch):
    def compiled(code=""):
        metadata = SimpleNamespace(shared=64, global_scratch_size=0, num_ctas=1, launch_cooperative_grid=False)
        return SimpleNamespace(asm={"cubin": b"code", "ttir": code}, metadata=metadata)

    monkeypatch.setitem(sys.modules, "triton", SimpleNamespace(knobs=SimpleNamespace(cache=SimpleNamespace())))
    monkeypatch.setattr(building, "HOOK_FOLDER", tmp_path)
    monkeypatch.setattr(building, "orders", lambda: records.Orders("survey", 0, False, 1, 2, 600, []))
    builds = {
        "fails": lambda: 1 / 0,
        "crashes": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "hangs": lambda: time.sleep(600),
        "prints": lambda: compiled("tt.print"),
    }
    built = building.build_all(builds | {f"right{number}": compiled for number in range(8)})
    assert {name for name, each in built.items() if each.failure} == set(builds)
    assert "ZeroDivisionError" in built["fails"].failure
    assert (built["right7"].shared_bytes, (tmp_path / "right7").read_bytes()) == (64, b"code")
