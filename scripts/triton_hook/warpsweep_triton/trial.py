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
from .library import ignored_launches, ignored_ns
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
        not torch.cuda.is_current_stream_capturing()
        and all(each.is_cuda for each in storages)
        and sum(each.untyped_storage().nbytes() for each in storages) <= orders().max_bytes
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

    def check(self, configs: list[Config], outcomes: list[Outcome], is_shuffled: bool) -> None:
        self.copies.reset(is_shuffled)
        self.copies.keep()
        own_ns = self.run(None, is_shuffled)
        is_telling = self.copies.likeness() != Likeness.EXACT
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
                outcome.likeness = min(outcome.likeness, self.copies.likeness())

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
    """Gives none where the device has no room for the copies."""
    outcomes = [Outcome() for _ in configs]
    torch.cuda.synchronize()
    try:
        with ignored_launches():
            trial = Trial(call)
            for is_shuffled in (False, True):
                trial.check(configs, outcomes, is_shuffled)
            if is_timed:
                trial.time(configs, outcomes)
    except torch.cuda.OutOfMemoryError:
        return []
    return outcomes
