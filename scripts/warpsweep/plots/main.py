"""Reads request.json from a scratch folder, and leaves there the figures, report.html and figures.json."""

import json
import warnings
from pathlib import Path

from .canvas import use_style
from .choice import Chooser
from .gallery import Gallery
from .reading import InputError, read_cards, read_profile
from .report import Report

BAD_INPUT = 2


def main(folder: Path) -> int:
    request = json.loads((folder / "request.json").read_bytes())
    try:
        cards, profiles = read_cards(request["results"]), [read_profile(probe) for probe in request["probes"]]
    except InputError as error:
        print(error)
        return BAD_INPUT
    use_style()
    warnings.filterwarnings("ignore", "Glyph .* missing")  # It is drawn as a box, and the page has the text.
    gallery = Gallery(folder, request["format"])
    report = Report(cards, profiles, Chooser(request["program"], request["time"]), gallery)
    (folder / "report.html").write_text(report.html(), "utf-8")
    (folder / "figures.json").write_text(json.dumps(list(gallery.saved.values())))
    return 0
