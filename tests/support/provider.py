"""The simulated provider on a thread of its own, for sync and async tests alike, with faults to inject.

with simulated(coin("yes", "no")) as provider:
    provider.fail(error(429, headers={"retry-after": "1"}), times=2)
    ...  # Use provider.url, then look at provider.requests or provider.replays.
"""

import asyncio
import inspect
import itertools
import json
import random
import threading
from contextlib import contextmanager

from aiohttp import web

from otel_consistency_collector.demo.provider import SimulatedProvider
from otel_consistency_collector.model import Decision, ToolCall


def call(name, /, **arguments):
    return Decision(tool_calls=(ToolCall(name, json.dumps(arguments)),))


def _decision(answer):
    return Decision(answer) if isinstance(answer, str) else answer


def always(answer="ok"):
    return lambda body: _decision(answer)


def cycle(*answers):
    turns = itertools.cycle(answers)
    return lambda body: _decision(next(turns))


def coin(*answers, weights=None, seed=0):
    chance = random.Random(seed)
    return lambda body: _decision(chance.choices(answers, weights)[0])


def error(status, message="simulated fault", headers=None, **fields):
    """A fault: an error body in OpenAI's shape, under any status."""
    body = {"error": {"message": message, **fields}}
    return lambda provider, received: web.json_response(body, status=status, headers=headers)


def raw(body, status=200, headers=None):
    """A fault: these bytes, whatever was asked."""
    return lambda provider, received: web.Response(body=body, status=status, headers=headers)


def edited(change=lambda reply: None, headers=None):
    """A fault: the true reply, after `change` has altered it in place."""

    def fault(provider, received):
        reply = provider.complete(received)
        change(reply)
        return web.json_response(reply, headers=headers)

    return fault


async def hang(provider, received):
    """A fault: no reply."""
    await asyncio.Event().wait()


class FaultyProvider(SimulatedProvider):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.most_in_flight = 0
        self._in_flight = 0
        self._faults = []
        self._loop = asyncio.new_event_loop()

    @property
    def replays(self):
        return [received for received in self.requests if received.is_replay]

    def fail(self, fault, times=float("inf"), when=lambda received: True):
        """Answer the next `times` requests that match `when` with `fault(provider, received)`."""
        self._faults.append({"fault": fault, "left": times, "when": when})

    def heal(self):
        self._faults = []

    def go_down(self):
        asyncio.run_coroutine_threadsafe(self.stop(), self._loop).result()

    def come_up(self):
        asyncio.run_coroutine_threadsafe(self.start(), self._loop).result()

    async def answer(self, received):
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            for entry in self._faults:
                if entry["left"] > 0 and entry["when"](received):
                    entry["left"] -= 1
                    response = entry["fault"](self, received)
                    return await response if inspect.iscoroutine(response) else response
            return await super().answer(received)
        finally:
            self._in_flight -= 1


async def _end_other_tasks():
    """The server forgets a handler whose client has left, such as one that hangs."""
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@contextmanager
def simulated(decide="ok", **options):
    """A running FaultyProvider. `decide` may be one fixed answer; `options` are delay, n, port and record."""
    provider = FaultyProvider(decide if callable(decide) else always(decide), **options)
    loop = provider._loop
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    provider.come_up()
    try:
        yield provider
    finally:
        provider.go_down()
        asyncio.run_coroutine_threadsafe(_end_other_tasks(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
