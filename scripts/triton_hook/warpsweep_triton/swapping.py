"""Tries the sweep's winners in the program, and launches those that `tune` confirmed."""

import atexit
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from .call import Call, digest
from .library import Launched
from .records import Config, GridTally, Groups, Trials, orders, write_tallies
from .task import Task

# After this time, only the first and last calls of the grids that matter are tried.
TRIALS_S = 4


@dataclass
class Grid:
    """The calls of one kernel with one grid."""

    configs: list[dict[str, Any]]
    expected_calls: int
    matters: bool
    tally: GridTally
    calls: int = 0
    last_tried: int = 0
    tried_sizes: set[str] = field(default_factory=set)

    def is_at_power_of_two(self) -> bool:
        return self.calls.bit_count() == 1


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

    def count(self, call: Call) -> Grid | None:
        grid = self.grids.get((call.name(), call.groups()))
        if grid:
            grid.calls += 1
        return grid

    def write(self) -> None:
        called = [grid for grid in self.grids.values() if grid.calls > 0]
        for grid in called:
            grid.tally.was_tried_late = 2 * grid.last_tried > grid.calls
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
            grid.last_tried = grid.calls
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
        grid = self.count(call)
        if not grid:
            return None
        sizes = call.sizes(grid.configs[0]["values"])
        is_first, is_last = grid.last_tried == 0 and grid.is_at_power_of_two(), grid.calls == grid.expected_calls
        is_due = is_first or is_last or grid.is_at_power_of_two() or sizes not in grid.tried_sizes
        # The graphs' launches are among those that are expected, so the last call may not be known as such.
        is_needed = grid.matters and (
            is_first or is_last or (grid.is_at_power_of_two() and self.spent_s < 3 * TRIALS_S)
        )
        if is_needed or (is_due and self.spent_s < TRIALS_S):
            grid.tried_sizes.add(sizes)
            self.run_trial(call, grid, is_timed=is_first or is_last)
        return None


class Application(Swapping):
    """A config is launched only at the sizes at which it was confirmed. It is checked again now and then."""

    def __init__(self) -> None:
        super().__init__()
        self.start_s = time.monotonic()
        self.changing: Grid | None = None

    def before(self, call: Call) -> Config | None:
        grid = self.count(call)
        config: Config = grid.configs[0]["values"] if grid else {}
        if not grid or call.sizes(config) not in grid.configs[0]["sizes"]:
            return None
        has_time = self.spent_s < 1 + 0.05 * (time.monotonic() - self.start_s)
        if grid.calls == 1 or (grid.is_at_power_of_two() and has_time):
            self.run_trial(call, grid, is_timed=False)
        self.changing = grid
        return None if grid.tally.trials[0].has_failed() or grid.tally.is_in_trial else config

    def after_change(self, launched: Launched | None) -> None:
        if self.changing and launched:
            self.changing.tally.changed_launches += 1
            self.changing.tally.changed_id = self.changing.tally.changed_id or launched.id()
