"""The report's tables."""

from collections.abc import Sequence
from pathlib import PurePath

from .measures import Measure, time_measure
from .model import Card, Contest, Row, grouped, labeller, ranked, representative, rows_of, untimed_summary
from .page import Html, folded, table, tag
from .reading import Profile
from .text import describe, format_figure

OPEN_ROWS = 20
MOST_ADVISED = 64


def figure_text(value: float | None) -> str:
    return "" if value is None else format_figure(value)


def prose(text: str | None) -> str:
    return tag("p", text) if text else ""


def row_record(row: Row, time: Measure) -> dict[str, str]:
    interval = time.interval(row) if row.is_timed else None
    return {
        "result": row.standing.replace("fastest", "least energy" if row["objective"] == "energy" else "fastest")
        or row.outcome,
        f"median ({time.unit})": format_figure(time.value(row)) if row.is_timed else "",
        f"95% interval ({time.unit})": " to ".join(format_figure(end, 1) for end in interval or ()),
        "speed-up": "baseline" if row["baseline"] else figure_text(row["speedup"]),
        "energy (J)": figure_text(row["energy_j"]),
        "GB/s": figure_text(row["gb_per_s"]),
        "GFLOP/s": figure_text(row["gflop_per_s"]),
        **{
            f"{name} ({metric['unit'] or 'no unit'})": figure_text(metric["value"])
            for name, metric in row["metrics"].items()
        },
        "registers": "" if row["registers"] is None else str(row["registers"]),
        "shared (B)": "" if row["shared_bytes"] is None else str(row["shared_bytes"]),
        "occupancy": "" if row["occupancy"] is None else f"{row['occupancy']:.0%}",
        "occupancy limit": ", ".join(row["occupancy_limit"] or []),
        "bound": tag("span", row["bound"], title=row["explanation"] or "") if row["bound"] else "",
        "checked by": row["verified"].replace("none", "nothing") if row.is_timed else "",
    }


def row_tables(contests: Sequence[Contest]) -> list[Html]:
    """Every row. One contest shows its leaders first, and several show their winners."""
    label, time = labeller(rows_of(contests)), time_measure(contests)

    def listing(rows: Sequence[Row]) -> Html:
        records = [
            {"problem": describe(row["problem"]) * (len(contests) > 1), "variant": label(row), **row_record(row, time)}
            for row in rows
        ]
        return table(records, [row.standing if row.is_timed else "untimed" for row in rows])

    rows = [row for contest in contests for row in ranked(contest.rows) + [r for r in contest.rows if not r.is_timed]]
    first = rows[:OPEN_ROWS] if len(contests) == 1 else [representative(c.rows) for c in contests[: 2 * OPEN_ROWS]]
    return [listing(first)] + ([folded(f"All {len(rows)} rows", listing(rows))] if len(first) < len(rows) else [])


def advice_tables(contests: Sequence[Contest]) -> list[Html]:
    """The winners' advice, and folded away that of the other rows."""
    label = labeller(rows_of(contests))

    def listing(rows: Sequence[Row]) -> Html:
        records = [
            {
                "problem": describe(row["problem"]) * (len(contests) > 1),
                "variant": label(row),
                "line": f"{PurePath(advice['file'] or '').name}:{advice['line']}" if advice["line"] else "",
                "expected gain": f"{advice['speedup_expected']:.1f}×" if advice.get("speedup_expected") else "",
                "gain at most": f"{advice['speedup_at_most']:.1f}×" if advice["speedup_at_most"] else "",
                "advice": prose(advice["text"]),
            }
            for row in rows
            for advice in row["advice"]
        ]
        return table(records)

    leaders = [ranked(contest.rows)[:MOST_ADVISED] for contest in contests[: 2 * OPEN_ROWS]]
    winners = [row for rows in leaders for row in rows[:1] if row["advice"]]
    others = [row for rows in leaders for row in rows[1:] if row["advice"]]
    tables = [listing(winners)] if winners else []
    return tables + ([folded("Advice for the slower rows", listing(others))] if others else [])


def remarks(contests: Sequence[Contest]) -> list[Html]:
    """Why rows have no time, and their notes. Rows with the same thing to say share an entry."""
    rows = rows_of(contests)
    label = labeller(rows)
    said = [(row.outcome, row["message"] or "", row) for row in rows if not row.is_timed]
    said += [("note", note, row) for row in rows for note in row["notes"]]
    records = []
    for (kind, message), entries in grouped(said, lambda entry: entry[:2]).items():
        names = [f"{describe(row['problem']) * (len(contests) > 1)} {label(row)}".strip() for _, _, row in entries]
        who = folded(f"{len(names)} rows", tag("p", ", ".join(names))) if len(names) > 3 else tag("p", ", ".join(names))
        records.append({"remark": kind, "rows": who, "message": tag("pre", message)})
    summary = untimed_summary(rows)
    parts = [tag("p", f"Without a time: {summary}.", class_="warning")] if summary else []
    if records:
        parts.append(table(records) if len(records) <= 8 else folded(f"{len(records)} remarks", table(records)))
    return parts


def verdict_table(contests: Sequence[Contest]) -> Html:
    records = []
    for contest in contests:
        timed, label, time = ranked(contest.rows), labeller(contest.rows), time_measure([contest])
        records.append(
            {
                "study": contest.study,
                "problem": describe(contest.problem),
                "winner": label(timed[0]) if timed else "none",
                "median": f"{format_figure(time.value(timed[0]))} {time.unit}" if timed else "",
                "reason": prose(contest.reason),
            }
        )
    return table(records) if len(records) <= OPEN_ROWS else folded(f"{len(records)} verdicts", table(records))


def ceiling_table(profile: Profile) -> Html:
    return table(
        [
            {"figure": name, "measured": figure_text(it.value), "in theory": figure_text(it.in_theory), "unit": it.unit}
            for name, it in profile.ceilings.items()
        ]
    )


def setup_table(card: Card) -> Html:
    results, device = card.results, card.device
    facts = {
        "results": results["path"] != "/dev/stdin" and results["path"],
        "command": " ".join(["warpsweep", *results["command"]]),
        "started": results["started_at"],
        "warpsweep": results["tool_version"],
        "options": describe(results["options"]),
        **{name: device[name] for name in ("architecture", "units", "clock_mhz", "driver", "compiler")},
    }
    return table([{"setup": name, "value": prose(str(value))} for name, value in facts.items() if value])
