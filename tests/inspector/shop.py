"""A shop's support agent, written straight into a store, so that a test knows each figure."""

import json
import os
import random
import time
from dataclasses import dataclass, field

from otel_consistency_collector import providers
from otel_consistency_collector.compare import Comparer
from otel_consistency_collector.estimate.arms import Interval
from otel_consistency_collector.guidelines.statistics.report import Report, Row
from otel_consistency_collector.guidelines.statistics.verdict import Verdict
from otel_consistency_collector.metrics import steps as metrics
from otel_consistency_collector.model import Api, Decision, Request
from otel_consistency_collector.settings import Settings
from otel_consistency_collector.store.packing import pack
from otel_consistency_collector.store.tables import changes, guidelines, messages, probes, releases, scores
from otel_consistency_collector.store.tables.counters import CounterBuffer
from otel_consistency_collector.store.tables.runs import RUNS, Run
from otel_consistency_collector.store.tables.steps import STEPS, Step
from tests.support.provider import call

POLICY = (
    "You are the support agent of an online shop. Look up the order before you act. Damaged goods are "
    "refunded in full within 30 days of delivery. Refunds over 150 need a person's approval."
)
ORDER = {
    "order_id": "W-20418",
    "item": "Espresso grinder",
    "price": 149.0,
    "shipping": 12.5,
    "days_since_delivery": 29,
}
TOOLS = ("get_order", "search_policy", "issue_refund", "send_replacement", "escalate")
LOOK_UP = call("get_order", order_id="W-20418")
REFUND = call("issue_refund", order_id="W-20418", amount=149.0, reason="damaged")
WITH_SHIPPING = call("issue_refund", order_id="W-20418", amount=161.5, reason="damaged")
ESCALATE = call("escalate", order_id="W-20418", queue="refund_approval")
DONE = Decision("I've refunded 149.00 to your card. It should arrive within 5 working days.")
DONE_TOO = Decision("I've refunded 149.00 to your card. It should arrive within 10 working days.")
SPLIT = [REFUND, WITH_SHIPPING, REFUND, ESCALATE, REFUND]
_COMPARER = Comparer(Settings())


