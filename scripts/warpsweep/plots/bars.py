"""One panel of bars, with their intervals, ties and failures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from .canvas import COLOURS, FAILURE_COLOUR
from .measures import Measure
from .model import Row, grouped
from .text import format_figure, wrapped

LABEL_WIDTH = 44
MARKS = {"fastest": "★ fastest", "tied": "☆ tied"}
READING = "Whiskers are 95% intervals of the median. ★ is the winner, and ☆ is tied with it."


def mark_of(row: Row) -> str | None:
    return "★ least energy" if row.standing == "fastest" and row["objective"] == "energy" else MARKS.get(row.standing)


@dataclass
class Bar:
    group: str
    series: str
    row: Row


def height_for(bars: Sequence[Bar]) -> float:
    lines = max(wrapped(bar.group, LABEL_WIDTH).count("\n") + 1 for bar in bars)
    return 1.4 + max(0.25, 0.19 * lines) * max(len(bars), 3)


def draw_bars(axes: Axes, bars: Sequence[Bar], series: Mapping[str, int], measure: Measure) -> dict[str, Patch]:
    """`series` gives each its place in the palette. Returns the legend's entries."""
    looks = {name: (COLOURS[i % len(COLOURS)], "//" * (i // len(COLOURS))) for name, i in series.items()}
    ticks, place, longest = {}, 0.0, 0.0
    for group, members in grouped(bars, lambda bar: bar.group).items():
        ticks[place + (len(members) - 1) / 2] = wrapped(group, LABEL_WIDTH)
        for bar in sorted(members, key=lambda bar: series[bar.series]):
            row, end = bar.row, 0.0
            if row.is_timed:
                end = value = measure.value(row)
                axes.barh(place, value, 0.9, color=looks[bar.series][0], hatch=looks[bar.series][1])
                if interval := measure.interval(row):
                    axes.plot(interval, [place, place], color="black", linewidth=1, marker="|", markersize=5)
                    end = max(value, interval[1])
                words = [format_figure(value), mark_of(row), row["disturbed"] and "(disturbed)"]
            else:
                words = ["×", row.outcome, len(series) > 1 and f"({wrapped(bar.series, 50, 1)})"]
            axes.annotate(
                " ".join(filter(None, words)),
                (end, place),
                xytext=(4, 0),
                textcoords="offset points",
                va="center",
                color="black" if row.is_timed else FAILURE_COLOUR,
                fontweight="bold" if row.standing == "fastest" else "normal",
            )
            place, longest = place + 1, max(longest, end)
        place += 0.5 if len(series) > 1 else 0.15
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(0, 1.3 * longest or 1), ylim=(place - 0.3, -0.8), xlabel=measure.axis_label)
    if not longest:
        axes.set_xticks([])
    axes.grid(axis="x")
    return {
        name: Patch(facecolor=looks[name][0], hatch=looks[name][1]) for name in sorted(series, key=series.__getitem__)
    }
