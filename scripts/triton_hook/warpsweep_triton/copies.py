"""Copies of a call's tensors, on which configs are tried. The program's own are only read."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import torch

GUARD_BYTES = 1 << 20
GUARD_VALUE = 0x5A
ALIGNMENT = 512
PIECE_VALUES = 1 << 24
# Of a value, or of the mean of those that differ. The sweep has judged the config against measured noise already.
ROUNDING = {torch.bfloat16: 2**-6, torch.float16: 2**-9, torch.float32: 2**-12, torch.float64: 2**-36}
# Beyond this share of a value, a difference must also be small beside what the launch changed.
LAST_PLACES = {torch.bfloat16: 2**-7, torch.float16: 2**-10, torch.float32: 2**-20, torch.float64: 2**-44}
SHARE_OF_UPDATE = 2**-6
BITS = {2: torch.int16, 4: torch.int32, 8: torch.int64}


class Likeness(IntEnum):
    DIFFERENT = 0
    ROUNDED = 1
    EXACT = 2


class StorageCopy:
    """Of all that some tensors share, between guard zones."""

    def __init__(self, tensors: list[Any]) -> None:
        storage, device = tensors[0].untyped_storage(), tensors[0].device
        self.address = storage.data_ptr()
        self.original = torch.empty(0, dtype=torch.uint8, device=device).set_(storage)
        self.start = GUARD_BYTES + self.address % ALIGNMENT
        self.end = self.start + storage.nbytes()
        self.now = torch.empty(self.end + GUARD_BYTES, dtype=torch.uint8, device=device)
        self.wanted = torch.empty_like(self.now)
        self.turn = 0
        dtype = tensors[0].dtype
        is_plain = all(each.dtype == dtype for each in tensors) and (self.start | self.end) % dtype.itemsize == 0
        self.floats = dtype if is_plain and dtype in ROUNDING else None

    def view_like(self, tensor: Any) -> Any:
        offset = (self.start + tensor.data_ptr() - self.address) // tensor.element_size()
        view = torch.empty(0, dtype=tensor.dtype, device=tensor.device)
        return view.set_(self.now.untyped_storage(), offset, tensor.shape, tensor.stride())

    def start_data(self, turn: int) -> Any:
        """With its floats moved round by so many places."""
        return self.original.roll(turn * self.floats.itemsize) if self.floats and turn else self.original

    def reset(self, turn: int) -> None:
        self.turn = turn
        self.now.fill_(GUARD_VALUE)
        self.now[self.start : self.end] = self.start_data(turn)

    def likeness(self, heeds_update: bool) -> Likeness:
        if torch.equal(self.now, self.wanted):
            return Likeness.EXACT
        guards = (slice(self.start), slice(self.end, None))
        if not self.floats or not all(torch.equal(self.now[each], self.wanted[each]) for each in guards):
            return Likeness.DIFFERENT
        sides = self.now[self.start : self.end], self.wanted[self.start : self.end], self.start_data(self.turn)
        pieces = zip(*(each.view(self.floats).split(PIECE_VALUES) for each in sides), strict=True)
        is_near = all(differ_by_rounding(found, wanted, old if heeds_update else None) for found, wanted, old in pieces)
        return Likeness.ROUNDED if is_near else Likeness.DIFFERENT


def differ_by_rounding(found: Any, wanted: Any, old: Any) -> bool:
    """`old` is the data before the launch, or None."""
    bits, dtype = BITS[wanted.element_size()], wanted.dtype
    unequal = (found.view(bits) != wanted.view(bits)) & ~(found.isnan() & wanted.isnan())
    found, wanted = found[unequal].double(), wanted[unequal].double()
    gaps, sizes = (found - wanted).abs(), at_least_usual(wanted.abs())
    allowed = ROUNDING[dtype] * sizes
    if old is not None:
        updates = at_least_usual((wanted - old[unequal].double()).abs().nan_to_num(torch.inf))
        allowed = torch.minimum(allowed, torch.maximum(SHARE_OF_UPDATE * updates, LAST_PLACES[dtype] * sizes))
    return bool((gaps.isfinite() & (gaps <= allowed)).all())


def at_least_usual(sizes: Any) -> Any:
    """A sum that cancels keeps the rounding of its terms."""
    return torch.maximum(sizes, sizes.mean())


def storages_of(arguments: Sequence[Any]) -> dict[int, list[Any]]:
    storages: dict[int, list[Any]] = {}
    for each in arguments:
        if isinstance(each, torch.Tensor) and each.numel() > 0:
            storages.setdefault(each.untyped_storage().data_ptr(), []).append(each)
    return storages


class Copies:
    def __init__(self, arguments: Sequence[Any]) -> None:
        storages = {address: StorageCopy(tensors) for address, tensors in storages_of(arguments).items()}
        self.storages = list(storages.values())
        self.arguments = [
            storages[each.untyped_storage().data_ptr()].view_like(each)
            if isinstance(each, torch.Tensor) and each.numel() > 0
            else each
            for each in arguments
        ]

    def reset(self, is_shuffled: bool) -> None:
        """Shuffled, no output holds the right values of the launch before, and no input leaves its range."""
        for number, storage in enumerate(self.storages):
            storage.reset(1 + 6 * number if is_shuffled else 0)

    def keep(self) -> None:
        for storage in self.storages:
            storage.wanted.copy_(storage.now)

    def have_changed(self) -> bool:
        return not all(torch.equal(storage.now, storage.wanted) for storage in self.storages)

    def likeness(self, heeds_update: bool) -> Likeness:
        """To what was kept."""
        return min((storage.likeness(heeds_update) for storage in self.storages), default=Likeness.EXACT)
