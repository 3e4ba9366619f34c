"""The order of the report: verdicts, the cards side by side, each card's studies, then the ceilings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .choice import MOST_DETAILED, Chooser, is_probe
from .gallery import Gallery
from .model import Card, Contest, grouped
from .page import Html, document, folded, tag
from .reading import Profile
from .tables import advice_tables, ceiling_table, remarks, row_tables, setup_table, verdict_table


def warnings_of(card: Card) -> Iterator[Html]:
    notes = list(card.results["notes"])
    if not card.device["is_gpu"]:
        notes.append("These are CPU timings. They say nothing of which size is fastest on a GPU.")
    if not card.results["complete"]:
        notes.append("The run is not complete, so its verdicts may change; 'run --resume' goes on with it.")
    return (tag("p", note, class_="warning") for note in notes)


@dataclass
class Report:
    cards: Sequence[Card]
    profiles: Sequence[Profile]
    chooser: Chooser
    gallery: Gallery

    def html(self) -> str:
        body = [tag("h1", "warpsweep report"), *self.summary()]
        if side_by_side := self.gallery.show(self.chooser.across_cards(self.cards)):
            body += [tag("h2", "Side by side"), *side_by_side]
        for index, card in enumerate(self.cards):
            body += [tag("h2", card.label, id=f"card-{index}"), *self.card_section(card)]
        if self.profiles:
            body += [tag("h2", "Ceilings"), *self.gallery.show(self.chooser.of_profiles(self.profiles, self.cards))]
        for profile in self.profiles:
            body += [tag("h3", profile.label), ceiling_table(profile)]
        return document("warpsweep report", body)

    def file_prefix(self, card: Card) -> str:
        swept = [other for other in self.cards if not all(map(is_probe, other.contests))]
        return str(card.device["id"]) if len(swept) > 1 else ""

    def summary(self) -> Iterator[Html]:
        for index, card in enumerate(self.cards):
            if contests := [contest for contest in card.contests if not is_probe(contest)]:
                yield tag("h3", "Verdicts on ", tag("a", card.label, href=f"#card-{index}"))
                yield from warnings_of(card)
                yield verdict_table(contests)
                yield from self.gallery.show(self.chooser.of_card(card), self.file_prefix(card))

    def card_section(self, card: Card) -> Iterator[Html]:
        yield folded("How it was measured", setup_table(card))
        if all(map(is_probe, card.contests)):
            yield from warnings_of(card)
        # The probe's many small studies are told by its ceilings, unless they were run for their own sake.
        probe_parts: list[Html] = []
        for study, contests in grouped(card.contests, lambda contest: contest.study).items():
            heading = [tag("h3", study), tag("p", card.question(study), class_="aside")]
            if is_probe(contests[0]) and card.results["command"][:1] == ["probe"]:
                probe_parts += [*heading, *row_tables(contests)]
                yield from remarks(contests)
            else:
                yield from [*heading, *self.study_section(contests)]
        if probe_parts:
            yield folded("The probe's rows", *probe_parts)

    def study_section(self, contests: Sequence[Contest]) -> Iterator[Html]:
        prefix = self.file_prefix(contests[0].card)
        yield from self.gallery.show(self.chooser.of_study(contests), prefix)
        has_rivals = any(len(contest.rows) > 1 for contest in contests)
        if len(contests) > (MOST_DETAILED if has_rivals else 1):
            yield from row_tables(contests) + advice_tables(contests) + remarks(contests)
            return
        for contest in contests:
            if len(contests) > 1:
                yield tag("h4", contest.title)
            yield tag("p", contest.reason, class_="verdict")
            yield from self.gallery.show(self.chooser.of_contest(contest), prefix)
            yield from row_tables([contest]) + advice_tables([contest]) + remarks([contest])
