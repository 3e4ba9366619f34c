"""A heat map over the work-group's X and Y, or over the two other axes that vary most."""

import math
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from .canvas import FAILURE_COLOUR, Chart, conditions, new_figure
from .measures import Measure
from .model import Contest, Row, axis_order, grouped, ranked, representative
from .text import Value, format_figure, format_value, wrapped

SHAPE_AXES = ["work-group X (threads)", "work-group Y (threads)", "work-group Z (threads)"]
Cells = dict[tuple[Value, Value], Row]


def coordinates(row: Row) -> dict[str, Value]:
    return {**dict(zip(SHAPE_AXES, row.shape, strict=True)), **row["parameters"]}


def choose_axes(rows: Sequence[Row]) -> tuple[str, str] | None:
    table = pd.DataFrame([coordinates(row) for row in rows]).dropna(axis="columns")
    counts = {str(name): count for name, count in table.nunique().items() if count > 1}
    widest = sorted(counts, key=lambda name: -counts[name])[:2]
    for pair in SHAPE_AXES[:2], widest:
        if len(pair) == 2 and all(name in counts for name in pair) and len(table[pair].drop_duplicates()) >= 6:
            return pair[0], pair[1]
    return None


def draw_cells(
    axes: Axes, cells: Cells, xs: list[Value], ys: list[Value], measure: Measure, scale: Normalize
) -> AxesImage:
    values = {place: measure.value(row) for place, row in cells.items() if row.is_timed}
    grid = [[values.get((x, y), math.nan) for x in xs] for y in ys]
    colours = "viridis" if measure.is_rate else "viridis_r"
    image = axes.imshow(grid, colours, scale, origin="lower", aspect="auto", interpolation="nearest")
    has_room = len(xs) <= 14 and len(ys) <= 14
    places = {row: (xs.index(x), ys.index(y)) for (x, y), row in cells.items()}
    for row, (x, y) in places.items():
        if row.standing:
            is_first = row.standing == "fastest"
            outline = Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, linewidth=2.5 if is_first else 1, clip_on=False)
            outline.set_linestyle("-" if is_first else "--")
            axes.add_patch(outline)
        if has_room and row.is_timed:
            is_bright = (scale(measure.value(row)) >= 0.5) == measure.is_rate
            colour = "black" if is_bright else "white"
            axes.text(x, y, format_figure(measure.value(row)), ha="center", va="center", size=8, color=colour)
    for is_skipped, marker, colour in (False, "x", FAILURE_COLOUR), (True, "_", "grey"):
        marked = [
            p for row, p in places.items() if not row.is_timed and (row["status"] in ("ok", "skipped")) == is_skipped
        ]
        axes.scatter([x for x, _ in marked], [y for _, y in marked], 40 if has_room else 10, colour, marker=marker)
    for axis, ticks in (axes.xaxis, xs), (axes.yaxis, ys):
        shown = range(0, len(ticks), -(-len(ticks) // 14))
        axis.set_ticks(shown, [wrapped(format_value(ticks[index]), 12) for index in shown])
    return image


def heat_map(contest: Contest, measure: Measure) -> Chart | None:
    names, values = choose_axes(contest.rows), [measure.value(row) for row in ranked(contest.rows)]
    if not names or not values:
        return None
    xs, ys = (sorted({coordinates(row)[name] for row in contest.rows}, key=axis_order) for name in names)
    memories = grouped(contest.rows, lambda row: row.memory)
    columns = 2 if len(memories) > 1 and len(xs) <= 7 else 1
    height = 1 + min(5.0, 1.2 + 0.36 * len(ys)) * -(-len(memories) // columns)
    subtitle = f"{conditions([contest])}. Outline: fastest; dashed: tied; × failed; – skipped or not timed"
    figure, panels = new_figure(contest.title, subtitle, height, len(memories), columns, 9.5)
    cells: dict[str, Cells] = {}
    for memory, rows in memories.items():
        rivals = grouped(rows, lambda row: (coordinates(row)[names[0]], coordinates(row)[names[1]]))
        cells[memory] = {place: representative(members) for place, members in rivals.items()}
    shown = [measure.value(row) for panel in cells.values() for row in ranked(panel.values())]
    scale = Normalize(min(shown), max(shown))
    for axes, (memory, rows) in zip(panels, memories.items(), strict=True):
        image = draw_cells(axes, cells[memory], xs, ys, measure, scale)
        folded = ", best over the other axes" if len(cells[memory]) < len(rows) else ""
        axes.set(title=f"{memory} memory{folded}", xlabel=wrapped(names[0], 40), ylabel=wrapped(names[1], 30))
    figure.colorbar(image, ax=panels, label=wrapped(measure.axis_label, 24), aspect=30)
    return Chart("heatmap", contest.title, "Brighter is faster. A blank cell has no row.", figure)
