"""Tries the sweep's winners in the program, and launches those that `tune` confirmed."""

import atexit
import os
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from .call import Call, digest
from .library import Launched
from .records import Config, GridTally, Groups, Trials, orders, write_tallies
from .task import Task

# After this time, only the first and last calls of the grids that matter are tried.
TRIALS_S = 4
MOST_SIZES = 4096


@dataclass
class Grid:
    """The calls of one kernel with one grid."""

    configs: list[dict[str, Any]]
    expected_calls: int
    matters: bool
    tally: GridTally
    calls: int = 0
    calls_by_sizes: Counter[str] = field(default_factory=Counter)

    def count(self, call: Call) -> tuple[str, int]:
        """Gives its sizes, and its number among the calls with those."""
        sizes = call.sizes(self.configs[0]["values"])
        self.calls += 1
        # A seed makes every call another.
        if sizes in self.calls_by_sizes or len(self.calls_by_sizes) < MOST_SIZES:
            self.calls_by_sizes[sizes] += 1
        return sizes, self.calls_by_sizes[sizes]


class Swapping(Task):
    def __init__(self) -> None:
        self.grids: dict[tuple[str, Groups], Grid] = {}
        for part in orders().parts:
            for each in part["grids"]:
                tally = GridTally(part["id"], tuple(each["groups"]), [Trials() for _ in part["configs"]])
                grid = Grid(part["configs"], each["launches"], each["matters"], tally)
                self.grids.setdefault((part["configs"][0]["call"], tally.groups), grid)
        self.sources = {name.split("-")[0] for name, _ in self.grids}
        self.spent_s = 0.0
        self.process = os.getpid()
        atexit.register(self.write)

    def concerns(self, source: str) -> bool:
        return digest(source) in self.sources

    def grid_of(self, call: Call) -> Grid | None:
        return self.grids.get((call.name(), call.groups()))

    def write(self) -> None:
        called = [grid for grid in self.grids.values() if grid.calls > 0]
        if called and os.getpid() == self.process:
            with suppress(OSError):
                write_tallies([grid.tally for grid in called])

    def run_trial(self, call: Call, grid: Grid, is_timed: bool) -> None:
        from .copies import Likeness
        from .trial import can_try, try_configs

        open_ones = [
            (each["values"], trials)
            for each, trials in zip(grid.configs, grid.tally.trials, strict=True)
            if not trials.has_failed()
        ]
        if not open_ones or not can_try(call):
            return
        start_s = time.monotonic()
        grid.tally.is_in_trial = True  # It stays set after a fault.
        self.write()
        outcomes = try_configs(call, [config for config, _ in open_ones], is_timed)
        grid.tally.is_in_trial = False
        for (config, trials), outcome in zip(open_ones, outcomes, strict=False):
            if outcome.likeness == Likeness.ROUNDED and orders().task == "apply" and grid.configs[0]["is_exact"]:
                outcome.likeness = Likeness.DIFFERENT
            grid.tally.last_tried = grid.calls
            trials.tally.refused += outcome.likeness is None
            trials.tally.differed += outcome.likeness == Likeness.DIFFERENT
            sizes = call.sizes(config)
            if not outcome.likeness or not (outcome.is_telling or sizes in trials.sizes):
                continue
            trials.tally.agreed += 1
            trials.tally.own_ns += outcome.own_ns
            trials.tally.time_ns += outcome.time_ns
            trials.is_exact &= outcome.likeness == Likeness.EXACT
            trials.sizes += [sizes] if sizes not in trials.sizes else []
        self.write()
        self.spent_s += time.monotonic() - start_s


class Confirmation(Swapping):
    def before(self, call: Call) -> Config | None:
        grid = self.grid_of(call)
        if not grid:
            return None
        _, number = grid.count(call)
        is_first = grid.tally.last_tried == 0 and grid.calls.bit_count() == 1
        is_last = grid.calls == grid.expected_calls
        # Other processes may make some of the expected calls, so the last one need not be known as such.
        is_late = is_last or (grid.calls.bit_count() == 1 and self.spent_s < 3 * TRIALS_S)
        if (grid.matters and (is_first or is_late)) or (
            (is_last or number.bit_count() == 1) and self.spent_s < TRIALS_S
        ):
            self.run_trial(call, grid, is_timed=is_first or is_last)
        return None


class Application(Swapping):
    """A config is launched only at the sizes at which it was confirmed. It is checked again now and then."""

    def __init__(self) -> None:
        super().__init__()
        self.start_s = time.monotonic()
        self.changing: Grid | None = None

    def before(self, call: Call) -> Config | None:
        grid = self.grid_of(call)
        if not grid:
            return None
        sizes, number = grid.count(call)
        if sizes not in grid.configs[0]["sizes"]:
            return None
        has_time = self.spent_s < 1 + 0.05 * (time.monotonic() - self.start_s)
        if number == 1 or (number.bit_count() == 1 and has_time):
            self.run_trial(call, grid, is_timed=False)
        config: Config = grid.configs[0]["values"]
        self.changing = grid
        return None if grid.tally.trials[0].has_failed() or grid.tally.is_in_trial else config

    def after_change(self, launched: Launched | None) -> None:
        if self.changing and launched:
            self.changing.tally.changed_launches += 1
            self.changing.tally.changed_id = self.changing.tally.changed_id or launched.id()
