"""Runs a call with its own config and with others, from the same data."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from .call import Call
from .copies import Copies, Likeness, storages_of
from .library import ignored_launches, ignored_ns, wait_until_idle
from .records import Config, orders


@dataclass
class Outcome:
    likeness: Likeness | None = Likeness.EXACT  # None where the config cannot be launched.
    is_telling: bool = False  # The program's own config changed some data.
    own_ns: int = 0
    time_ns: int = 0


def can_try(call: Call) -> bool:
    storages = [tensors[0] for tensors in storages_of(call.arguments).values()]
    return (
        all(each.is_cuda for each in storages)
        and sum(each.untyped_storage().nbytes() for each in storages) <= orders().max_bytes
        and wait_until_idle()
    )


@contextmanager
def deadline(limit_s: float) -> Iterator[None]:
    """A kernel that hangs ends in no other way."""
    timer = threading.Timer(limit_s, os.kill, (os.getpid(), signal.SIGKILL))
    if orders().task == "confirm":
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Trial:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.copies = Copies(call.arguments)

    def run(self, config: Config | None, is_shuffled: bool = False, limit_s: float = 1e6) -> int:
        """Gives its time in nanoseconds."""
        self.copies.reset(is_shuffled)
        torch.cuda.synchronize()
        before_ns = ignored_ns()
        self.call.launch(config, self.copies.arguments)
        with deadline(limit_s):
            torch.cuda.synchronize()
        return ignored_ns() - before_ns

    def check(self, configs: list[Config], outcomes: list[Outcome], is_shuffled: bool, heeds_update: bool) -> None:
        self.copies.reset(is_shuffled)
        self.copies.keep()
        own_ns = self.run(None, is_shuffled)
        is_telling = self.copies.have_changed()
        self.copies.keep()
        for config, outcome in zip(configs, outcomes, strict=True):
            outcome.is_telling |= is_telling
            if not outcome.likeness:
                continue
            try:
                self.run(config, is_shuffled, 20 + 200e-9 * own_ns)
            except Exception:
                torch.cuda.synchronize()  # After a fault this fails too.
                outcome.likeness = None
            else:
                outcome.likeness = min(outcome.likeness, self.copies.likeness(heeds_update))

    def time(self, configs: list[Config], outcomes: list[Outcome]) -> None:
        """The shortest of a few runs counts."""
        right = [(config, outcome) for config, outcome in zip(configs, outcomes, strict=True) if outcome.likeness]
        own_ns = self.run(None)
        for _ in range(4 if own_ns < 10_000_000 else 1):
            own_ns = min(own_ns, self.run(None))
            for config, outcome in right:
                time_ns = self.run(config)
                outcome.own_ns, outcome.time_ns = own_ns, min(outcome.time_ns or time_ns, time_ns)


def try_configs(call: Call, configs: list[Config], is_timed: bool) -> list[Outcome]:
    """Gives none where the call cannot be made on copies, as for lack of room. It raises only after a fault."""
    outcomes = [Outcome() for _ in configs]
    try:
        with ignored_launches():
            trial = Trial(call)
            is_confirming = orders().task == "confirm"
            shuffles = is_confirming and not call.may_index_by_floats()
            # Unshuffled, an output may hold the right values already, which then seem to be a tiny update.
            trial.check(configs, outcomes, is_shuffled=False, heeds_update=is_confirming and not shuffles)
            if shuffles:
                trial.check(configs, outcomes, is_shuffled=True, heeds_update=True)
            if is_timed:
                trial.time(configs, outcomes)
    except Exception:
        torch.cuda.synchronize()
        return []
    return outcomes
