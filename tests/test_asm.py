"""`asm`, for a named card and on a live device."""


def test_asm_shows_ptx_and_amd_assembly_with_their_resources(warpsweep, nvrtc, clang):
    for architecture, form, words in (("sm_90", "ptx", "st.shared"), ("gfx1100", "amd", "ds_store")):
        answer = warpsweep.json(
            "asm", "workgroup/transpose", "--memory", "shared", "--arch", architecture, "--format", form
        )
        assert words in answer["code"]
        assert (answer["kernels"][0]["name"], answer["kernels"][0]["shared_bytes"]) == ("transpose_shared", 4224)


def test_asm_shows_sass_where_the_disassembler_is(warpsweep, disassembler):
    text = warpsweep("asm", "workgroup/transpose", "--memory", "shared", "--arch", "sm_90").stdout
    assert "STS" in text
    assert "transpose_global" not in text


def test_asm_replaces_its_own_output_but_no_input(warpsweep, nvrtc):
    study = {
        "kernel": {"file": "k.cu", "name": "k"},
        "work_group": 1,
        "global_size": 1,
        "arguments": [{"name": "x", "type": "u8", "count": 4, "role": "inout", "fill": {"file": "in.bin"}}],
        "verify": {"expected": {"x": "out.bin"}},
    }
    inputs = {
        "all.json": {"studies": ["study/list.json"]},
        "study/list.json": {"studies": ["k.json"]},
        "study/k.json": study,
        "study/k.cu": '#include "k.h"\n__global__ void k(char* x) {}',
        "study/k.h": "",
        "study/in.bin": "1234",
        "study/out.bin": "1234",
    }
    before = {name: warpsweep.write(name, content).read_bytes() for name, content in inputs.items()}
    for subject, name in [*(("all.json", name) for name in inputs), ("study/k.cu", "study/k.h")]:
        done = warpsweep("asm", subject, "--arch", "sm_90", "--out", f"study/../{name}")
        assert (done.returncode, "is an input" in done.stderr) == (2, True), name
        assert (warpsweep.folder / name).read_bytes() == before[name]
    output = warpsweep.write("k.ptx", "old")
    assert warpsweep("asm", "all.json", "--arch", "sm_90", "--out", output).returncode == 0
    assert "registers=" in output.read_text()


def test_options_that_change_the_target_are_shown_or_refused(warpsweep, nvrtc, clang):
    def config(option):
        return warpsweep.study("out[i] = 0;", kernel={"file": "kernel.cl", "name": "work", "options": [option]})

    assert warpsweep.json("asm", config("-arch=sm_90a"), "--arch", "h100")["target"] == "sm_90a"
    assert warpsweep.json("asm", config("-arch=sm_80"), "--arch", "sm_86")["target"] == "sm_80"
    rows = warpsweep.json("occupancy", config("-mwavefrontsize64"), "--arch", "gfx1100")["rows"]
    assert rows[0]["sub_group_size"] == 64
    for command, option, card in (("asm", "-arch=sm_80", "h100"), ("occupancy", "-mcpu=gfx90a", "gfx942")):
        done = warpsweep(command, config(option), "--arch", card)
        assert done.returncode == 1
        assert f"compile it for {option.split('=')[1]}" in done.stdout + done.stderr


def test_asm_on_a_live_device(warpsweep, device):
    answer = warpsweep.json("asm", "workgroup/copy", "--device", device, "--out", "code")
    assert answer["kernels"][0]["name"] == "copy"
    assert (warpsweep.folder / "code").stat().st_size > 100
