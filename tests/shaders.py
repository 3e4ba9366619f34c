"""Small shaders and their configs."""

from itertools import count

from conftest import find_device

ARRAYS = """
layout(binding = 0) buffer Out { float result[]; };
layout(binding = 1) buffer In { float source[]; };
layout(push_constant) uniform Values { int n; };
"""
OUTPUT = {"name": "out", "type": "f32", "count": "n", "role": "output"}
INPUT = {"name": "in", "type": "f32", "count": "n"}
SIZE = {"name": "n", "type": "i32", "value": "n"}
NUMBERS = count()


def shader(warpsweep, body, head=ARRAYS, shape="layout(local_size_x = 64) in;", **keys):
    """A study of a shader over `result`, `source` and `n`, whose body has `i` for its index."""
    file = f"shader{next(NUMBERS)}.comp"
    main = f"void main() {{\n  int i = int(gl_GlobalInvocationID.x);\n  {body}\n}}\n"
    warpsweep.write(file, f"// A comment.\n#version 450\n{head}\n{shape}\n{main}")
    config = {"name": file, "kernel": {"file": file}, "problem": {"n": 1000}, "work_group": [32], "global_size": "n"}
    return {**config, "arguments": [OUTPUT, INPUT, SIZE], **keys}


def sweep_of(warpsweep, device, studies, *arguments):
    """One run for all, since Mesa takes longer to start than to run them."""
    config = warpsweep.write("studies.json", {"studies": studies})
    # On a CPU, emptying the cache would take most of the test's time.
    on_mesa = device in (find_device("vulkan-cpu"), find_device("opengl-cpu"))
    return warpsweep.sweep(config, *arguments, *["--cache=warm"] * on_mesa, device=device)


def assert_outcomes(sweep, expected):
    """Each row's status, and words of its message."""
    assert len(sweep.rows) == len(expected), sweep.stderr
    for row, (status, words) in zip(sweep.rows, expected, strict=True):
        assert (row["status"], words in (row["message"] or "")) == (status, True), (row["study"], row["message"])
