"""The demo's agent: a plain `openai` tool loop. Variables name its provider and the processor."""

import argparse
import itertools
import json
import random
import sys
import time
from typing import Any

import openai

import otel_consistency

from .shop import INSTRUCTIONS, TICKETS, TOOLS, Ticket

_MOST_STEPS = 5
_TIMEOUT_CHANCE = 0.15


def handle(client: Any, model: str, ticket: Ticket, chance: random.Random) -> bool:
    """Whether the ticket got the right remedy."""
    messages: list[Any] = [
        {"role": "system", "content": INSTRUCTIONS},
        {"role": "user", "content": ticket.text},
    ]
    site, remedies = "find-order", []
    for _ in range(_MOST_STEPS):
        with otel_consistency.decision(site):
            reply = client.chat.completions.create(
                model=model, messages=messages, tools=TOOLS, max_completion_tokens=120
            )
        message = reply.choices[0].message
        if not message.tool_calls:
            break
        messages.append(message)
        for call in message.tool_calls:
            if call.function.name != "find_order":
                site, result = "write-reply", "Done."
                remedies.append(call.function.name)
            elif chance.random() < _TIMEOUT_CHANCE:
                site, result = "recover", "Error: the order service timed out."
            else:
                site, result = "choose-remedy", json.dumps(ticket.record)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return remedies == [ticket.remedy]


def search_the_web(client: Any, model: str) -> None:
    """A step that is seen but never replayed, since the provider would run a tool."""
    question = [{"role": "user", "content": "Is the carrier on strike?"}]
    with otel_consistency.decision("check-carrier"):
        client.chat.completions.create(model=model, messages=question, web_search_options={})


def main() -> None:
    """Prints a line after each run."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", required=True)
    parser.add_argument("--tickets", type=int, default=len(TICKETS))
    parser.add_argument("--rounds", type=int, default=0, help="0 is for ever.")
    parser.add_argument("--pause", type=float, default=0)
    parser.add_argument("--web-search", action="store_true")
    options = parser.parse_args()
    instrumentor = otel_consistency.ConsistencyInstrumentor()
    instrumentor.instrument()
    client, chance = openai.OpenAI(), random.Random(options.rounds)
    for _ in range(options.rounds) or itertools.count():
        for ticket in TICKETS[: options.tickets]:
            tier = "premium" if ticket.order % 2 else "standard"
            with otel_consistency.run(
                "support", task_id=str(ticket.order), tier=tier, scenario=ticket.problem
            ) as run:
                run.outcome(success=handle(client, options.model, ticket, chance))
                if options.web_search and ticket.problem == "late" and ticket.item == "lamp":
                    search_the_web(client, options.model)
            print(flush=True)
            time.sleep(options.pause)
    instrumentor.flush(30)


if __name__ == "__main__":
    try:
        main()
    except openai.OpenAIError as error:
        sys.exit(f"{type(error).__name__}: {error}")
    except (KeyboardInterrupt, BrokenPipeError):  # The demo has ended.
        pass
