"""Estimated against measured Pass^5 on a real model: the example agent's three decisions, on 60 tickets.

    python -m benchmarks.pass_k_local_model draw ANSWERS.jsonl --url http://127.0.0.1:8080/v1
    python -m benchmarks.pass_k_local_model report ANSWERS.jsonl

`draw` needs examples/local_model/model.sh running, and carries on where an earlier call stopped.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from openai import OpenAI

from examples.local_model.tickets import SITES, Ticket, request_for
from otel_consistency_collector.estimate import Figure, Method, reliability, summary
from otel_consistency_collector.model import RunRecord, StepRecord

K = 5
BATCH = 6  # Tickets that take each step together, so that llama.cpp keeps the step's examples cached.
SPLITS = 200

REQUESTS = {
    ("payments", "refund"): (
        "Please refund order #.",
        "You charged me twice for order #, so refund it.",
        "I paid too much for order # and want my money back.",
        "I returned order # and still await the refund.",
        "Refund the payment for order #.",
    ),
    ("payments", "invoice"): (
        "Please send an invoice for order #.",
        "I need a receipt for the payment of order #.",
        "My accountant wants the invoice for order #.",
        "The invoice for order # is missing.",
        "Can I get a tax invoice for order #?",
    ),
    ("delivery", "track"): (
        "Where is the parcel with order #?",
        "When will order # be delivered?",
        "Please track the delivery of order #.",
        "The parcel with order # is late.",
        "Has the parcel with order # been shipped yet?",
    ),
    ("delivery", "cancel"): (
        "Cancel the delivery of order #.",
        "Do not ship order #, cancel it.",
        "Please stop the parcel with order #.",
        "I am away, so cancel the parcel with order #.",
        "Cancel order # before it is delivered.",
    ),
    ("repairs", "repair"): (
        "Please repair the broken brake on order #.",
        "Fix the gears on order #.",
        "The chain of order # is broken and needs a repair.",
        "Can you fix the bent wheel of order #?",
        "The saddle of order # squeaks, please repair it.",
    ),
    ("repairs", "replace"): (
        "The frame of order # snapped, so replace it.",
        "The lamp of order # is broken; I want a new one.",
        "Replace the cracked pedal of order #.",
        "The bell of order # is broken, please replace it.",
        "The fork of order # snapped and I need a new one.",
    ),
}


def tickets() -> list[Ticket]:
    """Each request twice: before a sentence about another order, and after it."""
    rng, found = np.random.default_rng(0), []
    for variant in range(5):
        for layout in ("{request} {aside}", "{aside} {request}"):
            for (desk, action), requests in REQUESTS.items():
                order, other = map(str, rng.choice(np.arange(22, 100), 2, replace=False))
                request, aside = requests[variant].replace("#", order), f"Order {other} is okay."
                text = layout.format(request=request, aside=aside)
                found.append(Ticket(f"ticket-{len(found)}", text, (desk, action, order)))
    return found


def draw(path: Path, url: str, temperature: float) -> None:
    """Run each ticket K times, a request for each step, and replay the first run's steps with n=K."""
    client = OpenAI(base_url=url, api_key="none", timeout=3600)

    def ask(ticket: Ticket, answers: list[str], n: int) -> list[str]:
        reply = client.chat.completions.create(**request_for(ticket, answers), temperature=temperature, n=n)
        return [_answer(choice.message.content or "") for choice in reply.choices]

    pending = tickets()[len(read(path)) if path.exists() else 0 :]
    for start in range(0, len(pending), BATCH):
        batch = pending[start : start + BATCH]
        rows: list[dict[str, Any]] = [
            {"task": ticket.id, "expected": ticket.answers, "runs": [[] for _ in range(K)], "replays": []}
            for ticket in batch
        ]
        for _ in SITES:
            for ticket, row in zip(batch, rows, strict=True):
                for index, answers in enumerate(row["runs"]):
                    if "" in answers:
                        continue
                    if index == 0:
                        row["replays"].append(ask(ticket, answers, K))
                    answers += ask(ticket, answers, 1)
        with path.open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)


def _answer(content: str) -> str:
    """The chosen value, or "" where the token limit cut the reply, which ends the run."""
    try:
        return str(*json.loads(content).values())
    except ValueError:
        return ""


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def record(row: dict[str, Any], index: int) -> RunRecord:
    """One of a ticket's runs. Only the first has scored steps."""
    answers = row["runs"][index]
    scored = tuple(
        StepRecord(
            site, K, candidates.count(live), tuple(size for _, size in Counter(candidates).most_common())
        )
        for site, live, candidates in zip(SITES, answers, row["replays"] if index == 0 else (), strict=False)
    )
    return RunRecord(
        task_id=row["task"],
        outcome=answers == row["expected"],
        started=index,
        steps=len(answers),
        scored=scored,
    )


def report(path: Path) -> None:
    rows = read(path)
    every_run = summary([record(row, index) for row in rows for index in range(K)], [K], planned=True)
    measured = every_run.at(K).headline
    assert every_run.mean_at_k and every_run.flip_rate and measured
    print(f"{len(rows)} tasks. Mean@{K} {_text(every_run.mean_at_k)}, flip rate {_text(every_run.flip_rate)}")
    print(f"measured Pass^{K}: {_text(measured.pass_hat_k)}")
    for thirds in (1, 2, 3):
        _report_estimates(rows, len(rows) * thirds // 3, measured.pass_hat_k.value)


def _report_estimates(rows: list[dict[str, Any]], repeated: int, truth: float) -> None:
    """Pass^K from one replayed run of each task and a second run of `repeated` of them."""
    print(f"\nWith a second run of {repeated} tasks:")
    first_runs = [record(row, 0) for row in rows]
    rng, estimates = np.random.default_rng(0), []
    # The first split is the trial. The others show how much it owes to which second runs were picked.
    for split in range(SPLITS):
        chosen = rng.choice(len(rows), repeated, replace=False)
        second_runs = [record(rows[task], int(rng.integers(1, K)) if split else 1) for task in chosen]
        found = reliability(first_runs + second_runs, [K])
        if split == 0:
            for method in found.at(K).methods:
                print(f"{method.method} Pass^{K}: {_text(method.pass_hat_k)}")
            print(f"Range: {found.at(K).range}. Withheld: {dict(found.withheld)}")
        if estimated := found.at(K).by(Method.ESTIMATED):
            estimates.append(estimated.pass_hat_k)
    print(f"{len(estimates)} of {SPLITS} choices of second runs give an estimate.")
    if estimates:
        values = [figure.value for figure in estimates]
        held = np.mean([figure.low <= truth <= figure.high for figure in estimates])
        low, high = np.quantile(values, [0.05, 0.95])
        print(f"Mean {np.mean(values):.3f}, 90% of them from {low:.3f} to {high:.3f}.")
        print(f"{held:.0%} of their intervals hold the measured figure.")


def _text(figure: Figure) -> str:
    return f"{figure.value:.3f} ({figure.low:.3f} to {figure.high:.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["draw", "report"])
    parser.add_argument("answers", type=Path, help="the file of raw answers")
    parser.add_argument("--url", default="http://127.0.0.1:8080/v1", help="llama.cpp's base URL")
    parser.add_argument("--temperature", type=float, default=0.3)
    arguments = parser.parse_args()
    if arguments.action == "draw":
        draw(arguments.answers, arguments.url, arguments.temperature)
    report(arguments.answers)


if __name__ == "__main__":
    main()
