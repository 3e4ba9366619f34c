#!/usr/bin/env python3
"""Measures what precompiled headers save on a kernel that includes CUB. It needs NVRTC, and no card."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from common import argument_parser, print_table

SOURCE = """#include <cub/block/block_reduce.cuh>
extern "C" __global__ void total(float* out) {
  const float sum = cub::BlockReduce<float, 128>().Sum(out[threadIdx.x * STRIDE]);
  if (threadIdx.x == 0) *out = sum;
}
"""
VARIANTS = 16


def seconds_for(program: str, source: str) -> float:
    config = {
        "kernel": {"file": "total.cu", "name": "total"},
        "parameters": {"STRIDE": f"range({VARIANTS})"},
        "work_group": 128,
        "groups": 1,
        "arguments": [{"name": "out", "type": "f32", "count": 4096, "role": "inout"}],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "total.cu").write_text(source)
        Path(folder, "total.json").write_text(json.dumps(config))
        start_s = time.perf_counter()
        command = [program, "occupancy", "total.json", "--arch", "h100"]
        subprocess.run(
            command, cwd=folder, env=os.environ | {"XDG_CACHE_HOME": folder}, capture_output=True, check=True
        )
        return time.perf_counter() - start_s


def main() -> None:
    program = str(Path(argument_parser(__doc__).parse_args().warpsweep).resolve())
    sources = {"precompiled": SOURCE, "not, since a #define comes first": "#define FIRST\n" + SOURCE}
    rows = ([name, f"{seconds_for(program, source):.1f} s"] for name, source in sources.items())
    print_table(["the header is", f"{VARIANTS} variants on {os.cpu_count()} cores"], rows)


if __name__ == "__main__":
    main()
