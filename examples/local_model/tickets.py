"""A help desk for a bicycle shop: invented tickets with known answers, and the prompts that handle them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

MODEL = "agent-model"
SITES = ("choose-desk", "choose-action", "choose-order")
ACTIONS = {
    "payments": ["refund", "invoice"],
    "delivery": ["track", "cancel"],
    "repairs": ["repair", "replace"],
}


@dataclass(frozen=True)
class Ticket:
    id: str
    text: str
    answers: tuple[str, str, str]  # Desk, action and order.


TICKETS = (
    Ticket(
        "double-charge",
        "You charged my card twice for order 46. Order 83 is okay.",
        ("payments", "refund", "46"),
    ),
    Ticket(
        "wrong-price", "Order 59 was right, but I paid too much for order 24.", ("payments", "refund", "24")
    ),
    Ticket("money-back", "Please refund order 77. I am keeping order 31.", ("payments", "refund", "77")),
    Ticket(
        "company-bill", "My company needs an invoice for order 62, not for 95.", ("payments", "invoice", "62")
    ),
    Ticket(
        "lost-receipt",
        "I have the receipt for order 38. Send one for order 54.",
        ("payments", "invoice", "54"),
    ),
    Ticket(
        "late-helmet", "Where is the parcel with order 27? Order 69 is here.", ("delivery", "track", "27")
    ),
    Ticket(
        "arrival-day", "Order 92 came today. When will order 43 be delivered?", ("delivery", "track", "43")
    ),
    Ticket(
        "stop-parcel", "Cancel the delivery of order 85. I still want order 36.", ("delivery", "cancel", "85")
    ),
    Ticket(
        "moving-house", "Send order 71, but do not ship order 58. I am moving.", ("delivery", "cancel", "58")
    ),
    Ticket(
        "loose-brake",
        "Can you repair the loose brake on order 49? Order 22 is okay.",
        ("repairs", "repair", "49"),
    ),
    Ticket(
        "slipping-gears",
        "Order 64 rides well. The gears on order 97 need fixing.",
        ("repairs", "repair", "97"),
    ),
    Ticket(
        "snapped-frame",
        "The frame of order 33 snapped, so replace it. Order 88 is okay.",
        ("repairs", "replace", "33"),
    ),
    Ticket(
        "dead-lamp",
        "Order 51 works. The lamp in order 74 is dead; I want a new one.",
        ("repairs", "replace", "74"),
    ),
    Ticket("bent-wheel", "Please fix the bent wheel of order 26, not order 67.", ("repairs", "repair", "26")),
)

# A model this small needs worked examples.
_EXAMPLES = (
    Ticket(
        "",
        "Order 10 is okay. You charged me too much for order 11, so refund it.",
        ("payments", "refund", "11"),
    ),
    Ticket(
        "", "When will the parcel with order 12 be delivered? Order 13 is here.", ("delivery", "track", "12")
    ),
    Ticket("", "Fix the squeaky brake and gears on order 14. Order 15 is okay.", ("repairs", "repair", "14")),
    Ticket("", "I want order 16, but cancel order 17 and do not ship it.", ("delivery", "cancel", "17")),
    Ticket("", "Send an invoice or receipt for order 18, not for 19.", ("payments", "invoice", "18")),
    Ticket(
        "", "Order 20 works. The pedal of order 21 snapped; I want a new one.", ("repairs", "replace", "21")
    ),
)
_FIELDS = ("desk", "action", "order")
_INSTRUCTIONS = (
    "Classify the mail. Money, refunds and invoices: payments. Parcels: delivery. Broken parts: repairs.",
    "Say which action the customer wants.",
    "Say which order the action is for.",
)


def request_for(ticket: Ticket, answers: Sequence[str], guideline: str = "") -> dict[str, Any]:
    """The request for the step that follows `answers`."""
    step = len(answers)
    field = _FIELDS[step]
    messages = [{"role": "system", "content": f"{_INSTRUCTIONS[step]} {guideline}".strip()}]
    for example in _EXAMPLES:
        messages.append({"role": "user", "content": _question(example, example.answers[:step])})
        messages.append({"role": "assistant", "content": json.dumps({field: example.answers[step]})})
    messages.append({"role": "user", "content": _question(ticket, answers)})
    # The model's chat template drops `tools`, but llama.cpp enforces a schema.
    schema = {
        "type": "object",
        "properties": {field: {"enum": _options(ticket, answers)}},
        "required": [field],
        "additionalProperties": False,
    }
    shape = {"type": "json_schema", "json_schema": {"name": field, "schema": schema}}
    return {"model": MODEL, "messages": messages, "response_format": shape, "max_tokens": 48}


def _options(ticket: Ticket, answers: Sequence[str]) -> list[str]:
    match answers:
        case []:
            return list(ACTIONS)
        case [desk]:
            return ACTIONS[desk]
        case _:
            return re.findall(r"\d+", ticket.text)


def _question(ticket: Ticket, answers: Sequence[str]) -> str:
    match answers:
        case []:
            return f"Mail: {ticket.text}"
        case [desk]:
            return f"Mail: {ticket.text}\nChoose {' or '.join(ACTIONS[desk])}."
        case _:
            return f"Mail: {ticket.text}\nWhich order to {answers[1]}?"
