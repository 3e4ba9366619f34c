#!/usr/bin/env python3
"""Holds the bounds and the advice against the labels and the cured twins of the corpus in causes/. Needs a card."""

import json
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import nsight
from common import ROOT, Json, argument_parser, json_of, output_of, print_table

CORPUS = Path(__file__).with_name("causes")
PARTS = ["seen", "unseen", "subtle"]


@dataclass
class Case:
    row: Json
    evidence: Json
    bounds: list[str]  # Any of these is right.
    twin_gain: float | None

    @property
    def outcome(self) -> str:
        bound = self.row["bound"]
        return "right" if bound in self.bounds else "unexplained" if bound == "unexplained" else "wrong"

    @property
    def promise_holds(self) -> bool | None:
        gains = [advice["speedup_at_most"] for advice in self.row["advice"] if advice["speedup_at_most"]]
        return bool(self.twin_gain <= 1.1 * max(gains)) if gains and self.twin_gain else None

    @property
    def forecast_holds(self) -> bool | None:
        """That of the first piece, within a factor of 1.5."""
        expected = next((advice["speedup_expected"] for advice in self.row["advice"]), None)
        return bool(1 / 1.5 <= self.twin_gain / expected <= 1.5) if expected and self.twin_gain else None


def as_cubins(config: Path, folder: Path) -> Path:
    """The same studies, of machine code alone."""
    studies = json.loads(config.read_text())["studies"]
    commands: dict[Path, list[str | Path]] = {}
    for study in studies:
        kernel, options = study["kernel"], study["kernel"].get("options", [])
        source = folder / ("".join(["part", *options, kernel["file"]]))
        cubin = source.with_suffix(".cubin")
        if source not in commands:
            source.write_text(f'#include "{config.with_name(kernel["file"])}"\n')
            commands[source] = ["nvcc", "-cubin", "-arch=native", *options, source, "-o", cubin]
        with source.open("a") as file:
            for cured in study["parameters"]["CURED"]:
                print(f"void* use_{study['name']}_{cured} = (void*){kernel['name'].format(CURED=cured)};", file=file)
        study["kernel"] = {"file": cubin.name, "name": kernel["name"]}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda command: output_of(*command), commands.values()))
    (folder / config.name).write_text(json.dumps({"studies": studies}))
    return folder / config.name


def cases_of(program: str, device: str, part: str, has_ptx: bool) -> list[Case]:
    labels = json.loads((CORPUS / part / "labels.json").read_text())
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cubins:
        config = CORPUS / part / "studies.json"
        options = ["--device", device, "--final-time", "0", "--save-evidence", "--out", folder, "--json"]
        rows = json_of(program, "run", config if has_ptx else as_cubins(config, Path(cubins)), *options)["rows"]
        lines = map(json.loads, Path(folder, "evidence.jsonl").read_text().splitlines())
        evidence = {(line["study"], line["variant"]): line["evidence"] for line in lines}
    twins_us = {row["study"]: row["median_us"] for row in rows if row["parameters"]["CURED"]}
    return [
        Case(
            row,
            evidence[name, row["variant"]],
            [labels[name]["bound"], *labels[name]["also"]],
            row["median_us"] / twins_us[name] if name in twins_us else None,
        )
        for row in rows
        if (name := row["study"]) and not row["parameters"]["CURED"]
    ]


