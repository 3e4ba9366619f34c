"""The figures that come from a probe: the roofline, and latency against footprint."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.ticker import FuncFormatter, NullLocator

from .canvas import COLOURS, MARKERS, Chart, add_legend, label_log_axis, new_figure
from .model import Contest, Row, grouped, ranked
from .reading import Profile
from .text import format_bytes, format_figure

SLOPES = {"dram": ("DRAM", "-"), "l2": ("last-level cache", "--"), "shared": ("shared memory", ":")}
ROOFS = {"fp32": "-", "fp64": "--", "fp16": ":"}


def roofline_points(contests: Sequence[Contest]) -> dict[str, list[Row]]:
    """For each study, the winners of its problems that state both their bytes and their operations."""
    winners = [row for contest in contests for row in ranked(contest.rows)[:1]]
    return grouped((row for row in winners if row["bytes"] and row["gflop_per_s"]), lambda row: str(row["study"]))


def roofline_chart(profile: Profile, contests: Sequence[Contest]) -> Chart | None:
    slopes = {name: profile.ceilings[name].value for name in SLOPES if name in profile.ceilings}
    roofs = {name: profile.ceilings[name].value for name in ROOFS if name in profile.ceilings}
    if not slopes or not roofs:
        return None
    points = roofline_points(contests)
    intensities = [row["flops"] / row["bytes"] for rows in points.values() for row in rows]
    ridges = [roof / slope for roof in roofs.values() for slope in slopes.values()]
    left, right = min(0.1, *ridges, *intensities) / 2, 4 * max(ridges + intensities)
    height = max(5.0, 2.4 + 0.3 * len(points))
    figure, [axes] = new_figure("Roofline, from measured ceilings", profile.label, height, width=9.5)
    axes.set(xscale="log", yscale="log", xlim=(left, right))
    entries: dict[str, Artist] = {}
    for name, rate in slopes.items():
        title, stroke = SLOPES[name]
        ends = [left, max(roofs.values()) / rate]
        [line] = axes.plot(ends, [rate * end for end in ends], stroke, color=COLOURS[0])
        entries[f"{title}, {format_figure(rate)} GB/s"] = line
    for name, rate in roofs.items():
        [line] = axes.plot([rate / max(slopes.values()), right], [rate, rate], ROOFS[name], color="black")
        entries[f"{name}, {format_figure(rate)} GFLOP/s"] = line
    for index, (study, rows) in enumerate(points.items()):
        [entries[study]] = axes.plot(
            [row["flops"] / row["bytes"] for row in rows],
            [row["gflop_per_s"] for row in rows],
            MARKERS[index % len(MARKERS)],
            color=COLOURS[1 + index % (len(COLOURS) - 1)],
            markeredgecolor="black",
        )
    axes.set(xlabel="arithmetic intensity (FLOP per byte)", ylabel="throughput (GFLOP/s)")
    label_log_axis(axes.xaxis)
    label_log_axis(axes.yaxis)
    axes.grid()
    add_legend(axes, entries)
    caption = "A point is the fastest row of a problem. Only a study that states both bytes and flops has points."
    return Chart("roofline", profile.label, caption, figure)


def latency_chart(profiles: Sequence[Profile]) -> Chart | None:
    profiles = [profile for profile in profiles if profile.latency_ns]
    if not profiles:
        return None
    figure, [axes] = new_figure("Latency of one load, by the size of the data", "", 4.4, width=9.5)
    entries: dict[str, Artist] = {}
    for index, profile in enumerate(profiles):
        look = index % len(COLOURS)
        label = profile.label + f" #{index + 1}" * (profile.label in entries)
        sizes, times = zip(*sorted(profile.latency_ns.items()), strict=True)
        [entries[label]] = axes.plot(sizes, times, color=COLOURS[look], marker=MARKERS[look], fillstyle="none")
    if len(profiles) == 1:
        for size, time_ns in profiles[0].levels_ns.items():
            words = f"{format_figure(time_ns)} ns"
            axes.annotate(words, (size, time_ns), xytext=(-4, 7), textcoords="offset points", ha="right")
    axes.set_xscale("log", base=4)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: format_bytes(size)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="footprint", ylabel="latency (ns)", ylim=(0, 1.12 * axes.dataLim.ymax))
    axes.grid()
    add_legend(axes, entries)
    return Chart("latency", "", "Each plateau is a level of the memory hierarchy.", figure)
