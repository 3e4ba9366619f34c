"""`warpsweep tune`, and the folder that it writes."""

import json
import os
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .program import Json, flags_for, json_of, output_of
from .result import Result

if TYPE_CHECKING:
    import pandas as pd


class Tuning(Result):
    """`tuning` is tuning.json. The rows are those of the kernels' sweeps."""

    def __init__(self, home: Path, scratch: "tempfile.TemporaryDirectory[str] | None" = None) -> None:
        swept = (home / "results.json").exists()
        super().__init__(
            home, json_of("report", str(home.absolute())) if swept else {"rows": [], "verdicts": []}, scratch
        )
        self._text = output_of("report", str(self.path))
        self.tuning: Json = json.loads((home / "tuning.json").read_bytes())

    @cached_property
    def kernels(self) -> "pd.DataFrame":
        import pandas as pd  # It takes half a second, and the command needs none of it.

        return pd.DataFrame(self.tuning["kernels"])

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        own = ["name", "launches", "total_us", "work_group"]
        best = ["best_work_group", "best_parameters", "speedup", "confirmed", "reason"]
        changes = [" ".join(f"{name}={value}" for name, value in each.items()) for each in self.kernels.best_parameters]
        table = self.kernels.assign(best_parameters=changes)[own + best]
        return table.fillna("").to_html(index=False, float_format="{:.2f}".format)


def home_in(path: Path) -> Path | None:
    """Where the program took one of warpsweep's names, the files lie a folder further down."""
    return next((folder for folder in (path / "warpsweep", path) if (folder / "tuning.json").is_file()), None)


def tune(command: Sequence[str | os.PathLike[str]], **flags: object) -> Tuning:
    """The keywords are the flags of `warpsweep tune`. Without `out`, the files last as long as the result."""
    scratch = None if flags.get("out") else tempfile.TemporaryDirectory(prefix="warpsweep-")
    out = Path(scratch.name if scratch else str(flags["out"]))
    words = [command] if isinstance(command, str) else map(str, command)
    output_of("tune", "--json", *flags_for(flags | {"out": out}), "--", *words, progress=True)
    return Tuning(home_in(out) or out, scratch)


def load(path: str | os.PathLike[str]) -> Result:
    """Opens a result folder, its results.json, a folder of `tune`, a T4 file or a Kernel Tuner cache."""
    home = home_in(Path(path))
    return Tuning(home) if home else Result(Path(path), json_of("report", str(Path(path).absolute())))
