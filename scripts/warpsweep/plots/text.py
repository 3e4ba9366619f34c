"""Numbers and users' words, as they are shown."""

import json
import re
import textwrap
from collections.abc import Mapping

Value = bool | int | float | str


def format_figure(value: float, more_digits: int = 0) -> str:
    """To the same digits as the terminal's tables."""
    for least, decimals in (99.95, 0), (9.995, 1), (0.9995, 2):
        if abs(value) >= least:
            return f"{value:.{decimals + more_digits}f}"
    return f"{value:.{3 + more_digits}g}"


def format_bytes(count: float) -> str:
    for unit in "B", "KiB", "MiB":
        if count < 1024:
            return f"{count:.4g} {unit}"
        count /= 1024
    return f"{count:.4g} GiB"


def format_value(value: Value) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def describe(values: Mapping[str, Value]) -> str:
    return " ".join(f"{name}={format_value(value)}" for name, value in values.items())


def printable(text: str) -> str:
    """Spells out control characters, which SVG and HTML cannot hold."""
    return "".join(c if c.isprintable() or c in "\n\t" else c.encode("unicode_escape").decode() for c in text)


def wrapped(text: str, width: int, most_lines: int = 3) -> str:
    return textwrap.fill(printable(text), width, max_lines=most_lines, placeholder=" …")


def file_stem(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))[:48].strip("-")
