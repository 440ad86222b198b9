"""The shop's agent, written against the released package's public names."""

import base64
import json
import os
import urllib.request
from contextlib import contextmanager, suppress
from unittest import mock

import otel_consistency
from tests.released import shop

SERVICE, AGENT = "shop", "support"
# A request of about 6,000 tokens.
HANDBOOK = " ".join(f"Branch {n} opens at 9 and closes at {5 + n % 4}." for n in range(700))


class Recorder:
    """Stands where `serve` would, and keeps each request as it was sent. It passes them on to `target`."""

    def __init__(self, port):
        self.url, self.target, self.sent = f"http://127.0.0.1:{port}", None, []

    def __call__(self, path, headers, data):
        headers = {name: value for name, value in headers.items() if name.lower() != "host"}
        request = {"path": path, "headers": headers, "body": base64.b64encode(data).decode()}
        self.sent.append(request)
        return send(self.target, request) if self.target else (200, "application/x-protobuf", b"")


def send(origin, request):
    """Sends a recorded request again. Returns the status, content type and body."""
    made = urllib.request.Request(
        origin + request["path"], base64.b64decode(request["body"]), request["headers"]
    )
    with urllib.request.urlopen(made, timeout=60) as response:
        return response.status, response.headers["content-type"], response.read()


@contextmanager
def instrumented(endpoint, version="1.0", variables=None, **options):
    variables = (variables or {}) | {
        "OTEL_SERVICE_NAME": SERVICE,
        "OTEL_RESOURCE_ATTRIBUTES": f"service.version={version}",
        "OTEL_CONSISTENCY_ENDPOINT": endpoint,
        "OTEL_CONSISTENCY_GUIDELINES_WAIT": "10",
    }
    instrumentor = otel_consistency.ConsistencyInstrumentor()
    with mock.patch.dict(os.environ, variables):
        instrumentor.instrument(**options)
        try:
            yield
            assert instrumentor.flush(timeout=60)
        finally:
            instrumentor.uninstrument()


def _openai(provider):
    import openai

    return openai.OpenAI(base_url=provider.url, api_key="none", max_retries=0)


def handle_tickets(provider, batch, orders):
    """A run of three steps for each order. Its id is BATCH-ORDER."""
    with _openai(provider) as client:
        for order in orders:
            scenario = "damaged" if shop.right_remedy(order) == "replace" else "late"
            tags = {"task_id": str(order), "tier": ("standard", "premium")[order % 2], "scenario": scenario}
            with otel_consistency.run(AGENT, run_id=f"{batch}-{order}", **tags) as run:
                run.outcome(success=_handle(client, order))


def _handle(client, order):
    messages = [
        {"role": "system", "content": shop.INSTRUCTIONS},
        {"role": "user", "content": shop.TICKETS[order]},
    ]
    called = []
    for site in ("find-order", "choose-remedy", "write-reply"):
        with otel_consistency.decision(site):
            reply = client.chat.completions.create(model=shop.MODEL, messages=messages, tools=shop.TOOLS)
        messages.append(reply.choices[0].message)
        for call in reply.choices[0].message.tool_calls or ():
            called.append(call.function.name)
            result = json.dumps({"order": order, "in_stock": True})
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return called[-1] == shop.right_remedy(order)


def ask_each_api(provider, batch):
    """Three runs of one large step, with no outcome: BATCH-chat, BATCH-responses and BATCH-messages."""
    import anthropic

    asked = {"role": "user", "content": "When do you open?"}
    with _openai(provider) as client, anthropic.Anthropic(base_url=provider.origin, api_key="none") as other:
        with otel_consistency.run("front-desk", run_id=f"{batch}-chat"):
            messages = [{"role": "system", "content": HANDBOOK}, asked]
            client.chat.completions.create(model="desk-chat", messages=messages)
        with otel_consistency.run("front-desk", run_id=f"{batch}-responses"):
            client.responses.create(model="desk-responses", instructions=HANDBOOK, input=[asked])
        with otel_consistency.run("front-desk", run_id=f"{batch}-messages"):
            other.messages.create(model="desk-messages", system=HANDBOOK, messages=[asked], max_tokens=50)


def go_wrong(provider, batch):
    """One run of three steps: a hosted tool, a call that fails and a stream that is dropped."""
    import openai

    with _openai(provider) as client, otel_consistency.run("front-desk", run_id=f"{batch}-wrong"):

        def ask(text, **options):
            messages = [{"role": "user", "content": text}]
            return client.chat.completions.create(**{"model": "desk-chat", "messages": messages} | options)

        ask("Is the carrier on strike?", web_search_options={})
        with suppress(openai.NotFoundError):
            ask("Is anyone there?", model="missing")
        with ask("Tell me a long story.", stream=True) as stream:
            next(stream)
