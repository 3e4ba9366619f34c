"""A saved result, and how a notebook shows it."""

import base64
import html
import io
import json
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .program import Json, flags_for, output_of

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ROWS = 10


@dataclass
class Figures:
    """The files that `warpsweep plot` wrote. A notebook shows the figures."""

    report: Path
    paths: list[Path]
    owner: object  # Keeps a temporary folder alive.

    def __repr__(self) -> str:
        return "\n".join(map(str, [*self.paths, self.report]))

    def _repr_html_(self) -> str:
        media_types = {".png": "image/png", ".svg": "image/svg+xml"}
        return "".join(
            f'<img src="data:{media_types[path.suffix]};base64,{base64.b64encode(path.read_bytes()).decode()}">'
            if path.suffix in media_types
            else f"<p>{html.escape(str(path))}</p>"
            for path in self.paths
        )


def verdict_text(verdict: Json) -> str:
    subject = " ".join([verdict["study"], *(f"{name}={value}" for name, value in verdict["problem"].items())])
    return f"{subject}: {verdict['reason'] or ''}"


class Result:
    """`data` is results.json. Unless `out` named a folder, `path` is removed when this object is."""

    def __init__(self, path: Path, data: Json, scratch: "tempfile.TemporaryDirectory[str] | None" = None) -> None:
        self.path, self.data, self._scratch = path.resolve(), data, scratch
        self._figures: list[Figures] = []  # Their temporary files last as long as the result.

    def _output_of(self, command: str, *flags: str) -> str:
        """It reads `data`, since a later run may have changed the folder."""
        return output_of(command, "/dev/stdin", *flags, given=json.dumps(self.data))

    @cached_property
    def rows(self) -> "pd.DataFrame":
        """With the columns of results.csv."""
        import pandas as pd  # It takes half a second, and the command needs none of it.

        rows = self.data["rows"]
        table = pd.read_csv(io.StringIO(self._output_of("report", "--format=csv")), low_memory=False)
        # The JSON knows what is text, as the shape "32" and a parameter "NA" are.
        for column in map(str, table.columns):
            group, _, name = column.partition(".")
            values = [row[group].get(name) if name else row.get(group) for row in rows]
            if any(isinstance(value, str) for value in values):
                table[column] = pd.Series(values, dtype=object)
        return table

    @property
    def best(self) -> Json | None:
        """The first verdict's winner, as a row of results.json. None where no variant passed."""
        index = next((verdict["best"] for verdict in self.data["verdicts"]), None)
        return None if index is None else self.data["rows"][index]

    @property
    def reason(self) -> str:
        return next((verdict["reason"] or "" for verdict in self.data["verdicts"]), "")

    def plot(self, **flags: object) -> Figures:
        """The keywords are the flags of `warpsweep plot`. Without `out`, the files go to a temporary folder."""
        scratch = tempfile.TemporaryDirectory(prefix="warpsweep-")
        out = flags.get("out") or scratch.name
        written = json.loads(self._output_of("plot", "--json", *flags_for(flags | {"out": out})))
        paths = [Path(each["path"]) for each in written["figures"]]
        self._figures.append(Figures(Path(written["report"]), paths, scratch))
        return self._figures[-1]

    def __repr__(self) -> str:
        return self._output_of("report").rstrip()

    def _repr_html_(self) -> str:
        table = self.rows.sort_values(["fastest", "median_us"], ascending=[False, True])
        axes = [
            name for name in table if name in ("study", "memory") or str(name).startswith(("problem.", "parameters."))
        ]
        figures = ["status", "median_us", "gb_per_s", "gflop_per_s", "speedup", "energy_j", "occupancy", "bound"]
        shown = table[[*(name for name in axes if table[name].nunique() > 1), "work_group", *figures, "message"]]
        reasons = "".join(f"<p>{html.escape(verdict_text(each))}</p>" for each in self.data["verdicts"][:SHOWN_ROWS])
        listing = shown.head(SHOWN_ROWS).dropna(axis="columns", how="all").to_html(index=False, na_rep="")
        return f"{listing}<p>{min(SHOWN_ROWS, len(table))} of {len(table)} rows.</p>{reasons}"
