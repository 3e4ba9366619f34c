"""Lines over the size of the problem."""

import math
from collections.abc import Callable, Sequence
from itertools import islice

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from .canvas import COLOURS, FAILURE_COLOUR, MARKERS, Chart, add_legend, conditions, label_log_axis, new_figure
from .measures import Measure
from .model import Contest, Row, grouped, labeller, ranked, representative, rows_of
from .text import describe, format_value, wrapped

Line = dict[float, Row]


def size_axis(contests: Sequence[Contest]) -> str | None:
    """The numeric problem axis with the most values."""
    counts = {}
    for name in contests[0].problem:
        values = {contest.problem.get(name) for contest in contests}
        if len(values) > 1 and all(type(value) in (int, float) for value in values):
            counts[name] = len(values)
    return max(counts, key=counts.__getitem__, default=None)


def choose_lines(contests: Sequence[Contest], axis: str) -> dict[str, Line]:
    """One for each variant where the colours suffice; else for the best of each memory type; else for the best."""
    others = [name for name in contests[0].problem if len({contest.problem.get(name) for contest in contests}) > 1]
    has_cards = len({contest.card for contest in contests}) > 1

    def lines_by(variant: Callable[[Row], str]) -> dict[str, Line]:
        lines: dict[str, Line] = {}
        for contest in contests:
            rest = describe({name: value for name, value in contest.problem.items() if name in others and name != axis})
            for name, rows in grouped(contest.rows, variant).items():
                legend = ", ".join(filter(None, [contest.card.label * has_cards, rest, name]))
                lines.setdefault(legend, {})[float(contest.problem[axis])] = representative(rows)
        return lines

    label = labeller(rows_of(contests))
    for variant in lambda row: f"work-group {label(row)}", lambda row: f"fastest in {row.memory} memory":
        if len(lines := lines_by(variant)) <= len(COLOURS):
            return lines
    return lines_by(lambda _: "fastest")


def draw_line(axes: Axes, line: Line, index: int, value: Callable[[Row], float | None]) -> Artist:
    sizes = sorted(line)
    values = [value(line[size]) if line[size].is_timed else None for size in sizes]
    heights = [math.nan if height is None else height for height in values]
    return axes.plot(
        sizes, heights, color=COLOURS[index], marker=MARKERS[index], markersize=4 if len(sizes) < 50 else 1
    )[0]


def tick_measured_sizes(axes: Axes, sizes: list[float]) -> None:
    """As many of them as their labels leave room for."""
    places = axes.xaxis.get_transform().transform(sizes).ravel()
    ticks, last = {}, -math.inf
    for size, place in zip(sizes, places, strict=True):
        label = format_value(int(size) if size.is_integer() else size)
        if place - last >= (places[-1] - places[0]) * (len(label) + 2) / 64:
            ticks[size], last = label, place
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.xaxis.set_minor_locator(NullLocator())


def scale_axes(axes: Axes, sizes: list[float], name: str) -> None:
    # A log scale suits sizes that grow by a factor, which leaves the middle one well below the mean of the ends.
    is_geometric = 0 < 8 * sizes[0] <= sizes[-1] and sizes[(len(sizes) - 1) // 2] < 0.35 * sizes[-1]
    if is_geometric:
        axes.set_xscale("log")
    if is_geometric or len(sizes) <= 16:
        tick_measured_sizes(axes, sizes)
    low, high = axes.dataLim.intervaly
    if is_geometric and 0 < 30 * low < high:
        axes.set_yscale("log")
        label_log_axis(axes.yaxis)
    elif 0 < low <= high:
        axes.set_ylim(0, 1.08 * high)
    axes.set_xlabel(wrapped(name, 60))
    axes.grid()


def metric_reader(name: str) -> Callable[[Row], float | None]:
    return lambda row: row["metrics"].get(name, {}).get("value")


def sizes_chart(contests: Sequence[Contest], axis: str, measure: Measure) -> Chart:
    every_line = choose_lines(contests, axis)
    lines = dict(islice(every_line.items(), len(COLOURS)))
    units = {name: metric["unit"] for row in ranked(rows_of(contests)) for name, metric in row["metrics"].items()}
    subtitle = conditions(contests)
    if len(lines) < len(every_line):
        subtitle += f"; the first {len(lines)} lines of {len(every_line)}"
    figure, panels = new_figure(contests[0].study, subtitle, 4.6 + 2.6 * len(units), 1 + len(units), width=9.5)
    entries = {}
    for index, (label, line) in enumerate(lines.items()):
        entries[label] = draw_line(panels[0], line, index, measure.value)
        spans = {size: span for size, row in line.items() if row.is_timed and (span := measure.interval(row))}
        lows, highs = ([span[end] for span in spans.values()] for end in (0, 1))
        panels[0].vlines(list(spans), lows, highs, color=COLOURS[index], alpha=min(1, 0.02 + 50 / len(line)))
        for axes, name in zip(panels[1:], units, strict=True):
            draw_line(axes, line, index, metric_reader(name))
    names = [measure.axis_label, *(f"{name} ({unit})" if unit else name for name, unit in units.items())]
    for axes, name in zip(panels, names, strict=True):
        scale_axes(axes, sorted({float(contest.problem[axis]) for contest in contests}), axis)
        axes.set_ylabel(wrapped(name, 40))
    if gaps := sorted({row["problem"][axis] for row in rows_of(contests) if not row.is_timed}):
        on_axis = panels[0].get_xaxis_transform()
        [marks] = panels[0].plot(gaps, [0.02] * len(gaps), "x", color=FAILURE_COLOUR, transform=on_axis, scaley=False)
        entries["a row failed or was skipped"] = marks
    add_legend(panels[0], entries)
    return Chart("sizes", contests[0].study, "Upright strokes are 95% intervals of the median.", figure)
