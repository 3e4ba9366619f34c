"""The occupancy model's curves, with measured speed laid over them."""

import json
import subprocess
from collections.abc import Callable

from matplotlib.artist import Artist

from .canvas import COLOURS, MARKERS, Chart, add_legend, conditions, memory_index, new_figure
from .model import Contest, Json, Row, grouped, labeller, ranked

# For each of the model's curves: its label, the divisor to that unit, and where a row stands on it.
RESOURCES: dict[str, tuple[str, int, Callable[[Row], float]]] = {
    "threads": ("work-group (threads)", 1, lambda row: row.threads),
    "registers": ("registers per thread", 1, lambda row: row["registers"]),
    "shared_bytes": ("shared memory per group (KiB)", 1024, lambda row: row["shared_bytes"]),
}


def model_curves(program: str, architecture: str | None, row: Row) -> Json:
    """Empty unless the model gives the row's own occupancy: a row does not record all that can limit it."""
    usage = [f"--work-group={row['work_group']}", f"--registers={row['registers']}", f"--shared={row['shared_bytes']}"]
    command = [program, "occupancy", "--json", f"--arch={architecture}", *usage]
    answers = json.loads(subprocess.run(command, capture_output=True, check=False).stdout).get("rows", [])
    return next((answer["curves"] for answer in answers if answer["occupancy"] == row["occupancy"]), {})


def occupancy_chart(contest: Contest, program: str) -> Chart | None:
    timed = ranked(contest.rows)
    rows = [row for row in timed if None not in (row["occupancy"], row["registers"], row["shared_bytes"])]
    if len(rows) < 2 or rows[0] is not timed[0]:
        return None
    best, is_crowded = rows[0], len(rows) > 200
    curves = model_curves(program, contest.card.device["architecture"], best)
    figure, panels = new_figure(f"{contest.title}: occupancy and speed", conditions([contest]), 3.7, 3, 3, 11)
    entries: dict[str, Artist] = {}
    for axes, (name, (label, divisor, place)) in zip(panels, RESOURCES.items(), strict=True):
        if points := curves.get(name):
            edges = [point[end] / divisor for point in points for end in ("first", "last")]
            shares = [100 * point["occupancy"] for point in points for _ in range(2)]
            legend = f"occupancy of {labeller(contest.rows)(best)}, with one resource varied"
            [entries[legend]] = axes.plot(edges, shares, color="#555555", linewidth=1.2)
        stands = sorted({(place(row) / divisor, 100 * row["occupancy"]) for row in rows})
        [entries["occupancy of a row"]] = axes.plot(
            *zip(*stands, strict=True), "_", color="black", markersize=11, zorder=3
        )
        for memory, members in grouped(rows, lambda row: row.memory).items():
            [entries[f"speed, {memory} memory"]] = axes.plot(
                [place(row) / divisor for row in members],
                [100 * best["median_us"] / row["median_us"] for row in members],
                MARKERS[memory_index(memory)],
                color=COLOURS[memory_index(memory)],
                markersize=2 if is_crowded else 5,
                alpha=0.4 if is_crowded else 0.85,
                rasterized=is_crowded,
            )
        axes.set(xlabel=label, ylim=(0, 105))
        axes.grid()
    panels[0].set_ylabel("occupancy (%), speed (% of the fastest)")
    add_legend(panels[-1], entries)
    caption = "Where speed does not follow occupancy, something else holds the kernel back."
    return Chart("occupancy", contest.title, caption, figure)
