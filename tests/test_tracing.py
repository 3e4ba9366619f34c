"""Evidence from machine code alone: the instrumented copies of a cubin, and what they find on a card."""

import re
import subprocess

import pytest
from conftest import ROOT
from test_bounds import PLANTED, planted_config

ACCESSES = ROOT / "tests/data/ptx/accesses.cu"
ARCHITECTURES = [75, 80, 89, 90, 100, 120]


def build(warpsweep, nvcc, source, architecture, *options):
    cubin = warpsweep.folder / f"{source.stem}{architecture}.cubin"
    command = [nvcc, "-x", "cu", "-cubin", f"-arch={architecture}", f"-I{ROOT}/kernels", *options, source, "-o", cubin]
    subprocess.run(command, check=True)
    return cubin


def access_studies(warpsweep, cubin, names=None, groups=1):
    studies = [
        {
            "name": name,
            "kernel": {"file": str(cubin), "name": name},
            "work_group": 32,
            "groups": groups,
            "arguments": {"name": "data", "type": "f32", "count": 4096, "role": "scratch", "fill": "random"},
        }
        for name in names or re.findall(r"__global__ void (\w+)", ACCESSES.read_text())
    ]
    return warpsweep.write("all.json", {"studies": studies})


def code_of(cubin, kernel):
    """By address, with addresses in place of labels."""
    listing = subprocess.run(["cuobjdump", "-sass", cubin], capture_output=True, text=True, check=True).stdout
    own = next(part for part in listing.split("Function : ")[1:] if kernel in part.splitlines()[0])
    lines = re.findall(r"/\*(\w{4,})\*/ +(.*?) *;", own)
    return {int(address, 16): text.replace(".reuse", "") for address, text in lines}


def probes_of(original, copy):
    """Checks that every changed instruction jumps to a probe, which runs it and jumps back."""
    probes = []
    for address, text in original.items():
        if copy[address] == text:
            continue
        start = int(re.fullmatch(r"BRA (0x\w+)", copy[address])[1], 16)
        end = next(at for at in copy if at >= start and copy[at] == f"BRA {address + 16:#x}")
        probes.append([copy[at] for at in range(start, end, 16)])
        assert text in probes[-1]
    return probes


@pytest.fixture
def copies_of(warpsweep, fake_cuda, disassembler):
    def copies(cubin, architecture, names=None):
        folder = warpsweep.folder / f"loaded{architecture}"
        folder.mkdir()
        warpsweep.environment |= {"FAKE_MODULES": str(folder), "FAKE_ARCHITECTURE": str(architecture)}
        sweep = warpsweep.sweep(access_studies(warpsweep, cubin, names), device="cuda", explain=True)
        sweep.assert_all_ok()
        for row in sweep.rows:
            assert row["notes"][-1].endswith("the instrumented copy counted nothing"), row["notes"]
        start = cubin.read_bytes()[64:256]
        loaded = sorted(folder.iterdir(), key=lambda path: int(path.stem))
        return [
            path for path in loaded if path.read_bytes()[64:256] == start and path.read_bytes() != cubin.read_bytes()
        ]

    return copies


@pytest.mark.parametrize("architecture", [80, 90, 120])
def test_probes_leave_every_instruction_in_force(warpsweep, nvrtc, copies_of, architecture):
    cubin = build(warpsweep, nvrtc, ACCESSES, f"sm_{architecture}")
    names = ["generic_addresses", "jump_table", "fragments", "many_registers"]
    copies = copies_of(cubin, architecture, names)
    assert len(copies) == len(names)
    for name, copy in zip(names, copies, strict=True):
        assert len(probes_of(code_of(cubin, name), code_of(copy, name))) > 3


def test_a_probe_reads_the_same_on_every_chip(warpsweep, nvrtc, copies_of):
    source = warpsweep.write(
        "one.cu", """__global__ void one(float* data) { asm volatile("st.u32 [%0], 1;" :: "l"(*(long*)data)); }"""
    )
    seen = []
    for architecture in ARCHITECTURES:
        cubin = build(warpsweep, nvrtc, source, f"sm_{architecture}")
        probes = probes_of(code_of(cubin, "one"), code_of(copies_of(cubin, architecture, ["one"])[0], "one"))
        opcodes = {re.sub(r"^@\S+ ", "", text).split()[0] for text in [*probes[0][1:], *probes[-1][:-1]]}
        seen.append({each.removesuffix(".SYS").replace("REDG", "RED") for each in opcodes})
    assert {"RED.E.ADD.64.STRONG.GPU", "ATOMG.E.ADD.STRONG.GPU", "STG.E.128", "LDG.E", "QSPC.E.S"} <= seen[0]
    assert seen == [seen[0]] * len(ARCHITECTURES)


def test_without_nvdisasm_the_row_says_what_it_takes(warpsweep, nvrtc, fake_cuda):
    config = access_studies(warpsweep, build(warpsweep, nvrtc, ACCESSES, "sm_90"), ["guarded_assembly"])
    warpsweep.hide_toolkit_programs()
    row = warpsweep.sweep(config, device="cuda", explain=True).rows[0]
    assert (row["status"], row["evidence"]) == ("ok", "stated")
    assert "takes nvdisasm" in row["notes"][-1]


def test_every_kind_of_access_is_traced(warpsweep, cuda, nvrtc):
    cubin = build(warpsweep, nvrtc, ACCESSES, "native")
    rows = warpsweep.sweep(access_studies(warpsweep, cubin, groups=4096), device=cuda, explain=True).rows
    untraced = {row["study"]: row["notes"][-1] for row in rows if row["evidence"] != "traced"}
    assert set(untraced) <= {"jump_table"}, untraced  # It may print.


def test_work_in_a_function_that_was_compiled_apart_gets_no_reason(warpsweep, cuda, nvrtc):
    cubin = build(warpsweep, nvrtc, ACCESSES, "native", "-G")
    row = warpsweep.sweep(access_studies(warpsweep, cubin, ["generic_addresses"]), device=cuda, explain=True).rows[0]
    assert row["evidence"] != "traced"


@pytest.mark.alone
def test_planted_causes_are_named_in_machine_code(warpsweep, cuda, nvrtc):
    cubin = build(warpsweep, nvrtc, ROOT / "tests/data/planted/planted.cl", "native", "-lineinfo", "-DWS_NVIDIA")
    configs = [planted_config(warpsweep, case, file=cubin) for case in PLANTED]
    rows = {row["study"]: row for row in warpsweep.sweep(*configs, device=cuda, explain=True).rows}
    assert {case: row["bound"] for case, row in rows.items()} == {case: planted[3] for case, planted in PLANTED.items()}
    assert {row["evidence"] for row in rows.values()} == {"traced"}
    advice = rows["scattered-writes"]["advice"][0]
    assert advice["file"].endswith("planted.cl")
    assert advice["text"].startswith("stores 32 sectors a warp where 4 would do")
