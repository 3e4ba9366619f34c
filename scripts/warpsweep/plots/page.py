"""HTML in which plain text is always escaped."""

import base64
import html
from collections.abc import Mapping, Sequence
from pathlib import Path

from .text import printable


class Html(str):
    """Text that is already markup."""


def escaped(text: str) -> Html:
    return text if isinstance(text, Html) else Html(html.escape(printable(text)))


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    pairs = "".join(f' {key.rstrip("_")}="{escaped(value)}"' for key, value in attributes.items() if value)
    inside = "" if name == "img" else f"{''.join(map(escaped, children))}</{name}>"
    return Html(f"<{name}{pairs}>{inside}")


def picture(data: bytes, media_type: str, description: str, caption: str) -> Html:
    source = Html(f"data:{media_type};base64,{base64.b64encode(data).decode()}")
    return tag("figure", tag("img", src=source, alt=description), tag("figcaption", caption))


def table(records: Sequence[Mapping[str, str]], classes: Sequence[str] = ()) -> Html:
    """Leaves out the columns that are empty throughout. `classes` has one for each record."""
    columns = list(dict.fromkeys(name for record in records for name in record))
    columns = [name for name in columns if any(record.get(name) for record in records)]
    lines = [
        tag("tr", *(tag("td", record.get(name, "")) for name in columns), class_=style)
        for record, style in zip(records, classes or [""] * len(records), strict=True)
    ]
    head = tag("thead", tag("tr", *(tag("th", name) for name in columns)))
    ends_in_prose = columns[-1:] in (["reason"], ["advice"])
    return tag("div", tag("table", head, tag("tbody", *lines)), class_="scroll prose" if ends_in_prose else "scroll")


def folded(summary: str, *children: str) -> Html:
    return tag("details", tag("summary", summary), *children)


def document(title: str, body: Sequence[Html]) -> str:
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">',
        tag("title", title),
        tag("style", Html(Path(__file__).with_name("report.css").read_text("utf-8"))),
    ]
    return "\n".join(['<!DOCTYPE html>\n<html lang="en"><head>', *head, "</head><body>", *body, "</body></html>\n"])
