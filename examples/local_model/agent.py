"""An agent that takes three decisions for each ticket. Start it under `opentelemetry-instrument`."""

import argparse
import json

from openai import OpenAI
from tickets import SITES, TICKETS, Ticket, request_for

import otel_consistency


def solve(client: OpenAI, ticket: Ticket, *, temperature: float, guideline: str = "") -> bool:
    answers: list[str] = []
    with otel_consistency.run("help-desk", task_id=ticket.id) as run:
        for site in SITES:
            with otel_consistency.decision(site):
                request = request_for(ticket, answers, guideline)
                reply = client.chat.completions.create(**request, temperature=temperature)
            try:
                answers.extend(json.loads(reply.choices[0].message.content or "").values())
            except ValueError:  # The token limit cut the reply.
                break
        success = tuple(answers) == ticket.answers
        run.outcome(success=success)
    print(f"{ticket.id:16} {'pass' if success else 'FAIL'}  {' '.join(answers)}", flush=True)
    return success


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:8080/v1", help="llama.cpp's base URL")
    parser.add_argument("--temperature", type=float, default=0.7)
    parser.add_argument("--repeats", type=int, default=1, help="runs of each ticket")
    parser.add_argument("--tickets", type=int, help="how many to handle; all by default")
    options = parser.parse_args()
    client = OpenAI(base_url=options.url, api_key="none")
    tickets = TICKETS[: options.tickets] * options.repeats
    results = [solve(client, ticket, temperature=options.temperature) for ticket in tickets]
    print(f"{sum(results)} of {len(results)} runs passed")


if __name__ == "__main__":
    main()
