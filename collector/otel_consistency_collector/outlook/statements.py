"""The forecast's sentences. They may hold names from spans, which are untrusted."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..budget import Cost, Prices, money_text
from ..estimate.watch_outlook import CANARY_TOKENS
from ..model import Blindness, Json, Usage
from ..pipeline.sampling.rare_sites import ENOUGH_TO_ALERT
from ..reports.terminal import counted, duration
from ..settings import Settings
from ..store.tables.probes import WatchState
from . import site_alerts, watches
from .allowance import DAYS_A_MONTH, Allowance
from .site_alerts import SiteTraffic
from .step_costs import StepCosts, Watched

DAY = 86_400

_EXAMPLE = Usage(5_500, 100)  # A support agent's step.
_EXAMPLE_PRICES = 3, 15
_NAMED_SITES = 5


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    fix: str = ""  # What would mend the gap that it names.
    is_gap: bool = False
    data: Json = field(default_factory=dict)  # Its figures, for programs.
    stops_scoring: bool = False


def statements(
    settings: Settings,
    costs: StepCosts | None,
    *,
    steps_per_day: float | None = None,
    basis: str = "",
    sites: SiteTraffic | None = None,
    running: Sequence[WatchState] = (),
) -> list[Statement]:
    """Say what the budget buys. `basis` says how sure the number of steps is; `running` are the watches."""
    allowance = Allowance.of(settings)
    if not (allowance.tokens and allowance.money):
        option = "--spend-per-day" if allowance.tokens else "--tokens-per-hour"
        return [Statement("The budget is 0.", f"Raise {option}.", True, _limits(settings, allowance), True)]
    found = [Statement(f"The limit is {allowance}", data=_limits(settings, allowance))]
    if costs is None:
        return [*found, *_for_example(settings, allowance)]
    if unpriced := costs.step.unpriced or costs.unpriced:
        advice, data = Prices(settings).advice(unpriced), {"unpriced_models": list(unpriced)}
        if allowance.money == math.inf:
            found.append(Statement("Costs are in tokens alone.", advice, data=data))
        else:
            found.append(
                Statement("Steps of a model with no price are not scored.", advice, True, data, True)
            )
            if costs.step.unpriced:
                return found
    day = _Day(settings, allowance, costs)
    found += [day.steps(), *(day.traffic(steps_per_day, basis) if steps_per_day else ())]
    if sites and sites.sites and steps_per_day:
        found.append(day.sites(sites.a_day(steps_per_day * costs.scorable), steps_per_day))
    return [*found, *_watches(settings, allowance, costs.watched, running)]


def _limits(settings: Settings, allowance: Allowance) -> Json:
    dearest = max((max(price.input, price.output) for price in settings.prices.values()), default=math.inf)
    money = (
        min(allowance.money, allowance.tokens * dearest / 1e6 if dearest else 0) if allowance.tokens else 0
    )
    figures = {"budget_tokens_per_day": allowance.tokens, "budget_money_per_day": money}
    return {name: value if value < math.inf else None for name, value in figures.items()}


def _for_example(settings: Settings, allowance: Allowance) -> Iterator[Statement]:
    """Before the first step, speak of a made-up one."""

    def cost(prompts: int, choices: int) -> Cost:
        tokens = prompts * _EXAMPLE.input_tokens, choices * _EXAMPLE.output_tokens
        money = sum(amount * price for amount, price in zip(tokens, _EXAMPLE_PRICES, strict=True)) / 1e6
        return Cost(input_tokens=tokens[0], output_tokens=tokens[1], money=money, currency=allowance.currency)

    watched = [Watched(model="", request=cost(1, 1), typical=_EXAMPLE, honours_n=True)]
    with_n, without = (
        _Day(settings, allowance, StepCosts(step=cost(prompts, settings.k), watched=watched))
        for prompts in (1, settings.k)
    )
    prices = " and ".join(
        money_text(price, allowance.currency) if allowance.currency else str(price)
        for price in _EXAMPLE_PRICES
    )
    yield Statement(
        f"No step has been priced yet. For example, with prompts of {_EXAMPLE.input_tokens:,} tokens, "
        f"at {prices} for a million in and out, it would score {with_n.affordable:,.0f} steps a day "
        f"({without.affordable:,.0f} without `n`) for {with_n.month(with_n.affordable)}. "
        f"A site needs {ENOUGH_TO_ALERT} a day to alert."
    )
    yield from _watches(settings, allowance, watched, ())


@dataclass(frozen=True, slots=True)
class _Day:
    settings: Settings
    allowance: Allowance
    costs: StepCosts

    @property
    def probes(self) -> Cost:
        """What all probes would take at every pass."""
        requests = sum((each.request for each in self.costs.watched), Cost(money=0))
        return requests * (self.settings.probes * self._passes)

    @property
    def watch(self) -> Cost:
        canaries = (each.request * (CANARY_TOKENS / each.request.tokens) for each in self.costs.watched)
        per_pass = sum(canaries if self.settings.canaries else (), Cost(money=0))
        return self.allowance.for_watch(self.probes + per_pass * self._passes)

    @property
    def _passes(self) -> float:
        return DAY / self.settings.probe_interval if self.settings.probe_interval else 0

    @property
    def affordable(self) -> float:
        """Steps a day, of all that arrive."""
        return self.allowance.steps(self.costs.step, self.watch)

    def month(self, steps: float) -> str:
        total = (self.costs.step * steps + self.watch) * DAYS_A_MONTH
        amount = (
            f"{total.tokens:,.0f} tokens" if total.money is None else money_text(total.money, total.currency)
        )
        return f"about {amount} a month"

    def _options(self, steps: float) -> str:
        """The budget that would pay for that many steps a day."""
        cost = self.costs.step * steps
        # The watch's share grows with the budget, until it has all that it wants.
        share = self.allowance.watch_share
        watch = min(self.probes.tokens + CANARY_TOKENS * self._passes, cost.tokens * share / (1 - share))
        return self.allowance.options_for(cost + Cost(input_tokens=watch, money=0), steps=True)

    def steps(self) -> Statement:
        step, scored = self.costs.step, self.affordable * self.costs.scorable
        data = {"tokens_per_step": step.tokens, "money_per_step": step.money}
        data |= {"probe_tokens_per_day": self.probes.tokens}
        text = f"A step takes about {step * (1 / self.costs.scorable)}"
        if scored == math.inf:
            return Statement(f"{text}, so the budget sets no limit.", data=data)
        text += f", so the budget scores up to {counted(scored, 'step')} a day, "
        text += f"for {self.month(self.affordable)}."
        return Statement(text, data=data | {"affordable_steps_per_day": scored})

    def traffic(self, steps: float, basis: str) -> Iterator[Statement]:
        wanted, affordable = self.settings.sample_rate, min(1, self.affordable / steps)
        rate = min(wanted, affordable)
        day = self.costs.step * (steps * rate) + self.watch
        text = (
            f"At {counted(steps, 'step')} a day{basis}, {100 * rate:.3g}% of runs are replayed, "
            f"for {self.month(steps * rate)}, the watch included."
        )
        data = {"steps_per_day": steps, "tokens_per_day": day.tokens, "money_per_day": day.money}
        data |= {"affordable_sample_rate": affordable, "sample_rate": rate}
        if affordable >= wanted:
            yield Statement(text, data=data)
            return
        everything = (
            self.costs.step.tokens * steps * wanted + self.probes.tokens + CANARY_TOKENS * self._passes
        )
        fix = (
            f"Sampling falls to that by itself. For {100 * wanted:g}%, give {self._options(steps * wanted)}."
        )
        yield Statement(text, fix, True, data | {"tokens_per_hour_needed": everything / 24})

    def sites(self, day: SiteTraffic, steps: float) -> Statement:
        settings, rate = self.settings, min(1, self.affordable / steps)
        short = site_alerts.short_sites(day, rate, settings)
        able = len(day.sites) - len(short)
        text = f"{able:,} of {counted(len(day.sites), 'site')} can alert, "
        text += f"which takes {ENOUGH_TO_ALERT} scored steps a day."
        data = {"sites": len(day.sites), "sites_that_can_alert": able}
        if not short:
            return Statement(text, data=data)
        several = len({site.service for site in day.sites}) > 1
        names = ", ".join(f"{s.service}/" * several + f"{s.agent}/{s.site}" for s in short[:_NAMED_SITES])
        text += (
            f" These can't: {names}{f' and {len(short) - _NAMED_SITES} more' * (len(short) > _NAMED_SITES)}."
        )
        rare = len(site_alerts.short_sites(day, settings.sample_rate, settings))
        fixes = [f"At any budget, too few steps are sampled at {rare:,} of them."] * bool(rare)
        if rare < len(short):
            options = self._options(steps * site_alerts.rate_to_mend(day, rate, settings))
            fixes.append(f"For {'the others' if rare else 'them all'}, give {options}.")
        return Statement(text, " ".join(fixes), rare < len(short), data)


def _watches(
    settings: Settings, allowance: Allowance, watched: Sequence[Watched], running: Sequence[WatchState]
) -> Iterator[Statement]:
    if not settings.probe_interval:
        yield Statement("The provider watch is off, so a provider's change is not seen.")
        return
    blind = {state.watch.model: state.blindness for state in running}
    for each, watch in watches.expected(settings, allowance, watched, [state.watch for state in running]):
        of_model = f" of {each.model}" * bool(each.model)
        text = f"The watch{of_model} makes a pass every {duration(settings.probe_interval)}. "
        if (blindness := blind.get(each.model)) and blindness is not Blindness.LEARNING:
            text += f"It is not armed now. {blindness.advice} Once it is armed: "
        needed = (
            each.request * (allowance.times(each.request) / watch.funded * 1.05)
            if 0 < watch.funded < 1
            else None
        )
        fix = f"To fund it fully, give {allowance.options_for(needed)}." if needed else ""
        data = {
            "model": each.model,
            "changed_share": watch.changed_share,
            "doubling_passes": watch.doubling_passes,
        }
        yield Statement(text + watch.sight, fix, bool(fix and each.model), data)
