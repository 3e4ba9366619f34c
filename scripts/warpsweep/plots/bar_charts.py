"""The figures made of bars: by variant, by problem and by card."""

from collections.abc import Sequence

from matplotlib.patches import Patch

from .bars import READING, Bar, draw_bars, height_for
from .canvas import COLOURS, FAILURE_COLOUR, Chart, add_legend, conditions, memory_index, new_figure
from .measures import Measure, measure_for
from .model import Contest, Row, grouped, labeller, ranked, representative, rows_of, untimed_summary
from .text import describe, wrapped

MOST_BARS = 40


def memory_series(rows: Sequence[Row]) -> dict[str, int]:
    return {f"{row.memory} memory": memory_index(row.memory) for row in rows}


def variant_bars(contest: Contest) -> list[Bar]:
    label = labeller(contest.rows, with_memory=False)
    return [Bar(label(row), f"{row.memory} memory", row) for row in contest.rows]


def variants_chart(contest: Contest, measure: Measure) -> Chart:
    bars = variant_bars(contest)
    figure, [axes] = new_figure(contest.title, conditions([contest]), height_for(bars))
    add_legend(axes, draw_bars(axes, bars, memory_series(contest.rows), measure))
    axes.set_ylabel("work-group")
    return Chart("variants", contest.title, READING, figure)


def overview_chart(contests: Sequence[Contest], wants_time: bool) -> Chart:
    height = max(height_for(variant_bars(contest)) for contest in contests) - 0.6
    title = "The fastest work-group and memory type"
    figure, panels = new_figure(
        title, conditions(contests), 0.5 + height * -(-len(contests) // 2), len(contests), 2, 11
    )
    entries: dict[str, Patch] = {}
    for axes, contest in zip(panels, contests, strict=True):
        measure = measure_for([contest], wants_time)
        entries |= draw_bars(axes, variant_bars(contest), memory_series(contest.rows), measure)
        axes.set(title=wrapped(contest.title, 48), ylabel="work-group")
    add_legend(panels[1], entries)
    return Chart("overview", "", READING, figure)


def ranking_chart(contest: Contest, measure: Measure) -> Chart:
    """For more rows than can each have a bar: the leaders, above curves of them all."""
    timed, label = ranked(contest.rows), labeller(contest.rows)
    bars = [Bar(label(row), f"{row.memory} memory", row) for row in timed[:15]]
    shares = [height_for(bars), 3.2]
    figure, [leaders, field] = new_figure(contest.title, conditions([contest]), sum(shares), 2, width=11, shares=shares)
    add_legend(leaders, draw_bars(leaders, bars, memory_series(timed), measure))
    tied = sum(row.standing == "tied" for row in timed)
    leaders.set_title(f"The {len(bars)} fastest of {len(contest.rows)} rows; {tied} tied with the first")
    for memory, rows in grouped(timed, lambda row: row.memory).items():
        values = [measure.value(row) for row in rows]
        field.plot(range(1, len(rows) + 1), values, color=COLOURS[memory_index(memory)], marker="o", markevery=[0])
    if len(timed) < len(contest.rows):
        field.set_title(wrapped(f"× Without a time: {untimed_summary(contest.rows)}", 64), color=FAILURE_COLOUR)
    field.set(xlabel="rank within its memory type", ylabel=f"{measure.name} ({measure.unit})", ylim=(0, None))
    field.grid()
    return Chart("ranking", contest.title, READING, figure)


def winners_chart(contests: Sequence[Contest], measure: Measure) -> Chart:
    shown, label = contests[:MOST_BARS], labeller(rows_of(contests), with_memory=False)
    rows = [representative(contest.rows) for contest in shown]
    bars = [
        Bar(f"{describe(contest.problem)}, work-group {label(row)}", f"{row.memory} memory", row)
        for contest, row in zip(shown, rows, strict=True)
    ]
    scope = "each problem" if len(shown) == len(contests) else f"the first {len(shown)} of {len(contests)} problems"
    figure, [axes] = new_figure(f"{shown[0].study}: the fastest row of {scope}", conditions(shown), height_for(bars))
    add_legend(axes, draw_bars(axes, bars, memory_series(rows), measure))
    return Chart("problems", shown[0].study, READING, figure)


def cards_chart(contests: Sequence[Contest], measure: Measure) -> Chart:
    """One contest of each card. Of many variants, it shows those that lead on some card."""
    label = labeller(rows_of(contests))
    variants = list(dict.fromkeys(map(label, rows_of(contests))))
    subtitle, room = conditions(contests), max(MOST_BARS // len(contests), len(contests))
    if len(variants) > room:
        places = sorted((place, label(row)) for contest in contests for place, row in enumerate(ranked(contest.rows)))
        leaders = list(dict.fromkeys([name for _, name in places] + variants))[:room]
        subtitle, variants = f"{subtitle}; the {room} leading variants of {len(variants)}", leaders
    is_alike = len({contest.title for contest in contests}) == 1
    caches = [sorted({row["cache"] for row in contest.rows if row["cache"]}) for contest in contests]
    bars = []
    for contest, cache in zip(contests, caches, strict=True):
        differences = [describe(contest.problem)] * (not is_alike) + cache * (caches.count(cache) < len(caches))
        name = ", ".join([contest.card.label, *differences])
        bars += [Bar(label(row), name, row) for row in contest.rows]
    series = {name: index for index, name in enumerate(dict.fromkeys(bar.series for bar in bars))}
    groups = grouped(bars, lambda bar: bar.group)
    bars = [bar for variant in variants for bar in groups[variant]]
    title = contests[0].title if is_alike else contests[0].study
    figure, [axes] = new_figure(title, subtitle, max(height_for(bars), 1 + 0.6 * len(series)), width=10)
    add_legend(axes, draw_bars(axes, bars, series, measure))
    axes.set_ylabel("work-group")
    return Chart("cards", title, f"{READING} Each card has its own.", figure)


def devices_chart(problems: Sequence[Sequence[Contest]], wants_time: bool) -> Chart:
    """A panel for each problem, with the fastest row of each card."""
    every_contest = [contest for contests in problems for contest in contests]
    series = {name: index for index, name in enumerate(dict.fromkeys(contest.card.label for contest in every_contest))}
    height = 0.8 + (1.1 + 0.35 * len(series)) * -(-len(problems) // 2)
    figure, panels = new_figure(
        "The fastest row of each device", conditions(every_contest), height, len(problems), 2, 11
    )
    entries: dict[str, Patch] = {}
    for axes, contests in zip(panels, problems, strict=True):
        bars = []
        for contest in contests:
            row = representative(contest.rows)
            # Its standing is among its own card's rows.
            bars.append(
                Bar(f"{contest.card.device['id']}, {labeller(contest.rows)(row)}", contest.card.label, Row(row.fields))
            )
        entries |= draw_bars(axes, bars, series, measure_for(contests, wants_time))
        axes.set(title=wrapped(contests[0].title, 48))
    add_legend(panels[1], entries)
    return Chart("devices", "", "Whiskers are 95% intervals of the median.", figure)