def body(turns=6, model="simulated"):
    def calling(id, decision):
        function = {"name": decision.tool_calls[0].name, "arguments": decision.tool_calls[0].arguments}
        return {"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]}

    history = [
        {"role": "system", "content": POLICY},
        {"role": "user", "content": "The grinder I ordered arrived with a cracked hopper."},
        {"role": "assistant", "content": "I'm sorry about that. What is the order number?"},
        {"role": "user", "content": "W-20418. I'd like all my money back, please."},
        calling("a", LOOK_UP),
        {"role": "tool", "tool_call_id": "a", "content": json.dumps(ORDER)},
        calling("b", REFUND),
        {"role": "tool", "tool_call_id": "b", "content": '{"status": "refunded"}'},
    ]
    tools = [{"type": "function", "function": {"name": name, "parameters": {}}} for name in TOOLS]
    return {"model": model, "temperature": 0, "messages": history[:turns], "tools": tools}


@dataclass
class Shop:
    store: object
    now: float = field(default_factory=time.time)

    def run(self, ago=0, **fields):
        at = self.now - ago
        known = {"service": "shop", "agent": "support", "draw": 0, "rate": 1, "rate_is_final": True}
        with self.store.write() as tx:
            return RUNS.insert(tx, Run(trace=os.urandom(16), started=at, touched=at, **known | fields))

    def step(self, run, faithful=SPLIT, *, stress=None, live=REFUND, request=None, site=None, skip=""):
        request = Request(Api.CHAT, request or body())
        site = site or providers.site(providers.turns(request))
        place = {"service": run.service, "agent": run.agent, "model": request.model, "site": site}
        at, counts = run.started + run.steps, CounterBuffer()
        times = dict.fromkeys(("started", "ended", "arrived"), at)
        with self.store.write() as tx:
            step = Step(run=run.id, trace=run.trace, span=os.urandom(8), skip=skip, **times, **place)
            step.state = "skipped" if skip else "scored" if faithful else "queued"
            step.api, step.fidelity, step.decision = Api.CHAT.value, "exact", pack(live.to_json())
            [step.parts] = messages.store(tx, [(run.id, messages.RequestSplitter().split(request, run.id))])
            STEPS.insert(tx, step)
            for mode, candidates in (("faithful", faithful), ("stress", stress)):
                if candidates and not skip:
                    _score(tx, step, mode, min(at + 35, self.now), candidates, live)
            run.steps += 1
            RUNS.update(tx, [run])
            labels = [name or "unknown" for name in place.values()]
            counts.count(metrics.SEEN, *labels)
            if skip:
                counts.count(metrics.SKIPPED, *labels, skip)
            counts.save(tx)
        return step

    def change(self, step, before=REFUND, after=ESCALATE, ago=3600, model="simulated"):
        """An open provider change, with one probe that moved and one that did not."""
        at = self.now - ago
        found = changes.Change(
            endpoint="default", model=model, began=at, detected=at + 1800, flip_before=0.08, flip_after=0.21
        )
        found.raised_flips, found.note = True, "The fingerprint went from fp_51e1 to fp_c4d8."
        agent = {"service": step.service, "agent": step.agent}
        origin = dict(agent, step=step.id, run=step.run, run_name="", site=step.site, captured=step.arrived)
        moved = [changes.Answer(before, 46, 1), changes.Answer(after, 2, 7), changes.Answer(None, 0, 1)]
        compared = [
            changes.ChangedProbe(probe=1, moved=True, answers=changes.pack_answers(moved), **origin),
            changes.ChangedProbe(
                probe=2, moved=False, answers=changes.pack_answers([changes.Answer(before, 48, 9)]), **origin
            ),
        ]
        with self.store.write() as tx:
            watch = probes.Watch(
                endpoint="default", model=model, last_pass=self.now, flip_baseline=0.08, flip_recent=0.21
            )
            probes.WATCHES.insert(tx, watch)
            for number in range(3):
                probe = probes.Probe(
                    watch=watch.id,
                    digest=bytes([number]),
                    near_tie=True,
                    output_tokens=20,
                    cost=100,
                    **origin,
                )
                probe.usable = number < 2
                probes.add(tx, probe, Request(Api.CHAT, body()))
            changes.save(tx, found, compared)
            release = releases.Release(what="version", at=self.now - 3 * ago, detail="1.4 to 1.5", **agent)
            releases.RELEASES.insert(tx, release)
        return found

    def guideline(self, step=None, passed=False, content="Refund the item's price, and leave shipping out."):
        wording = guidelines.Wording(
            content, trigger="Goods arrived damaged", rationale=f"Reruns split. {content}"
        )
        with self.store.write() as tx:
            made = guidelines.add(tx, guidelines.Guideline(wording, "shop", "support"))
            if step:
                source = guidelines.Source(
                    guideline=made.id,
                    step=step.id,
                    run=step.run,
                    site=step.site,
                    task_id="",
                    task_digest="",
                    task="A grinder is cracked.",
                )
                guidelines.add_sources(tx, [source])
            if passed:
                arms = Interval(0.04, 0.01, 0.1), Interval(0.52, 0.43, 0.6), Interval(0.49, 0.4, 0.58)
                rows = Row("Flip rate, source steps", 3, *arms), Row("Flip rate, similar steps", 5, *arms)
                report = Report(
                    Verdict.PASSED, ("It lowers the flip rate beyond chance.",), rows, tokens=91_400
                )
                guidelines.set_report(tx, made.id, "passed", report.to_json())
        return made

    def week(self, runs=40):
        """Something for every page. Returns a step that is split three ways."""
        chance = random.Random(1)
        for number in range(runs):
            age = 1 - number / runs
            torn = chance.random() < (0.7 if age < 0.2 else 0.25)
            won = chance.random() < (0.5 if torn else 0.95)
            task = f"refund-{number % (runs // 5)}"
            run = self.run(age * 5 * 86_400, name=f"ticket-{8100 + number}", task=task, outcome=won)
            self.step(run, [LOOK_UP] * 5, live=LOOK_UP, request=body(4))
            self.step(run, [REFUND] * 4 + [WITH_SHIPPING if torn else REFUND])
            skip = "hosted_tool" if number % 19 == 0 else "no_content" if number % 13 == 0 else ""
            self.step(
                run, [DONE] * 4 + [DONE if number % 7 else DONE_TOO], live=DONE, request=body(8), skip=skip
            )
        run = self.run(60, name="ticket-9342", task="refund-3", outcome=False, version="1.5")
        self.step(run, [LOOK_UP] * 5, stress=[LOOK_UP] * 4 + [ESCALATE], live=LOOK_UP, request=body(4))
        split = self.step(run, live=WITH_SHIPPING, site="choose-refund")
        self.step(run, [DONE] * 4 + [DONE_TOO], live=DONE, request=body(8))
        self.step(run, skip="too_large")
        self.change(split, ago=86_400)
        self.guideline(split, passed=True)
        self.guideline(content="Ask for a photograph before refunding damaged goods.")
        return split


def _score(tx, step, mode, at, candidates, live):
    found = _COMPARER.compare(candidates, live=live)
    diverged = mode == "faithful" and not found.live_matches
    classes = " ".join(map(str, found.groups))
    score = scores.Score(
        step=step.id,
        mode=mode,
        at=at,
        endpoint="default",
        stability=found.stability,
        flagged=found.flagged(0.85),
        diverged=diverged,
        classes=classes,
        live_matches=found.live_matches,
        sure_flips=found.sure_flip_rate,
        unsure=found.unsure_share,
        served_model=f"{step.model}-v2",
        fingerprint="fp_c4d8",
    )
    scores.add(tx, score, candidates, found)
