"""A simulated support agent whose true chances are known, and guidelines whose true effects are known."""

import asyncio
import json
import os
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from otel_consistency_collector import providers
from otel_consistency_collector.model import (
    Api,
    Batch,
    Call,
    Content,
    Decision,
    Fidelity,
    Json,
    Observation,
    Request,
    Tags,
    ToolCall,
)
from otel_consistency_collector.service.components import Components
from otel_consistency_collector.store import Transaction
from otel_consistency_collector.store.tables import guidelines
from otel_consistency_collector.store.tables.guidelines import Guideline
from otel_consistency_collector.store.tables.steps import waiting as waiting_steps

SERVICE, WRITER = "shop", "writer"
TOOLS = {  # For each site, the right tool and the wrong one.
    "look-up": ("get_order", "search_orders"),
    "resolve": ("refund_order", "issue_credit"),
    "close": ("close_ticket", "escalate"),
}
_GOODS = (
    "kettle",
    "lamp",
    "chair",
    "jacket",
    "printer",
    "helmet",
    "blender",
    "tent",
    "desk",
    "kite",
    "drill",
)
DRAFT = {
    "content": "For damaged goods, refund the order.",
    "trigger": "Goods arrived broken and the customer wants the money back",
    "rationale": "Runs that issued credit failed.",
    "category": "strategy",
    "implementation_steps": ["Look up the order", "Refund it"],
}


@dataclass(frozen=True)
class Situation:
    """One step of one task."""

    order: int
    site: str
    damaged: bool  # The task is about damaged goods, and not about a parcel.
    right: float  # Its chance of the right decision.

    @property
    def torn(self) -> bool:
        return self.damaged and self.site == "resolve"


def _helps(step: Situation, to: float = 0.98) -> float:
    return to if step.torn else step.right


def _harms(step: Situation, site: str, damaged: bool, by: float) -> float:
    return step.right - by * step.right if (step.site, step.damaged) == (site, damaged) else _helps(step)


# What each guideline makes of a step's chance of being right. The bad ones steady the flagged steps too.
EFFECTS: dict[str, Callable[[Situation], float]] = {
    "helps": _helps,
    "helps partly": partial(_helps, to=0.9),
    "does nothing": lambda step: step.right,
    "does what a placebo does": _helps,
    "unsettles another step": partial(_harms, site="close", damaged=True, by=0.23),
    "unsettles an unrelated task": partial(_harms, site="resolve", damaged=False, by=0.23),
    "steadily changes another step": partial(_harms, site="look-up", damaged=True, by=1),
    "settles on the failing decision": partial(_helps, to=0.02),
    "settles on it in half the tasks": lambda step: _helps(step, to=0.98 if step.order % 2 else 0.02),
}


class World:
    def __init__(self, seed: int, repeats: int | None = None, other_failures: float = 0.1) -> None:
        self.agent = f"support-{seed}"
        self.any_text_helps = False
        self.draft = json.dumps(DRAFT)
        self._chance = chance = random.Random(seed)
        # A stream for each prompt, so that the order in which requests arrive changes no answer.
        self._stream = cache(lambda system, user: random.Random(f"{seed} {system} {user}"))
        self._repeats = repeats or chance.randint(1, 3)
        self._other_failures = other_failures
        self.tasks = {
            4100 + n: f"My {goods} arrived broken. I want my money back for order {4100 + n}."
            for n, goods in enumerate(_GOODS)
        } | {
            5200 + n: f"Where is the parcel with the {goods}? Tracking number {5200 + n} shows no delivery."
            for n, goods in enumerate(_GOODS[:4])
        }
        self._situations: dict[tuple[str, str], Situation] = {}
        for order, text in self.tasks.items():
            for site in TOOLS:
                # Real steady steps are not all perfectly so.
                step = Situation(order, site, order < 5000, chance.choice((1, 1, chance.uniform(0.92, 1))))
                self._situations[text, site] = (
                    replace(step, right=chance.uniform(0.35, 0.8)) if step.torn else step
                )

    def decide(self, body: Json) -> Decision:
        if body["model"] == WRITER:
            return Decision(self.draft)
        system, user = (message["content"] for message in body["messages"][:2])
        step = self._situations[user, system.split()[2].rstrip(".")]
        kind = next((kind for kind in EFFECTS if f"[{kind}]" in system), None)
        if kind is None and (DRAFT["content"] in system or (self.any_text_helps and "\n" in system)):
            kind = "helps"
        is_right = self._stream(system, user).random() < (EFFECTS[kind](step) if kind else step.right)
        tool = TOOLS[step.site][0 if is_right else 1]
        return Decision(tool_calls=(ToolCall(tool, json.dumps({"order": step.order})),))

    def request(self, order: int, site: str) -> Request:
        messages = [
            {"role": "system", "content": f"Support step: {site}."},
            {"role": "user", "content": self.tasks[order]},
        ]
        tools = [{"type": "function", "function": {"name": name, "parameters": {}}} for name in TOOLS[site]]
        return Request(Api.CHAT, {"model": "agent", "messages": messages, "tools": tools})

    def traffic(self, outcomes: bool = True) -> Iterator[Observation]:
        """A run succeeds if `resolve` was right, unless it fails for some other reason."""
        for order in [*self.tasks] * self._repeats:
            requests = {site: self.request(order, site) for site in TOOLS}
            made = {site: self.decide(request.body) for site, request in requests.items()}
            right = made["resolve"].tool_calls[0].name == TOOLS["resolve"][0]
            won = right and self._chance.random() >= self._other_failures
            trace = os.urandom(16)
            tags = Tags(
                trace.hex(), agent=self.agent, task_id=f"t-{order}", outcome=won if outcomes else None
            )
            for site, request in requests.items():
                assert providers.check(request) is None
                read = partial(Content, request, made[site], Fidelity.EXACT)
                call, now = Call(request.model, "world", read, site, output_tokens=8), time.time()
                yield Observation(trace, os.urandom(8), b"", SERVICE, "", now, now, tags, call=call)


async def record(components: Components, world: World, outcomes: bool = True) -> None:
    """Hands the world's traffic to a running processor, and waits until it is scored."""
    await asyncio.to_thread(components.admission.accept, Batch(list(world.traffic(outcomes))))
    while await components.store.reading(lambda tx: waiting_steps(tx)[0]):
        await asyncio.sleep(0.05)


def variant(tx: Transaction, written: Guideline, kind: str) -> Guideline:
    """A guideline with the same sources, and the effect of `kind`."""
    added = guidelines.add(
        tx, replace(written, wording=replace(written.wording, content=f"Advice [{kind}]."))
    )
    sources = guidelines.sources(tx, [written.id])[written.id]
    guidelines.add_sources(tx, [replace(source, guideline=added.id) for source in sources])
    return added
