"""The demo's agent: a plain `openai` tool loop."""

import itertools
import json
import os
import random
import sys
import time
from importlib import import_module
from typing import Any

import openai

import otel_consistency

from .shift import RUN_ENDED, SHIFT_ENDED, Shift, Wiring
from .shop import TICKETS, TOOLS, Ticket

_MOST_STEPS = 5
_TIMEOUT_CHANCE = 0.15


def handle(client: Any, model: str, instructions: str, ticket: Ticket, chance: random.Random) -> bool:
    """Whether the ticket got the right remedy."""
    messages: list[Any] = [
        {"role": "system", "content": instructions},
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


def work(wiring: Wiring, shift: Shift) -> None:
    os.environ.update(
        OTEL_RESOURCE_ATTRIBUTES=f"service.version={shift.version}",
        OTEL_CONSISTENCY_ENDPOINT=wiring.otlp_url,
        OTEL_CONSISTENCY_INGEST_TOKEN=wiring.ingest_token,
        OTEL_CONSISTENCY_GUIDELINES_WAIT="10",  # On a busy machine, too, every run is in the trial.
    )
    instrumentor = otel_consistency.ConsistencyInstrumentor()
    instrumentor.instrument(inject_guidelines=shift.guided)
    client, chance = openai.OpenAI(base_url=wiring.provider_url, api_key=wiring.key), random.Random(3)
    tickets = {ticket.order: ticket for ticket in TICKETS}
    for number, order in enumerate(itertools.cycle(shift.orders) if shift.endless else shift.orders, 1):
        ticket = tickets[order]
        with otel_consistency.run(
            "support",
            task_id=str(order),
            # The id decides whether a run is held back, so fixed ones make every showing alike.
            run_id=None if shift.endless else f"{shift.version}-{number}",
            tier="premium" if order % 2 else "standard",
            scenario=ticket.problem,
        ) as run:
            run.outcome(success=handle(client, wiring.model, shift.instructions, ticket, chance))
            if shift.web_search and ticket.problem == "late" and ticket.item == "lamp":
                search_the_web(client, wiring.model)
        print(RUN_ENDED, flush=True)
        time.sleep(shift.pause)
    instrumentor.flush(30)
    instrumentor.uninstrument()
    print(SHIFT_ENDED, flush=True)


def main() -> None:
    """Works a shift for each line of its input."""
    import_module("openai.resources.chat")  # Now, while the processor is still starting.
    for line in sys.stdin:
        wiring, shift = json.loads(line)
        work(Wiring(**wiring), Shift(**shift))


if __name__ == "__main__":
    try:
        main()
    except openai.OpenAIError as error:
        sys.exit(f"{type(error).__name__}: {error}")
    except BrokenPipeError:  # The demo has ended.
        pass
