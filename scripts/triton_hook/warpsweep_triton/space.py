"""Which other configs of a kernel to try. All are built at once, so the likeliest are chosen beforehand."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log2, prod

from .records import Config

WARPS = (1, 2, 4, 8, 16, 32)
STAGES = (2, 3, 4, 5)
# How often a block size is halved or doubled, by the number of block sizes.
STEPS = {1: range(-4, 7), 2: range(-2, 4), 3: range(-1, 3)}
# Beyond that a thread's values no longer fit in its registers, and the build takes long.
MOST_ITEMS_PER_THREAD = 128
MOST_LISTED = 200


@dataclass
class Space:
    own: Config
    blocks: dict[str, int] = field(default_factory=dict)  # The sizes that the grid follows, each with its limit.
    listed: list[Config] = field(default_factory=list)  # What the program's own autotuner may choose.
    has_stages: bool = False  # Only a loop around tl.dot is built in stages.

    def configs(self, most: int) -> list[Config]:
        """The listed ones, and then the likeliest others, up to `most` in all."""
        chosen = unique([self.own, *self.listed[:MOST_LISTED]])
        others = sorted(filter(self.fits_registers, self.neighbours()), key=self.oddness)
        return unique(chosen + others[: 2 * most])[1 : max(most + 1, len(chosen))]

    def neighbours(self) -> Iterator[Config]:
        steps = STEPS.get(len(self.blocks), range(2))
        axes = {
            name: [int(size) for step in steps if 1 <= (size := self.own[name] * 2.0**step) <= limit and size % 1 == 0]
            for name, limit in list(self.blocks.items())[:6]
        }
        axes |= {"num_warps": list(WARPS)} | ({"num_stages": list(STAGES)} if self.has_stages else {})
        # A constant that the grid does not follow may be a capacity, so it takes only the program's own values.
        constants = [{name: each[name] for name in each if name not in axes} for each in [self.own, *self.listed]]
        for fixed in unique(constants)[:8]:
            for values in itertools.product(*axes.values()):
                yield self.own | fixed | dict(zip(axes, values, strict=True))

    def items_per_thread(self, config: Config) -> float:
        return prod(config[name] for name in self.blocks) / (32 * config["num_warps"])

    def fits_registers(self, config: Config) -> bool:
        return self.items_per_thread(config) <= max(MOST_ITEMS_PER_THREAD, self.items_per_thread(self.own))

    def oddness(self, config: Config) -> float:
        """Blocks are more often too small than too large, and the warps grow more slowly than the blocks."""
        steps = [log2(config[name] / self.own[name]) for name in self.blocks]
        growth = sum(steps)
        warps = log2(config["num_warps"] / self.own["num_warps"])
        unmatched_warps = max(warps - max(growth, 0), min(growth, 0) - warps, 0)
        stages = config["num_stages"] - self.own["num_stages"]
        others = [name for name in config if name not in (*self.blocks, "num_warps", "num_stages")]
        return (
            sum(0.4 * step if step > 0 else -step for step in steps)
            + 0.4 * unmatched_warps
            + 0.4 * abs(warps - growth / 3)
            + (0.7 * stages if stages > 0 else -stages)
            + 0.5 * sum(config[name] != self.own[name] for name in others)
        )


def unique(configs: list[Config]) -> list[Config]:
    return list({tuple(sorted(each.items())): each for each in configs}.values())
