"""Configs as people save them, broken ones, and the limits."""

import fcntl
import json
import os
import resource

import pytest
from conftest import ROOT

CLEAN = """{
  "kernel": {"file": "kernel.cl", "name": "work"},
  "problem": {"n": [1000]},
  "work_group": ["32x8"],
  "memory": ["shared"],
  "global_size": ["n", 8],
  "arguments": [{"name": "out", "type": "f32", "count": "n", "role": "output"}]
}"""
KERNEL = """// Größe: n
kernel void work(global float* out) {
#ifdef MEMORY_SHARED
  if (get_global_id(0) < 1000 && get_global_id(1) == 0) out[get_global_id(0)] = 7;
#endif
}
"""


def changed(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


def with_keys(keys):
    return changed('"problem"', f'{keys}, "problem"')


def refusal(warpsweep, config, *options):
    warpsweep.write("kernel.cl", KERNEL)
    warpsweep.write("c.json", config)
    done = warpsweep("run", "c.json", *options)
    assert done.returncode == 2, done.stderr
    assert not list(warpsweep.folder.rglob("results.json"))
    return done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_untidy_files_run_in_any_locale(warpsweep, device, encoding):
    if device.startswith("cuda"):
        pytest.skip("an OpenCL kernel")
    warpsweep.environment["LC_ALL"] = "de_DE.UTF-8" if encoding == "cp1252" else "C"
    warpsweep.write("мои ядра/my kernel.cl", KERNEL.replace("\n", "\r\n").encode(encoding))
    text = changed("kernel.cl", "my kernel.cl").replace("32x8", "32 × 8").replace("[1000]", "1e3 /* all */")
    config = warpsweep.write("мои ядра/опыт 1.json", text.replace("\n", " // note\r\n").encode("utf-8-sig"))
    sweep = warpsweep.sweep(config, "--save-outputs", device=device)
    sweep.assert_all_ok()
    (row,) = sweep.rows
    assert (row["study"], row["problem"], row["work_group"], row["groups"]) == ("опыт 1", {"n": 1000}, "32x8", "32")
    assert sweep.saved(row, "out").tolist() == [7] * 1000


BROKEN = {
    "line 3, column 28: duplicate key 'n'": changed("[1000]", '1000, "n": 2'),
    "c.json: unknown key 'workgroup'; did you mean 'work_group'?": changed("work_group", "workgroup"),
    "arguments[0]: unknown key 'rol'; did you mean 'role'?": changed("role", "rol"),
    "arguments[0].role: unknown role 'ouptut'; did you mean 'output'?": changed("output", "ouptut"),
    "memory: unknown memory type 'shard'; did you mean 'shared'?": changed("shared", "shard"),
    "arguments[0].count: unknown name 'N'; did you mean 'n'?": changed('"count": "n"', '"count": "N"'),
    "line 4, column 25: a trailing comma": changed('"32x8"', '"32x8",'),
    "line 4, column 18: JSON takes straight double quotes": changed('"32x8"', "“32x8”"),
    "the file ends before a bracket is closed": CLEAN[:-1],
    "the file is empty": "",
    "c.json: the file holds NUL bytes, so it is UTF-16": CLEAN.encode("utf-16"),
    "the text is not UTF-8": with_keys('"name": "Größe"').encode("cp1252"),
    "work_group[0]: 32.5 is not a whole number": changed('"32x8"', "32.5"),
    "work_group[0]: '32,8' is not a shape": changed("32x8", "32,8"),
    "kernel.file: kernle.cl: No such file": changed("kernel.cl", "kernle.cl"),
    "version: this warpsweep reads version 1, not 2": with_keys('"version": 2'),
    'division by zero, in "n % (WG_Y - 8)" with n=1000 WG_Y=8': with_keys('"constraints": "n % (WG_Y - 8)"'),
    'overflows 64 bits, in "n ** 7" with n=1000': with_keys('"constraints": "n ** 7"'),
    "let.a: 'a' depends on itself": with_keys('"let": {"a": "b", "b": "a"}'),
    "defines.L: memory is never 'local'; expressions call it 'shared'": with_keys(
        """ "defines": {"L": "memory == 'local'"}"""
    ),
    "constraints: memory is never 'image'; expressions call it 'texture'": with_keys(
        """ "let": {"m": "memory", "slow": "['pinned', 'image']"}, "constraints": "m not in slow" """
    ),
    "let.a: unknown memory 'Shared'; did you mean 'shared'?": with_keys(
        """ "let": {"a": "1 + ('Shared' != memory)"}"""
    ),
    "skip.when: unknown device.backend 'CUDA'; did you mean 'cuda'?": with_keys(
        """ "skip": {"when": "device.backend in ('CUDA')", "reason": "r"}"""
    ),
    "bytes: unknown device.vendor 'ati'; expected other, nvidia, amd or intel": with_keys(
        """ "bytes": "4 if device.vendor in ('intel', 'ati') else 8" """
    ),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_config_names_the_cause_and_place(warpsweep, message):
    assert message in refusal(warpsweep, BROKEN[message], "--dry-run")


WIDE = '"parameters": {"a": "range(5000)", "b": "range(5000)"}'
FOUND_ON_A_DEVICE = {
    'count: 333.3333333333333 is not a whole number, in "n / 3"': changed('"count": "n"', '"count": "n / 3"'),
    "count: '1,000' is not a number": changed("[1000]", '"1,000"'),
    "type: unknown type 'flaot'; did you mean 'float'?": changed("f32", "flaot"),
    "with 1000000000000000 elements, is larger than the limit": changed('"count": "n"', '"count": "n ** 5"'),
    "more variants than the limit of 1000000": with_keys(WIDE),
    "more steps than the limit": with_keys('"steps": {"for": "i", "in": "range(10**6)", "steps": []}'),
}


@pytest.mark.parametrize("message", FOUND_ON_A_DEVICE)
def test_a_bad_size_stops_the_run_before_it_starts(warpsweep, cpu, message):
    assert message in refusal(warpsweep, FOUND_ON_A_DEVICE[message], "--device", cpu)


FOUND_BY_A_DRY_RUN = {
    "count: 333.3333333333333 is not a whole number": changed('"count": "n"', '"count": "n / 3"'),
    "fill: 8.bin: No such file": changed("[1000]", "[4, 8]").replace(
        '"output"', '"inout", "fill": {"file": "{n}.bin"}'
    ),
    "4.bin: it has 16 bytes of data, but 'out' needs 4000": with_keys('"verify": {"expected": {"out": "4.bin"}}'),
    "count: 0 is below the least allowed": with_keys(
        '"parameters": {"p": [1, 0]}, "skip": {"when": "p", "reason": "r"}'
    ).replace('"count": "n"', '"count": "p"'),
}


@pytest.mark.parametrize("message", FOUND_BY_A_DRY_RUN)
def test_a_dry_run_checks_the_sizes_and_files_of_each_problem(warpsweep, message):
    warpsweep.write("4.bin", bytes(16))
    assert message in refusal(warpsweep, FOUND_BY_A_DRY_RUN[message], "--dry-run")


def test_a_dry_run_needs_no_device_for_a_size_that_reads_one(warpsweep):
    warpsweep.write("kernel.cl", KERNEL)
    config = warpsweep.write("c.json", changed('"count": "n"', '"count": "n // device.units"'))
    assert warpsweep.json("run", config, "--dry-run", "--device", "opencl:99") == {"variants": 1}


def constrained(expression):
    return with_keys(f'"let": {{"many": "range(10**5)"}}, "constraints": "{expression}"')


TOO_MUCH = {
    "larger than the limit of 4 MiB": CLEAN + " " * 2**22,
    "nested deeper than the limit of 64": "[" * 100_000,
    "more keys than the limit of 1000": json.dumps({f"k{i}": 0 for i in range(2000)}),
    "deeper than the limit of 200": constrained("(" * 10_000 + "1" + ")" * 10_000),
    "longer than the limit of 65536 bytes": constrained("1 or " * 20_000 + "1"),
    "the limit of 1000000 items": constrained("range(10**12)"),
    'operations than the limit of 20000000, in "[i in many': constrained("[i in many for i in many]"),
    "operations than the limit of 20000000, in \"['x": constrained(f"['{'x' * 60_000}' + 'y' for i in many]"),
}


@pytest.mark.parametrize("message", TOO_MUCH)
def test_past_a_limit_the_refusal_takes_little_memory(warpsweep, message):
    warpsweep.write("kernel.cl", KERNEL)
    warpsweep.write("c.json", TOO_MUCH[message])
    done = warpsweep(
        "run", "c.json", "--dry-run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**27,) * 2)
    )
    assert done.returncode == 2
    assert message in done.stderr


def test_a_utf16_kernel_is_named(warpsweep):
    warpsweep.write("wide.cl", KERNEL.encode("utf-16"))
    assert "wide.cl: the file holds NUL bytes" in refusal(warpsweep, changed("kernel.cl", "wide.cl"), "--dry-run")


def test_an_unknown_axis_on_the_command_line(warpsweep):
    assert "--set: unknown axis 'm'; did you mean 'n'?" in refusal(warpsweep, CLEAN, "--set", "m=1", "--dry-run")


def test_a_comma_in_quotes_or_brackets_splits_no_value(warpsweep, cpu):
    study = warpsweep.study("if (i < n) out[i] = in[i];", parameters={"T": ["a"]})
    sweep = warpsweep.sweep(study, "--set", "T='pair<int, int>',max(1, 2),'a,b,c',plain", device=cpu)
    assert list(sweep.by("T")) == ["pair<int, int>", 2, "a,b,c", "plain"]


def test_comparisons_that_can_hold_are_taken(warpsweep):
    tests = [
        "memory != 'texture'",
        "memory in 'shared or private'",
        "'sha' in memory",
        "('any' if n > 1 else memory) == 'any'",
    ]
    warpsweep.write("kernel.cl", KERNEL)
    warpsweep.write("c.json", with_keys(f'"constraints": {json.dumps(tests)}'))
    assert warpsweep.json("run", "c.json", "--dry-run") == {"variants": 1}


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("work", "#ifdef MEMORY_GLOBAL\n#elif MEMORY_LOCAL\n#endif", "alias.cl:2 tests MEMORY_LOCAL, which is never"),
        ("work_{memory}", "#if defined(MEMORY_IMAGE)\n#endif", "the macro for image memory is MEMORY_TEXTURE"),
        ("work_{memory}", "kernel void work_local() {}", "in alias.cl, rename work_local to work_shared"),
    ],
)
def test_a_source_that_uses_opencls_word_for_a_memory_type(warpsweep, name, source, message):
    warpsweep.write("alias.cl", source)
    config = changed('"kernel.cl", "name": "work"', f'"alias.cl", "name": "{name}"')
    assert message in refusal(warpsweep, config.replace('"shared"', '"local", "image"'), "--dry-run")


