"""An ordinary Triton program: a product of 4096² halves, or a softmax over their rows.

Given a config as JSON, it prints that one's time in µs by Triton's own timer. Given `autotune`, it lets Triton choose
among 36 configs, compiled on all cores, and prints the seconds that this took, the winner and whether it is right.
"""

import itertools
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import torch
import triton
import triton.language as tl

SIZE = 4096
OPTIONS = {"num_warps": [4, 8], "num_stages": [2, 3, 4]}
SPACES = {
    "product": {"BM": [64, 128], "BN": [64, 128, 256], **OPTIONS},
    "softmax": {"WIDTH": [512, 1024, 2048, 4096, 8192, 16384], **OPTIONS},
}


# Triton evaluates annotations, and takes none but its own.
def product(a, b, c, n, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):  # type: ignore[no-untyped-def]
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, n, BK):
        inner = start + tl.arange(0, BK)
        left = tl.load(a + rows[:, None] * n + inner[None, :])
        right = tl.load(b + inner[:, None] * n + columns[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.float16))


def softmax(a, c, n, WIDTH: tl.constexpr):  # type: ignore[no-untyped-def]
    at = tl.arange(0, WIDTH)
    row = tl.load(a + tl.program_id(0) * n + at, at < n, -float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row))
    tl.store(c + tl.program_id(0) * n + at, powers / tl.sum(powers), at < n)


def main(name: str, task: str = "") -> None:
    torch.manual_seed(0)
    a, b = (torch.randn(SIZE, SIZE, device="cuda", dtype=torch.half) for _ in range(2))
    c = torch.zeros_like(a)
    is_product = name == "product"
    kernel = triton.jit(product if is_product else softmax)
    arguments = (a, b, c, SIZE) if is_product else (a, c, SIZE)
    grid = (lambda meta: (SIZE // meta["BM"], SIZE // meta["BN"])) if is_product else (SIZE,)
    own = {"BM": 64, "BN": 64, "BK": 64} if is_product else {"WIDTH": SIZE}
    if task == "autotune":
        space = SPACES[name]
        values = [dict(zip(space, each, strict=True)) for each in itertools.product(*space.values())]
        configs = [triton.Config(each, each.pop("num_warps"), each.pop("num_stages")) for each in values]
        tuner = triton.autotune(configs, key=[])(kernel)
        fixed = {key: value for key, value in own.items() if key not in space}
        start = time.perf_counter()
        with ThreadPoolExecutor(os.cpu_count()) as pool, triton.AsyncCompileMode(pool):
            tuner.warmup(*arguments, grid=grid, **fixed)
        tuner[grid](*arguments, **fixed)
        print(json.dumps({"seconds": time.perf_counter() - start, "config": tuner.best_config.all_kwargs()}))
    elif task:
        config = own | json.loads(task)
        time_ms = triton.testing.do_bench(lambda: kernel[grid](*arguments, **config), return_mode="median")
        is_right = torch.allclose(c, a @ b, 1e-2, 1e-1) if is_product else torch.allclose(c, a.softmax(1), 1e-2, 1e-5)
        print(json.dumps({"time_us": 1000 * time_ms, "is_right": is_right}))
    else:
        kernel[grid](*arguments, **own)
        torch.cuda.synchronize()
        print(time.time(), file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
