"""The built-in studies at small sizes: their settings, their answers in NumPy, and a mistake for each kernel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


def scramble(words, salt):
    return (words ^ words >> 15) * np.uint32(0x2C1B3C6D) + np.asarray(salt, np.uint32)


def scrambled(words, salt, rounds):
    for _ in range(rounds):
        words = scramble(words, salt)
    return words


def wrapped_sum(words):
    return words.sum(dtype=np.uint32)


# Each of these takes a loader of saved arrays and the problem, and returns what was computed and what is right.


def stream(saved, operation, n):
    a, b, out = (saved(name).astype(np.float64) for name in ("a", "b", "out"))
    if operation == "dot":
        return out.sum(), a @ b
    return out, {"copy": a, "scale": 0.4 * a, "add": a + b, "triad": a + 0.4 * b}[operation]


def transpose(saved, rows, columns):
    return saved("out"), saved("in").T


def gemm(saved, m, n, k):
    return saved("c"), saved("a").astype(np.float64) @ saved("b")


def reduce(saved, n):
    return saved("total")[0], wrapped_sum(saved("in"))


def histogram(saved, data, n):
    return saved("bins"), np.bincount(saved("in"), minlength=256)


def bitonic(saved, n):
    return saved("keys"), np.sort(saved("keys.before"))


def convolution(saved, width, height, radius):
    side = (2 * radius + 1,) * 2
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(saved("image"), radius, "edge"), side)
    return saved("out"), np.einsum("yxij,ij->yx", windows.astype(np.float64), saved("weights").reshape(side))


def pitch(saved, width, height):
    return saved("out"), 2 * saved("in")


def copy(saved, **problem):
    return saved("out"), saved("in")


def banks(saved, n, reads):
    return saved("out"), np.arange(n, dtype=np.uint32) + np.uint32(reads) * np.resize(saved("in"), n)


def barrier_cost(saved, load, n, rounds):
    token = np.ones(1, np.uint32)
    for turn in range(rounds):
        token = scramble(token, turn)
    return saved("out"), token + np.arange(n, dtype=np.uint32)


def divergence(saved, n, rounds):
    elements = np.arange(n, dtype=np.uint32)
    return saved("out"), scrambled(elements, elements % 8 + 1, rounds)


def sort_six(saved, n, rounds):
    keys = saved("in")
    for _ in range(rounds):
        keys = np.sort(scramble(keys, np.arange(6)[:, None]), axis=0)
    return saved("out"), keys


def register_cap(saved, n, words, rounds):
    state = np.arange(n * words, dtype=np.uint32).reshape(n, words)
    for i in list(range(words)) * rounds:
        state[:, i] = scramble(state[:, i], state[:, (i + 1) % words])
    return saved("out"), state.sum(axis=1, dtype=np.uint32)


def latency_hiding(saved, n):
    return wrapped_sum(saved("sums")), wrapped_sum(saved("in"))


def atomics(saved, n, adds):
    totals = saved("totals")
    expected = np.zeros_like(totals)
    for turn in range(adds):
        np.add.at(expected, np.arange(n) % totals.size, saved("in") + np.uint32(turn))
    return totals, expected


def overlap(saved, n, rounds):
    return saved("out"), scrambled(saved("in"), 1, rounds)


@dataclass
class Study:
    answer: Callable
    # Sizes that no shape divides, but that still fill a whole tile or chunk.
    awkward: str
    # Each is (file under kernels/, right text, wrong text, settings that choose variants which run it).
    mistakes: list[tuple[str, str, str, str]]


STUDIES = {
    "stream": Study(
        stream,
        "n=16411",
        [
            ("stream/stream.cl", "i < n; i += WG_X", "i < n - 1; i += WG_X", "operation=triad"),
            ("stream/stream.cl", "branch < 8", "branch < 7", "operation=dot"),
        ],
    ),
    "transpose": Study(
        transpose, "rows=67 columns=131", [("transpose/transpose.cl", "= tile[x][y]", "= tile[y][x]", "method=padded")]
    ),
    "gemm": Study(
        gemm,
        "m=21 n=70 k=19",
        [
            ("gemm/untiled.h", "i = 0; i < k", "i = 1; i < k", "method=private"),
            ("gemm/shared_tiles.h", "start < k; start", "start + DEPTH <= k; start", "method=shared_tiles"),
            ("gemm/register_tiles.h", "multiply(sums, operands + 1);", "", "method=double_buffered"),
        ],
    ),
    "reduce": Study(reduce, "n=33001", [("reduce/reduce.cl", " + quad.w", "", "method=tree ITEMS=8")]),
    "histogram": Study(
        histogram, "n=9001", [("histogram/histogram.cl", "i < n; i +=", "i < n - 1; i +=", "method=shared")]
    ),
    "bitonic": Study(
        bitonic,
        "n=601",
        [
            ("bitonic/network.h", "mirrors && bit == bits - 1", "false", "method=registers KEY_BITS=3"),
            (
                "bitonic/merge_path.h",
                "runs.place - 1 - middle",
                "runs.place - middle - 3",
                "method=merge_path KEY_BITS=3 n=9001",
            ),
        ],
    ),
    "convolution": Study(
        convolution,
        "width=261 height=19",
        [("convolution/convolution.cl", "tap < SIDE", "tap < SIDE - 1", "COLUMNS=1 filter=global")],
    ),
    "pitch": Study(pitch, "width=131 height=11", [("pitch/pitch.cl", "*= 2", "*= 3", "WIDTH=4")]),
    "coalescing": Study(copy, "n=2051", [("coalescing.cl", "? in[places[item]]", "? in[places[0]]", "")]),
    "banks": Study(banks, "n=301 reads=35", [("banks/banks.cl", "i = 0; i < reads", "i = 1; i < reads", "")]),
    "barrier/cost": Study(
        barrier_cost, "n=301 rounds=2", [("barrier/cost.cl", "(token, turn)", "(token, 0)", "load=full")]
    ),
    "barrier/divergence": Study(divergence, "n=601 rounds=5", [("barrier/divergence.cl", "WAY(7)", "", "")]),
    "registers/sort": Study(sort_six, "n=301 rounds=3", [("registers/sort.cl", "ORDER(0, 3) ", "", "method=network")]),
    "registers/cap": Study(register_cap, "n=131 rounds=2", [("registers/cap.cl", "(i + 1) %", "(i + 2) %", "")]),
    "latency-hiding": Study(latency_hiding, "n=1301", [("latency-hiding/read.cl", " + quad.w", "", "LOADS=4")]),
    "atomics": Study(atomics, "n=301 adds=3", [("atomics/atomics.cl", "amount + i", "amount", "")]),
    "transfer/copy": Study(copy, "n=1031", [("transfer/mapped.cl", "i < n;", "i < n - 1;", "host=mapped")]),
    "transfer/overlap": Study(overlap, "n=4099 rounds=3", [("transfer/overlap.cl", "i >= end", "i >= end - 1", "")]),
}

# These sizes reach the paths that the awkward ones cannot: whole aligned tiles, and many stages of a sort.
OTHER_PATHS = [
    ("gemm", "m=256 n=256 k=48 method=double_buffered"),
    ("convolution", "width=392 height=200 COLUMNS=4"),
    ("histogram", "n=200003 method=private_copies"),
    ("bitonic", "n=70001,2"),
]


def settings(*texts):
    """`--set` arguments from texts such as "m=45 n=70". A name's last setting holds, where `--set` would keep both."""
    by_name = {setting.split("=")[0]: setting for text in texts for setting in text.split()}
    return [word for setting in by_name.values() for word in ("--set", setting)]
