"""Saves figures under safe, distinct names."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from .canvas import Chart
from .page import Html, picture
from .text import file_stem

# Without dates, the same results give the same bytes.
METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def rendered(chart: Chart, file_format: str) -> bytes:
    file = io.BytesIO()
    chart.figure.savefig(file, format=file_format, metadata=METADATA[file_format])
    return file.getvalue()


@dataclass
class Gallery:
    folder: Path
    file_format: str
    saved: dict[str, dict[str, str]] = field(default_factory=dict)

    def show(self, charts: Iterable[Chart | None], device: str = "") -> list[Html]:
        """Saves each figure, and returns it for the page. `device` goes into the files' names."""
        return [self.save(chart, device) for chart in charts if chart]

    def save(self, chart: Chart, device: str) -> Html:
        stem = "-".join(filter(None, [file_stem(device), file_stem(chart.subject), chart.kind]))
        names = (f"{stem}{f'-{number}' * (number > 1)}.{self.file_format}" for number in count(1))
        name = next(name for name in names if name not in self.saved)
        data = rendered(chart, self.file_format)
        (self.folder / name).write_bytes(data)
        self.saved[name] = {"file_name": name, "kind": chart.kind, "subject": chart.subject}
        if self.file_format == "pdf":
            data = rendered(chart, "png")
        media_type = "image/svg+xml" if self.file_format == "svg" else "image/png"
        return picture(data, media_type, f"{chart.subject} {chart.kind}".strip(), f"{chart.caption} ({name})")