def share_gaps(program: str, config: Path, rows: list[Json]) -> list[float]:
    """For each row whose bound is a share of some part of the card: the points between that and Nsight Compute's."""
    studies = {study["name"]: study for study in json.loads(config.read_text())["studies"]}
    chosen = [studies[row["study"]] | {key: row[key] for key in ("parameters", "work_group")} for row in rows]
    with tempfile.NamedTemporaryFile("w", suffix=".json", dir=config.parent) as file:
        json.dump({"studies": chosen}, file)
        file.flush()
        profiles = nsight.profile(program, [Path(file.name)], nsight.SHARE_METRICS)
    gaps = []
    for row, counters in zip(rows, profiles.values(), strict=True):
        reason = row["explanation"].split("; it also")[0].replace("about all", "99%")
        theirs = {words: counters[name + nsight.OF_PEAK] for words, name in nsight.SHARES.items()}
        busiest = sorted(theirs.items(), key=lambda entry: -entry[1])[:3]
        print(f"{row['study']} {reason}. Nsight Compute: {busiest}", file=sys.stderr)
        part, share = next((words for words in theirs if words in reason), None), re.search(r"([\d.]+)%", reason)
        if part and share:
            gaps.append(abs(float(share[1]) - theirs[part]))
    return gaps


def record(part: str, cases: list[Case]) -> None:
    """For the unit tests, without the costs that are too small to matter."""
    with (ROOT / "tests" / "data" / "evidence" / f"{part}.jsonl").open("w") as file:
        for case in cases:
            costs = [cost for cost in case.evidence["costs"] if cost["time_us"] > case.evidence["time_us"] / 500]
            for cost in costs:
                cost["place"]["file"] = Path(cost["place"]["file"]).name
            line = {"name": case.row["study"], "bounds": case.bounds, "twin_gain": case.twin_gain or 1}
            text = json.dumps(line | {"evidence": case.evidence | {"costs": costs}}, separators=(",", ":"))
            print(re.sub(r"(\.\d{4})\d+", r"\1", text), file=file)


def cells_of(part: str, cases: list[Case], gaps: list[float]) -> list[str]:
    outcomes = Counter(case.outcome for case in cases)
    promises = Counter(case.promise_holds for case in cases)
    forecasts = Counter(case.forecast_holds for case in cases)
    return [
        part,
        *(str(count) for count in (len(cases), outcomes["right"], outcomes["wrong"], outcomes["unexplained"])),
        f"{promises[True]} of {promises[True] + promises[False]}",
        f"{forecasts[True]} of {forecasts[True] + forecasts[False]}",
        f"{sum(gap <= 10 for gap in gaps)} of {len(gaps)}" if gaps else "",
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cubins", action="store_true", help="build the kernels without PTX; needs nvcc")
    parser.add_argument("--nsight", action="store_true", help="hold the stated shares against ncu's too")
    parser.add_argument("--record", action="store_true", help="save the evidence for the unit tests")
    parser.add_argument("--winners-of", type=Path, help="only set the winners of this list of studies beside ncu")
    options = parser.parse_args()
    if options.winners_of:
        with tempfile.TemporaryDirectory() as folder:
            results = json_of(
                options.warpsweep, "run", options.winners_of, "--device", "cuda", "--out", folder, "--json"
            )
        winners = [results["rows"][verdict["best"]] for verdict in results["verdicts"]]
        print(
            "points between the shares:",
            [round(gap) for gap in share_gaps(options.warpsweep, options.winners_of, winners)],
        )
        return
    table = []
    for part in options.parts:
        cases = cases_of(options.warpsweep, options.device, part, not options.cubins)
        for case in cases:
            if case.outcome != "right" or case.promise_holds is False:
                print(
                    f"{case.row['study']}, labelled {case.bounds[0]}, {case.row['explanation']}",
                    *case.row["notes"],
                    file=sys.stderr,
                )
        if options.record:
            record(f"{part}_cubins" if options.cubins else part, cases)
        rows = [case.row for case in cases]
        gaps = share_gaps(options.warpsweep, CORPUS / part / "studies.json", rows) if options.nsight else []
        table.append(cells_of(part, cases, gaps))
    header = [
        "part",
        "kernels",
        "right",
        "wrong",
        "unexplained",
        "twins within the promised gain",
        "forecasts within a factor of 1.5",
        "shares within 10 points",
    ]
    print_table(header, table)


if __name__ == "__main__":
    main()
