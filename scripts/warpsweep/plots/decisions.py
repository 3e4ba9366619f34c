"""The figures that say what a choice is worth: one variant for all sizes, each axis, and the gain over today's code."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .bars import LABEL_WIDTH
from .canvas import COLOURS, FAILURE_COLOUR, Chart, conditions, new_figure
from .model import Contest, Row, contenders, labeller, rows_of
from .text import Value, describe, format_figure, format_value, wrapped

MOST_LINES = 24


def ratio_figure(title: str, subtitle: str, lines: Sequence[tuple[str, float, str]], quantity: str) -> Axes:
    """A bar for each name, value and remark. An infinite value has only its remark."""
    names = [wrapped(name, LABEL_WIDTH) for name, _, _ in lines]
    remarks = [wrapped(remark, 52) for _, _, remark in lines]
    tallest = max(text.count("\n") + 1 for text in names + remarks)
    _, [axes] = new_figure(title, subtitle, 1.4 + (0.12 + 0.17 * tallest) * max(len(lines), 2), width=10)
    lengths = [value if math.isfinite(value) else 0 for _, value, _ in lines]
    axes.barh(range(len(lines)), lengths, 0.7, color=COLOURS[0])
    axes.set_yticks(range(len(lines)), names)
    axes.set(xlim=(0, 1.05 * max(lengths) or 1), ylim=(len(lines) - 0.4, -0.6), xlabel=quantity)
    axes.grid(axis="x")
    for place, (remark, (_, value, _)) in enumerate(zip(remarks, lines, strict=True)):
        colour = "black" if math.isfinite(value) else FAILURE_COLOUR
        axes.text(1.02, place, remark, transform=axes.get_yaxis_transform(), va="center", color=colour)
    return axes


def chart_of(kind: str, subject: str, caption: str, axes: Axes) -> Chart:
    figure = axes.get_figure()
    assert isinstance(figure, Figure)
    return Chart(kind, subject, caption, figure)


def single_choice_chart(contests: Sequence[Contest]) -> Chart | None:
    """The variant whose worst loss is least, against each problem's own winner."""
    contests = [contest for contest in contests if contenders(contest.rows)]
    if len(contests) < 2 or all(len(contest.rows) == 1 for contest in contests):
        return None
    label = labeller(rows_of(contests))
    losses = []
    for contest in contests:
        rows = contenders(contest.rows)
        losses.append({label(row): 100 * (row.cost / rows[0].cost - 1) for row in rows})

    def rank(name: str) -> tuple[int, float, float]:
        known = [each[name] for each in losses if name in each]
        return -len(known), max(known), sum(known)

    choice = min(dict.fromkeys(name for each in losses for name in each), key=rank)
    lines = []
    for contest, each in zip(contests, losses, strict=True):
        loss = each.get(choice, math.inf)
        outcome = f"{loss:.1f}%" if choice in each else "no time"
        lines.append((describe(contest.problem), loss, f"{outcome}; the winner is {next(iter(each))}"))
    subtitle = conditions(contests)
    if len(lines) > MOST_LINES:
        worst = set(sorted(lines, key=lambda line: -line[1])[:MOST_LINES])
        lines, subtitle = (
            [line for line in lines if line in worst],
            f"{subtitle}; the {MOST_LINES} worst of {len(lines)}",
        )
    title = f"{contests[0].study}: the best single choice is {choice}"
    axes = ratio_figure(title, subtitle, lines, "its loss against the problem's winner (%)")
    return chart_of("choice", contests[0].study, "'report --format dispatch' writes a table of winners.", axes)


def axes_of(row: Row) -> dict[str, Value]:
    return {"work-group": row["work_group"], "memory type": row.memory, **row["parameters"]}


def importance_chart(contest: Contest) -> Chart | None:
    rows = contenders(contest.rows)
    lines = []
    for name in axes_of(rows[0]) if rows else ():
        leaders: dict[str, Row] = {}
        for row in rows:
            leaders.setdefault(format_value(axes_of(row).get(name, "")), row)
        leaders.pop("", None)  # Another rival's rows.
        tried = dict.fromkeys(format_value(axes_of(row).get(name, "")) for row in contest.rows)
        failed = [value for value in tried if value and value not in leaders]
        failures = [f"no row passes at {', '.join(failed[:3])}{', …' * (len(failed) > 3)}"] if failed else []
        if len(leaders) > 1:
            (best_value, best), *_, (worst_value, worst) = leaders.items()
            loss = 100 * (worst.cost / best.cost - 1)
            remarks = [f"{format_figure(loss)}% at {worst_value}", f"{best_value} is best", *failures]
            lines.append((name, loss, "; ".join(remarks)))
        elif leaders and failures:
            lines.append((name, math.inf, failures[0]))
    if len(lines) < 2:
        return None
    lines = sorted(lines, key=lambda line: -line[1])[:MOST_LINES]
    quantity = "the loss at its worst value, with all other axes tuned (%)"
    axes = ratio_figure(f"{contest.title}: how much each axis matters", conditions([contest]), lines, quantity)
    caption = (
        "An axis with a short bar may stay at any value that passes. "
        "After a search, rarely tried values look worse than they are."
    )
    return chart_of("importance", contest.title, caption, axes)


def speedup_chart(contest: Contest) -> Chart | None:
    rows, label = [row for row in contenders(contest.rows) if row["speedup"]], labeller(contest.rows)
    if len(rows) < 2:
        return None
    shown = [row for place, row in enumerate(rows) if place < 12 or row["baseline"]]
    lines = [
        (label(row), row["speedup"], "the baseline" if row["baseline"] else f"{row['speedup']:.2f}×") for row in shown
    ]
    axes = ratio_figure(f"{contest.title}: speed-up over the baseline", conditions([contest]), lines, "speed-up")
    axes.axvline(1, color="black", linewidth=1)
    return chart_of("speedup", contest.title, "The leading rows. The line marks the baseline.", axes)


def gains_chart(contests: Sequence[Contest]) -> Chart | None:
    """What `tune` found: each kernel's winner against its shape of today."""
    lines = []
    for contest in contests:
        rows, label = contenders(contest.rows), labeller(contest.rows)
        today = next((row for row in rows if row["baseline"]), None)
        if today and (today.standing or len(rows) == 1):
            lines.append((contest.title, 1.0, f"keep {label(today)}, at {format_figure(today['median_us'])} µs"))
        elif today:
            times = " to ".join(f"{label(row)} ({format_figure(row['median_us'])} µs)" for row in (today, rows[0]))
            lines.append((contest.title, rows[0]["speedup"], f"{rows[0]['speedup']:.2f}×, from {times}"))
    if len(lines) < 2:
        return None
    axes = ratio_figure("What each kernel gains", conditions(contests), lines[:MOST_LINES], "speed-up of one launch")
    axes.axvline(1, color="black", linewidth=1)
    return chart_of("gains", "", "A baseline that is tied with the winner is kept.", axes)
