"""Results as the figures need them. The program has already checked the documents and decided the verdicts."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .text import Value, describe, format_value

Json = dict[str, Any]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


@dataclass(eq=False)
class Row:
    fields: Json
    standing: str = ""  # "fastest" or "tied", where it had rivals.

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    @property
    def is_timed(self) -> bool:
        return self["status"] == "ok" and (self["median_us"] or 0) > 0

    @property
    def outcome(self) -> str:
        return "not timed" if self["status"] == "ok" and not self.is_timed else str(self["status"])

    @property
    def cost(self) -> float:
        """What the winner minimises."""
        return float((self["objective"] == "energy" and self["energy_j"]) or self["median_us"])

    @property
    def memory(self) -> str:
        return str(self["memory"] or "global")

    @property
    def shape(self) -> list[int]:
        return [*map(int, self["work_group"].split("x")), 1, 1][:3]

    @property
    def threads(self) -> int:
        return math.prod(self.shape)


def labeller(rows: Sequence[Row], with_memory: bool = True) -> Callable[[Row], str]:
    """Names a row by the axes on which these rows differ: "32x8 shared rows=4"."""
    values = grouped((pair for row in rows for pair in row["parameters"].items()), lambda pair: pair[0])
    varying = {name for name, pairs in values.items() if len(pairs) < len(rows) or len(set(pairs)) > 1}
    shows_memory = with_memory and len({row.memory for row in rows}) > 1

    def label(row: Row) -> str:
        parameters = describe(
            {name: value for name, value in row["parameters"].items() if name in varying and value != ""}
        )
        return " ".join(filter(None, [row["work_group"], row.memory * shows_memory, parameters]))

    return label


def ranked(rows: Iterable[Row]) -> list[Row]:
    """The timed rows, with the verdict's winner first."""
    return sorted((row for row in rows if row.is_timed), key=lambda row: (row.standing != "fastest", row.cost))


def contenders(rows: Iterable[Row]) -> list[Row]:
    """The ranked rows that could win: where any is verified, only those."""
    timed = ranked(rows)
    return [row for row in timed if row["verified"] != "none"] or timed


def representative(rows: Sequence[Row]) -> Row:
    """The fastest of the rows; where none was timed, one that failed, sooner than one that was skipped."""
    return (ranked(rows) or sorted(rows, key=lambda row: row["status"] in ("ok", "skipped")))[0]


def untimed_summary(rows: Iterable[Row]) -> str:
    counts = Counter(row.outcome for row in rows if not row.is_timed)
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())


def axis_order(value: Value) -> tuple[float, str]:
    return (math.inf, value) if isinstance(value, str) else (value, format_value(value))


@dataclass(eq=False)
class Card:
    """One device of one result."""

    device: Json
    results: Json
    label: str
    contests: list["Contest"] = field(default_factory=list)

    @property
    def caveats(self) -> list[str]:
        return (
            ["CPU timings"] * (not self.device["is_gpu"])
            + ["unfinished run"] * (not self.results["complete"])
            + ["replayed"] * bool(self.results.get("replayed"))
        )

    def question(self, study: str) -> str:
        return next((entry["description"] or "" for entry in self.results["studies"] if entry["name"] == study), "")


@dataclass(eq=False)
class Contest:
    """The rows that compete: those of one problem of one study on one card."""

    card: Card
    rows: list[Row]
    reason: str

    @property
    def study(self) -> str:
        return str(self.rows[0]["study"] or "")

    @property
    def problem(self) -> dict[str, Value]:
        return dict(self.rows[0]["problem"])

    @property
    def title(self) -> str:
        return f"{self.study} {describe(self.problem)}".strip()


def rows_of(contests: Iterable[Contest]) -> list[Row]:
    return [row for contest in contests for row in contest.rows]
