"""Which steps become probes, and which probes give way. No I/O."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from ..estimate.watch_outlook import FEWEST_PROBES
from ..store.queries.drift import ScoredStep
from ..store.tables.probes import Probe

_LEARNING_SHARE = 0.1  # No usable probe gives way while this share of the places is learning.


@dataclass(frozen=True, slots=True)
class Offer:
    """A scored step, as the probe that it would be."""

    probe: Probe
    step: ScoredStep
    may_use_n: bool

    @property
    def scattered(self) -> bool:
        """No two candidates agreed, so it has no usual answer to lose."""
        return self.step.stability == 0


@dataclass(frozen=True, slots=True)
class Choice:
    added: list[Probe]
    removed: list[Probe]
    renewed: bool  # One of the removed went for its age.
    unaffordable: int


def choose(
    held: Sequence[Probe],
    offers: Sequence[Offer],
    *,
    places: int,
    allowance: float,
    calm: bool,
    renew_before: float | None,
) -> Choice:
    """`allowance` is in tokens for a pass. Unless the watch is `calm`, no probe gives way for balance.

    The oldest probe is renewed if its step arrived before `renew_before`.
    """
    chooser = _Chooser(held, offers, places, allowance)
    chooser.shed()
    chooser.fill()
    renewed = renew_before is not None and chooser.renew(renew_before)
    if calm:
        chooser.balance()
    before, after = {id(probe) for probe in held}, {id(probe) for probe in chooser.held}
    return Choice(
        added=[probe for probe in chooser.held if id(probe) not in before],
        removed=[probe for probe in held if id(probe) not in after],
        renewed=renewed,
        unaffordable=chooser.unaffordable(),
    )


class _Chooser:
    def __init__(self, held: Sequence[Probe], offers: Sequence[Offer], places: int, allowance: float) -> None:
        self.held = list(held)
        self._offers = offers
        self._places = places
        self._allowance = allowance
        costs = [offer.probe.cost for offer in offers]
        self._thrifty = bool(costs) and median(costs) * places > allowance

    def shed(self) -> None:
        """After a setting was lowered. The margin keeps a cost that wavers from turning probes over."""
        while len(self.held) > self._places or (
            len(self.held) > FEWEST_PROBES and self._cost > 1.5 * self._allowance
        ):
            self.held.remove(max(self.held, key=lambda probe: (not probe.usable, probe.cost)))

    def fill(self) -> None:
        while len(self.held) < self._places:
            best = self._best(self.held, near_tie=self._tie_surplus <= 0)
            if best is None:
                return
            self.held.append(best.probe)

    def renew(self, before: float) -> bool:
        oldest = min(self.held, key=lambda probe: probe.captured, default=None)
        if oldest is None or oldest.captured >= before:
            return False
        others = [probe for probe in self.held if probe is not oldest]
        best = self._best(others, near_tie=oldest.near_tie)
        if best:
            self.held = [*others, best.probe]
        return bool(best)

    def balance(self) -> None:
        """Places were filled with what there was. Move towards half near-ties, losing the least history."""
        while abs(surplus := self._tie_surplus) > 1:
            leaving = min(
                (p for p in self.held if p.near_tie == (surplus > 0)), key=lambda p: (p.draws, -p.id)
            )
            learning = sum(not probe.usable for probe in self.held)
            if leaving.usable and learning + 1 > _LEARNING_SHARE * len(self.held):
                return
            others = [probe for probe in self.held if probe is not leaving]
            best = self._best(others, near_tie=surplus < 0)
            if best is None or best.scattered or best.probe.near_tie == leaving.near_tie:
                return
            self.held = [*others, best.probe]

    def unaffordable(self) -> int:
        unused = {offer.probe.digest for offer in self._offers} - {probe.digest for probe in self.held}
        return min(self._places - len(self.held), len(unused))

    @property
    def _cost(self) -> int:
        return sum(probe.cost for probe in self.held)

    @property
    def _tie_surplus(self) -> int:
        return sum(1 if probe.near_tie else -1 for probe in self.held)

    def _best(self, beside: Sequence[Probe], near_tie: bool) -> Offer | None:
        """Of the kind wanted if there is one; cheap where tokens are short; spread over sites and runs."""
        taken = {probe.digest for probe in beside}
        sites = Counter((probe.service, probe.agent, probe.site) for probe in beside)
        runs = Counter(probe.run for probe in beside)
        # The fewest take turns, so each of them need only fit into a pass by itself.
        room = self._allowance - (sum(p.cost for p in beside) if len(beside) >= FEWEST_PROBES else 0)

        def rank(offer: Offer) -> tuple[float, ...]:
            probe = offer.probe
            return (
                offer.scattered,
                probe.near_tie != near_tie,
                probe.cost.bit_length() if self._thrifty else 0,
                sites[probe.service, probe.agent, probe.site],
                runs[probe.run],
                -probe.captured,
            )

        fitting = (o for o in self._offers if o.probe.digest not in taken and o.probe.cost <= room)
        return min(fitting, key=rank, default=None)
