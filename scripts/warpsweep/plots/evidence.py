"""The figures of how a verdict came about: each row's limits, time against energy, and a search's progress."""

import math
from itertools import accumulate

from .bars import LABEL_WIDTH
from .canvas import COLOURS, Chart, add_legend, conditions, label_log_axis, new_figure
from .measures import cost_measure, energy_measure, time_measure
from .model import Contest, contenders, labeller, ranked
from .text import wrapped

MOST_ROWS = 14


def limits_chart(contest: Contest) -> Chart | None:
    rows, label = [row for row in ranked(contest.rows) if row["limits"]], labeller(contest.rows)
    rows = rows[: MOST_ROWS - 1] + rows[MOST_ROWS - 1 :][-1:]
    shares = [
        {limit["name"]: 100 * limit["floor_us"] / row["median_us"] for limit in row["limits"][::-1]} for row in rows
    ]
    peaks = {name: max(each.get(name, 0) for each in shares) for each in shares for name in each}
    names = sorted((name for name in peaks if peaks[name] >= 5), key=lambda name: -peaks[name])[:10]
    if not names:
        return None
    labels = [wrapped(label(row), LABEL_WIDTH) for row in rows]
    height = 2 + (0.12 + 0.17 * max(text.count("\n") + 1 for text in labels)) * len(rows)
    title = f"{contest.title}: each limit, as a share of the row's time"
    figure, [axes] = new_figure(title, conditions([contest]), height, width=9.5)
    grid = [[each.get(name, math.nan) for name in names] for each in shares]
    axes.imshow(grid, "Blues", vmin=0, vmax=100, aspect="auto")
    for y, (row, each) in enumerate(zip(rows, shares, strict=True)):
        for x, name in enumerate(names):
            if name in each:
                weight, colour = "bold" if name == row["bound"] else "normal", "white" if each[name] > 55 else "black"
                words = f"{each[name]:.0f}%" + " ●" * (name == row["bound"])
                axes.text(x, y, words, ha="center", va="center", color=colour, fontweight=weight)
    axes.set_xticks(range(len(names)), [name.replace("_", "\n") for name in names])
    axes.set_yticks(range(len(rows)), labels)
    caption = "The leading rows and the slowest. Limits overlap, so they do not add up. ● marks the row's bound."
    return Chart("limits", contest.title, caption, figure)


def energy_chart(contest: Contest) -> Chart | None:
    rows = sorted((row for row in contenders(contest.rows) if row["energy_j"]), key=lambda row: row["median_us"])
    if len(rows) < 2:
        return None
    time, energy, label = time_measure([contest]), energy_measure([contest]), labeller(contest.rows)
    least = accumulate((row["energy_j"] for row in rows), min)
    front = [row for row, joules in zip(rows, least, strict=True) if row["energy_j"] == joules]
    figure, [axes] = new_figure(f"{contest.title}: time against energy", conditions([contest]), 5, width=9.5)
    entries = {}
    for name, members, look in (
        ("a row", rows, {"marker": ".", "linestyle": "", "color": COLOURS[7]}),
        ("no other row is better in both", front, {"marker": ".", "color": COLOURS[0]}),
        (f"the least time: {label(front[0])}", front[:1], {"marker": "D", "linestyle": "", "color": COLOURS[1]}),
        (f"the least energy: {label(front[-1])}", front[-1:], {"marker": "*", "linestyle": "", "color": COLOURS[2]}),
    ):
        [entries[name]] = axes.plot([*map(time.value, members)], [*map(energy.value, members)])
        entries[name].set(markersize=9 if len(members) < 200 else 2, **look)
    axes.set(xlabel=time.axis_label, ylabel=energy.axis_label)
    axes.grid()
    add_legend(axes, entries)
    return Chart("energy", contest.title, "Rows off the line lose in both.", figure)


def progress_chart(contest: Contest) -> Chart | None:
    """Only of a search: a whole sweep's order says nothing."""
    options = contest.card.results["options"]
    rows = [row for row in contenders(contest.rows) if row["measured_at_s"] is not None]
    is_search = options.get("search") == "guided" or options.get("budget") or options.get("time_budget_s")
    if not is_search or len(rows) < 2:
        return None
    rows.sort(key=lambda row: row["measured_at_s"])
    measure = cost_measure([contest])
    times_s, costs = [row["measured_at_s"] for row in rows], [*map(measure.value, rows)]
    figure, [axes] = new_figure(f"{contest.title}: the search's progress", conditions([contest]), 4.4, width=9.5)
    [tries] = axes.plot(times_s, costs, ".", color=COLOURS[7], markersize=4 if len(rows) < 500 else 1.5)
    [best] = axes.step(times_s, [*accumulate(costs, min)], where="post", color=COLOURS[0], linewidth=2)
    axes.set(xlabel="seconds since the search began", ylabel=measure.axis_label, yscale="log", xlim=(0, None))
    label_log_axis(axes.yaxis)
    axes.grid()
    add_legend(axes, {"a row": tries, "the best so far": best})
    return Chart("progress", contest.title, "A line that is still falling at its end asks for a larger budget.", figure)