def test_a_source_may_define_opencls_word_itself(warpsweep):
    warpsweep.write("kernel.cl", "#define MEMORY_LOCAL MEMORY_SHARED\n#if MEMORY_LOCAL\n#endif")
    assert warpsweep.json("run", warpsweep.write("c.json", CLEAN), "--dry-run") == {"variants": 1}


def test_a_parameter_that_nothing_reads_draws_a_warning(warpsweep):
    names = ["UNROL", "SPARE", "UNLISTED", "IN_CODE", "IN_OPTION", "IN_GRID"]
    config = warpsweep.study(
        "UNROLL + UNLISTED + IN_CODE + WIDTH;",
        kernel={"file": "kernel.cl", "name": "work", "options": "-DWIDTH=IN_OPTION", "macros": names[:2] + names[3:]},
        parameters=dict.fromkeys(names, "[1, 2]") | {"FIXED": 1},
        let={"threads": "n * IN_GRID"},
        global_size="threads",
    )
    done = warpsweep("run", config, "--dry-run")
    assert (done.returncode, done.stdout) == (0, "64 variants\n")
    assert [line.split("nothing reads the parameter ")[1] for line in done.stderr.splitlines()] == [
        "'UNROL', so its value changes nothing; did you mean 'UNROLL'?",
        "'SPARE', so its value changes nothing",
        "'UNLISTED', so its value changes nothing; it is no macro, so list it in kernel.macros",
    ]


