"""Which figures suit the axes that vary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .bar_charts import (
    MOST_BARS,
    cards_chart,
    devices_chart,
    overview_chart,
    ranking_chart,
    variants_chart,
    winners_chart,
)
from .canvas import Chart
from .ceilings import latency_chart, roofline_chart
from .decisions import gains_chart, importance_chart, single_choice_chart, speedup_chart
from .evidence import energy_chart, limits_chart, progress_chart
from .heat_map import heat_map
from .lines import size_axis, sizes_chart
from .measures import measure_for
from .model import Card, Contest, grouped, ranked, rows_of
from .occupancy import occupancy_chart
from .reading import Profile

MOST_DETAILED = 6  # A study with more problems is shown by its winners.


def is_probe(contest: Contest) -> bool:
    return contest.study.startswith("probe/")


@dataclass
class Chooser:
    """Each method may yield None, for a figure that the rows cannot fill."""

    program: str
    wants_time: bool

    def of_card(self, card: Card) -> Iterator[Chart | None]:
        contests = [contest for contest in card.contests if not is_probe(contest)]
        yield gains_chart(contests)
        if 2 <= len(contests) <= MOST_DETAILED and all(2 <= len(contest.rows) <= 14 for contest in contests):
            yield overview_chart(contests, self.wants_time)

    def of_study(self, contests: Sequence[Contest]) -> Iterator[Chart | None]:
        if len(contests) > 1:
            axis, measure = size_axis(contests), measure_for(contests, self.wants_time)
            has_line = axis and ranked(rows_of(contests))
            yield sizes_chart(contests, axis, measure) if axis and has_line else winners_chart(contests, measure)
            yield single_choice_chart(contests)

    def of_contest(self, contest: Contest) -> Iterator[Chart | None]:
        measure = measure_for([contest], self.wants_time)
        if len(contest.rows) <= MOST_BARS:
            yield variants_chart(contest, measure)
        elif ranked(contest.rows):
            yield ranking_chart(contest, measure)
        yield heat_map(contest, measure)
        for chart in speedup_chart, importance_chart, limits_chart, energy_chart, progress_chart:
            yield chart(contest)
        yield occupancy_chart(contest, self.program)

    def across_cards(self, cards: Sequence[Card]) -> Iterator[Chart | None]:
        every_contest = [contest for card in cards for contest in card.contests if not is_probe(contest)]
        shared = [group for group in grouped(every_contest, lambda contest: contest.title).values() if len(group) > 1]
        if 2 <= len(shared) <= MOST_DETAILED:
            yield devices_chart(shared, self.wants_time)
        for contests in grouped(every_contest, lambda contest: contest.study).values():
            by_card = grouped(contests, lambda contest: contest.card)
            if len(by_card) < 2:
                continue
            measure = measure_for(contests, self.wants_time)
            alike = [group for group in grouped(contests, lambda contest: contest.title).values() if len(group) > 1]
            if len(contests) == len(by_card) and measure.is_rate:
                alike = [contests]  # Rates compare even where each card chose its own size; times do not.
            elif len(contests) > len(by_card) and (axis := size_axis(contests)) and ranked(rows_of(contests)):
                yield sizes_chart(contests, axis, measure)
                if len(alike) > MOST_DETAILED:
                    continue
            for group in alike[:MOST_DETAILED]:
                yield cards_chart(group, measure_for(group, self.wants_time))

    def of_profiles(self, profiles: Sequence[Profile], cards: Sequence[Card]) -> Iterator[Chart | None]:
        yield latency_chart(profiles)
        for profile in profiles:
            # A card goes under its own back end's probe, or else under any probe of the same model.
            probed = {other.backend for other in profiles if other.name == profile.name} - {profile.backend}
            own = [
                card for card in cards if card.device["name"] == profile.name and card.device["backend"] not in probed
            ]
            yield roofline_chart(
                profile, [contest for card in own for contest in card.contests if not is_probe(contest)]
            )
