"""The look that all figures share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from .model import Contest, rows_of
from .text import wrapped

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#777777"]
MARKERS = "osD^vP<>"
FAILURE_COLOUR = "#A33B00"
MEMORY_TYPES = ["global", "shared", "constant", "texture", "private", "pinned", "managed"]


@dataclass
class Chart:
    kind: str
    subject: str
    caption: str
    figure: Figure


def use_style() -> None:
    matplotlib.rcdefaults()  # A user's matplotlibrc could send labels through TeX.
    matplotlib.rcParams["text.parse_math"] = False
    matplotlib.rc("font", size=9)
    matplotlib.rc("axes", axisbelow=True, titlesize=10, titlelocation="left")
    matplotlib.rc("axes.spines", top=False, right=False)
    matplotlib.rc("axes.formatter", useoffset=False, limits=(-9, 12))
    matplotlib.rc("grid", color="#E4E4E4")
    matplotlib.rc("savefig", dpi=130)
    matplotlib.rc("svg", fonttype="none", hashsalt="warpsweep")
    matplotlib.rc("pdf", fonttype=42)


def memory_index(memory: str) -> int:
    return MEMORY_TYPES.index(memory) if memory in MEMORY_TYPES else len(MEMORY_TYPES)


def conditions(contests: Sequence[Contest]) -> str:
    """What a figure must say of itself once it is pasted elsewhere."""
    cards = dict.fromkeys(contest.card for contest in contests)
    caches = sorted({row["cache"] for row in rows_of(contests) if row["cache"]})
    parts = [card.label for card in cards if len(cards) == 1] + [" and ".join(caches) + " cache"] * bool(caches)
    for caveat in sorted({caveat for card in cards for caveat in card.caveats}):
        labels = [card.label for card in cards if caveat in card.caveats]
        parts.append(caveat if len(labels) == len(cards) else f"{caveat}: {' and '.join(labels)}")
    return ", ".join(parts)


def new_figure(
    title: str,
    subtitle: str,
    height: float,
    panels: int = 1,
    columns: int = 1,
    width: float = 8.5,
    shares: Sequence[float] | None = None,
) -> tuple[Figure, list[Axes]]:
    """Sizes are in inches. `shares` divides the height between the lines of panels."""
    figure = Figure(figsize=(width, height), layout="constrained")
    lines = [wrapped(line, int(width * 11), 2) for line in (title, subtitle) if line]
    figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize=10.5)
    grid = figure.add_gridspec(-(-panels // columns), columns, height_ratios=shares)
    return figure, [figure.add_subplot(grid[index]) for index in range(panels)]


def add_legend(axes: Axes, entries: Mapping[str, Artist]) -> None:
    # The labels are set afterwards, since matplotlib drops one that starts with an underscore.
    blanks = [" "] * len(entries)
    legend = axes.legend(list(entries.values()), blanks, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set_text(wrapped(label, 30, 5))


def label_log_axis(axis: Axis) -> None:
    """Plain numbers, since matplotlib's own labels for a log scale are mathtext."""
    low, high = axis.get_view_interval()
    steps = (1,) if high / low > 1000 else (1, 2, 5) if high / low > 8 else range(1, 10)
    axis.set_major_locator(LogLocator(subs=list(steps)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.10g}"))
    axis.set_minor_formatter(NullFormatter())
