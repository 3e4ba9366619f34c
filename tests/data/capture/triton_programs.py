"""Triton programs as people write them. The first argument chooses one, and each prints whether it was right."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


@triton.heuristics({"IS_EVEN": lambda values: values["n"] % values["BLOCK"] == 0})
@triton.jit
def scale(x, n, BLOCK: tl.constexpr, IS_EVEN: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    if IS_EVEN:
        tl.store(x + at, tl.load(x + at) * 2)
    else:
        tl.store(x + at, tl.load(x + at, at < n) * 2, at < n)


@triton.jit
def partial_sums(x, sums, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(sums + tl.program_id(0), tl.sum(tl.load(x + at, at < n, 0.0)))


@triton.jit
def softmax(x, y, n, WIDTH: tl.constexpr):
    """Right only where WIDTH >= n."""
    at = tl.arange(0, WIDTH)
    row = tl.load(x + tl.program_id(0) * n + at, at < n, -float("inf")).to(tl.float32)
    row = tl.exp(row - tl.max(row))
    tl.store(y + tl.program_id(0) * n + at, row / tl.sum(row), at < n)


@triton.jit
def through_table(table, BLOCK: tl.constexpr):
    at = tl.load(table).to(tl.pointer_type(tl.float32)) + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(at, tl.load(at) + 1)


def blocks_for(n):
    return lambda meta: (triton.cdiv(n, meta["BLOCK"]),)


def random(*shape):
    return torch.randn(*shape, device="cuda")


def sums(n):
    x, y, out = random(n), random(n), torch.empty(n, device="cuda")
    for _ in range(10):
        add[blocks_for(n)](x, y, out, n, BLOCK=64)  # The launch of add.
    return torch.equal(out, x + y)


def graph(n):
    x, y, out = random(n), random(n), torch.empty(n, device="cuda")
    add[blocks_for(n)](x, y, out, n, BLOCK=64)
    recorded = torch.cuda.CUDAGraph()
    with torch.cuda.graph(recorded):
        add[blocks_for(n)](out, y, x, n, BLOCK=64)
    for _ in range(9):
        recorded.replay()
    return torch.equal(x, out + y)


def traps(n):
    """Its size is even for the own block alone. The host expects a sum for each block. A table hides an output."""
    n += 64
    whole = random(n + 4096)
    start = whole.clone()
    parts, counts = torch.zeros(n // 64, device="cuda"), torch.zeros(n, device="cuda")
    table = torch.tensor([counts.data_ptr()], device="cuda")
    for _ in range(4):
        scale[blocks_for(n)](whole[:n], n, BLOCK=64)
        partial_sums[blocks_for(n)](whole, parts, n, BLOCK=64)
        through_table[blocks_for(n)](table, BLOCK=64)
    start[:n] *= 16
    return (
        torch.equal(whole, start)
        and torch.allclose(parts, start[:n].view(-1, 64).sum(1), 1e-4, 1e-3)
        and counts.max() == 4
    )


def rows(n, widths=()):
    x = random(n // 4096, 4096)
    y = torch.zeros_like(x)
    listed = triton.autotune([triton.Config({"WIDTH": width}, 32) for width in widths], key=["n"])(softmax)
    for _ in range(10):
        listed[(len(x),)](x, y, 4096) if widths else softmax[(len(x),)](x, y, 4096, 4096, num_warps=32)
    return torch.allclose(y, x.softmax(1))


def compiled(n):
    def normalized(x):
        return (x * x.square().mean(1, keepdim=True).rsqrt()).t().contiguous().sin()

    x = random(n // 256, 256)
    fast = torch.compile(normalized)
    for _ in range(20):
        out = fast(x)
    return torch.allclose(out, normalized(x), 1e-3, 1e-4)


PROGRAMS = {
    "sums": sums,
    "graph": graph,
    "traps": traps,
    "rows": rows,
    "right_list": lambda n: rows(n, (4096, 8192)),
    "wrong_list": lambda n: rows(n, (1024, 4096)),
    "compiled": compiled,
}
if __name__ == "__main__":
    torch.manual_seed(0)
    print(bool(PROGRAMS[sys.argv[1]](int(sys.argv[2]))))
