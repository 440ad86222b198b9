"""What the set-ups share. Each is an agent that knows nothing of us, and settles orders in several styles."""

import asyncio
import inspect
import itertools
import json
import os
from concurrent.futures import ThreadPoolExecutor

URL = os.environ["SHOP_MODEL"]
POLICY = " ".join(f"Branch {n} takes returns until {5 + n % 4} o'clock." for n in range(500))  # 5,000 tokens.
ORDERS_PER_STYLE = 2


def lookup(order: str) -> str:
    """Finds an order.

    Args:
        order: Its number.
    """
    return f"FOUND order {order}"


def refund(order: str) -> str:
    """Pays an order back.

    Args:
        order: Its number.
    """
    return "SETTLED"


def replace(order: str) -> str:
    """Sends an order again.

    Args:
        order: Its number.
    """
    return "SETTLED"


TOOLS = {tool.__name__: tool for tool in (lookup, refund, replace)}
SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
FUNCTIONS = [{"name": name, "description": "For an order.", "parameters": SCHEMA} for name in TOOLS]
CHAT_TOOLS = [{"type": "function", "function": function} for function in FUNCTIONS]
CLAUDE_TOOLS = [{"name": name, "input_schema": SCHEMA} for name in TOOLS]


def use(name, arguments):
    return TOOLS[name](**arguments)


def every_style(function, asyncs=(False, True), **choices):
    """Styles of a coroutine that takes the task, `is_async` and `stream`."""
    return [
        (function, {"is_async": is_async, "stream": stream, **choices})
        for is_async in asyncs
        for stream in (False, True)
    ]


async def got(value):
    return await value if inspect.isawaitable(value) else value


async def drained(items):
    items = await got(items)
    return [item async for item in items] if hasattr(items, "__aiter__") else list(items)


def main(*styles):
    """Settles orders in each style: a function, or a coroutine with its options. Prints their number."""
    numbers = itertools.count()

    async def settle():
        for style in styles:
            function, options = style if isinstance(style, tuple) else (style, {})
            tasks = [f"Settle order {os.getpid()}-{next(numbers)}." for _ in range(ORDERS_PER_STYLE)]
            if inspect.iscoroutinefunction(function):
                await asyncio.gather(*(function(task, **options) for task in tasks))
            else:
                with ThreadPoolExecutor(1) as pool:  # Outside the event loop, as in a plain program.
                    list(pool.map(function, tasks))

    asyncio.run(settle())
    print(f"\norders: {next(numbers)}")


async def claude_loop(task, ask):
    """`ask` takes the arguments of a Messages call, and gives the reply's blocks as dicts."""
    messages = [{"role": "user", "content": task}]
    while True:
        blocks = await ask(max_tokens=100, system=POLICY, tools=CLAUDE_TOOLS, messages=messages)
        if (call := blocks[0])["type"] != "tool_use":
            return
        result = {
            "type": "tool_result",
            "tool_use_id": call["id"],
            "content": use(call["name"], call["input"]),
        }
        messages += [{"role": "assistant", "content": blocks}, {"role": "user", "content": [result]}]


def claude_blocks(events):
    """The one block of a streamed Messages reply."""
    block = next(event["content_block"] for event in events if "content_block" in event)
    given = "".join(event.get("delta", {}).get("partial_json", "") for event in events)
    return [block | {"input": json.loads(given)} if given else block]
