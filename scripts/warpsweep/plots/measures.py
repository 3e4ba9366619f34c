"""The quantity on a figure's axis."""

from collections.abc import Sequence
from dataclasses import dataclass

from .model import Contest, Row, ranked, rows_of


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    field: str
    divisor: float = 1

    @property
    def is_rate(self) -> bool:
        return self.field.endswith("_per_s")

    @property
    def axis_label(self) -> str:
        return f"{self.name} ({self.unit}), {'higher' if self.is_rate else 'lower'} is better"

    def value(self, row: Row) -> float:
        return float(row[self.field] / self.divisor)

    def interval(self, row: Row) -> tuple[float, float] | None:
        """The median's 95% interval. A rate's low end comes from the time's high end."""
        if not row["ci_low_us"] or not row["ci_high_us"]:
            return None
        low, high = row["ci_low_us"] / row["median_us"], row["ci_high_us"] / row["median_us"]
        value = self.value(row)
        return (value / high, value / low) if self.is_rate else (value * low, value * high)


BANDWIDTH = Measure("throughput", "GB/s", "gb_per_s")
ARITHMETIC = Measure("throughput", "GFLOP/s", "gflop_per_s")


def time_measure(contests: Sequence[Contest]) -> Measure:
    least_us = min((row["median_us"] for row in ranked(rows_of(contests))), default=1)
    units = [("s", 1e6), ("ms", 1e3), ("µs", 1)]
    unit, divisor = next((pair for pair in units if least_us >= pair[1]), ("ns", 1e-3))
    return Measure("median time", unit, "median_us", divisor)


def energy_measure(contests: Sequence[Contest]) -> Measure:
    least_j = min((row["energy_j"] for row in rows_of(contests) if row["energy_j"]), default=1)
    unit, divisor = ("J", 1) if least_j >= 1 else ("mJ", 1e-3)
    return Measure("energy", unit, "energy_j", divisor)


def cost_measure(contests: Sequence[Contest]) -> Measure:
    """What the verdicts go by."""
    timed = ranked(rows_of(contests))
    is_by_energy = timed and all(row["objective"] == "energy" and row["energy_j"] for row in timed)
    return energy_measure(contests) if is_by_energy else time_measure(contests)


def measure_for(contests: Sequence[Contest], wants_time: bool) -> Measure:
    """Throughput where rivals all do the same work; otherwise it would contradict the verdict, which is by time."""
    timed = ranked(rows_of(contests))
    if not wants_time and (cost := cost_measure(contests)).field == "energy_j":
        return cost
    rates = [(BANDWIDTH, "bytes"), (ARITHMETIC, "flops")]
    if all((row["flops"] or 0) > (row["bytes"] or 0) for row in timed):
        rates.reverse()
    for rate, work in rates:
        is_fair = all(len({row[work] for row in ranked(contest.rows)}) <= 1 for contest in contests)
        if timed and not wants_time and is_fair and all(row[rate.field] for row in timed):
            return rate
    return time_measure(contests)