def test_too_much_generated_data_is_deleted_once_no_run_uses_it(warpsweep):
    warpsweep.environment["XDG_CACHE_HOME"] = str(warpsweep.folder)
    old = warpsweep.write("warpsweep/generated/old", "")

    def survives(size):
        os.truncate(old, size)
        warpsweep.json("run", ROOT / "tests/data/t1/ramp.json", "--dry-run")
        return old.exists()

    assert survives(2**30)
    with warpsweep.write("warpsweep/generated.lock", "").open() as other_run:
        fcntl.flock(other_run, fcntl.LOCK_SH)
        assert survives(2**32 + 1)
    assert not survives(2**32 + 1)


@pytest.mark.parametrize(
    ("work_group", "shapes"),
    [
        ("8 * TILE", ["32", "64"]),
        (["TILE", "16x1"], ["4", "16", "8", "16"]),
        ("[TILE, 3 * TILE]", ["4", "12", "8", "24"]),
    ],
)
def test_a_work_group_may_be_an_expression(warpsweep, cpu, work_group, shapes):
    config = warpsweep.study("if (i < n) out[i] = in[i];", parameters={"TILE": [4, 8]}, work_group=work_group)
    sweep = warpsweep.sweep(config, device=cpu)
    assert [(row["status"], row["work_group"]) for row in sweep.rows] == [("ok", shape) for shape in shapes]
