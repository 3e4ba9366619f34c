"""From the documents that the program hands over to cards and their probed ceilings."""

import json
from dataclasses import dataclass

from .model import Card, Contest, Json, Row, grouped, ranked


class InputError(Exception):
    pass


@dataclass
class Ceiling:
    value: float
    unit: str
    in_theory: float | None


@dataclass
class Profile:
    """What `warpsweep probe` found on one device."""

    name: str
    backend: str
    label: str
    ceilings: dict[str, Ceiling]
    latency_ns: dict[float, float]  # By footprint in bytes.
    levels_ns: dict[float, float]  # By the largest footprint that has that latency.


def contest_key(item: Row | Json) -> str:
    return json.dumps([item["device"], item["study"], item["problem"]], sort_keys=True)


def cards_of(results: Json) -> list[Card]:
    rows = [Row(fields) for fields in results["rows"]]
    verdicts = {contest_key(verdict): verdict for verdict in results["verdicts"]}
    cards = {device["id"]: Card(device, results, f"{device['name']} ({device['id']})") for device in results["devices"]}
    for key, members in grouped(rows, contest_key).items():
        card = cards.get(members[0]["device"])
        if card is None:
            raise InputError(f"{results['path']}: a row names the device {members[0]['device']}, which is not listed")
        verdict = verdicts.get(key, {})
        if verdict.get("best") is not None and len(ranked(members)) > 1:
            for index in verdict["tied"]:
                rows[index].standing = "tied"
            rows[verdict["best"]].standing = "fastest"
        card.contests.append(Contest(card, members, verdict.get("reason") or ""))
    return [card for card in cards.values() if card.contests]


def read_cards(documents: list[Json]) -> list[Card]:
    cards = [card for results in documents for card in cards_of(results)]
    # A card's probe is never drawn beside its sweeps, so the two need not be told apart.
    for namesakes in grouped(cards, lambda card: card.label).values():
        studies = [study for card in namesakes for study in {contest.study for contest in card.contests}]
        if len(set(studies)) < len(studies):
            for card in namesakes:
                card.label += f" in {card.results['path']}"
    return cards


def positive(number: float) -> float:
    if not number > 0:
        raise ValueError(f"{number} is not positive")
    return number


def read_profile(document: Json) -> Profile:
    def curve(name: str) -> dict[float, float]:
        return {positive(point["bytes"]): positive(point["latency_ns"]) for point in document[name]}

    try:
        if document["version"] > 1:
            raise InputError(f"{document['path']}: a newer warpsweep wrote it; upgrade this one")
        device = document["device"]
        ceilings = {
            figure["name"]: Ceiling(
                positive(figure["value"]), str(figure["unit"]), figure["ceiling"] and positive(figure["ceiling"])
            )
            for figure in document["figures"]
            if figure["value"]
        }
        label = f"{device['name']} ({device['id']})"
        return Profile(device["name"], device["backend"], label, ceilings, curve("latency"), curve("levels"))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{document['path']}: the file is damaged ({error!r})") from error
