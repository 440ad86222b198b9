"""A shop whose release 1.5 reworded its policy, and runs beside 1.4. Written straight into a store."""

import json
import random

from otel_consistency_collector.model import Decision
from otel_consistency_collector.store.tables.steps import STEPS
from tests.inspector.shop import body
from tests.support.provider import call

OLD = "Damaged goods are refunded in full within 30 days of delivery."
NEW = "Damaged goods are refunded or replaced within 14 days of delivery, as you see fit."
NAMES = [
    f"{first}{last}" for first in ("Ana ", "Bo ", "Cy ", "Di ", "Ed ") for last in "ABCDEFGHIJKLMNOPQRST"
]
SITE = "after:get_order"


def refund(order, amount=149.0):
    return call("issue_refund", order_id=order, amount=amount)


def replacement(order):
    return call("send_replacement", order_id=order)


def request(policy=OLD, customer="Ana A", day=1, order="W-1"):
    found = body()
    found["messages"][0]["content"] = (
        f"You are the support agent of an online shop. Today is March {day}, 2026. "
        f"The customer is {customer}. "
        f"Look up the order before you act. {policy} Refunds over 150 need a person's approval."
    )
    found["messages"][-1]["content"] = json.dumps({"order_id": order, "price": 149.0})
    return found


def add(shop, candidates, *, version="1.4", weight=1, asked=None, site=None, **run):
    step = shop.step(shop.run(**run), candidates, live=candidates[0], request=asked or request(), site=site)
    step.version, step.weight = version, weight
    with shop.store.write() as tx:
        STEPS.update(tx, [step])
    return step


async def filed(site):
    await site.processor.components.filer.catch_up()


async def bad_release(site, old=60, new=50):
    """Returns the steps that are torn between refund and replacement: all of 1.5's but one."""
    chance, torn = random.Random(1), []
    versions = ["1.4"] * (old // 2) + chance.sample(
        ["1.4"] * (old - old // 2) + ["1.5"] * new, old - old // 2 + new
    )
    for number, version in enumerate(versions):
        order, ago = f"W-{20_000 + number}", 4 * 86_400 * (1 - number / len(versions))
        candidates = [refund(order)] * 5
        if is_torn := version == "1.5" and number != versions.index("1.5"):
            candidates[3:] = [replacement(order)] * 2
        if number % 20 == 3 and not is_torn and version == "1.4":
            candidates[4] = refund(order, 150 + number)
        if number == 5:
            candidates[4] = Decision(f"Could you send a photograph of order {order}?")
        asked = request(NEW if version == "1.5" else OLD, NAMES[number % 100], 1 + number // 30, order)
        step = add(site.shop, candidates, version=version, asked=asked, ago=ago)
        torn += [step] * is_torn
    await filed(site)
    return torn
