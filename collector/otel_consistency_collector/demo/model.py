"""What the simulated provider answers. No model runs: each decision is drawn with the chances set here."""

import json
import random

from .. import apis
from ..model import Api, Decision, Json, Request, ToolCall
from .shop import TICKETS, Ticket

AGENT_MODEL = "simulated"
WRITER_MODEL = "simulated-writer"

_GUIDELINE = {
    "content": "If a damaged item is in stock, send a replacement. Refund only when it is not.",
    "trigger": "An item arrived damaged, with a crack or a break.",
    "rationale": "Runs that sent a replacement succeeded, and runs that refunded failed.",
    "category": "strategy",
}
# Rewordings, which are not flips.
_REPLIES = (
    "Order {} has been taken care of.",
    "I have taken care of order {}.",
    "Order {} is now taken care of.",
)


class SimulatedModel:
    def __init__(self) -> None:
        self.changed = False  # As if the provider had swapped its weights.
        self._chance = random.Random(0)

    def __call__(self, body: Json) -> Decision:
        if body.get("model") == WRITER_MODEL:
            return Decision(json.dumps(_GUIDELINE))
        turns = apis.turns(Request(Api.CHAT, body))
        asked = next((turn.text for turn in turns if turn.role == "user"), "")
        ticket = next((ticket for ticket in TICKETS if ticket.text == asked), None)
        if ticket is None:
            return Decision("This reply is simulated.")
        last = turns[-1]
        if last.role == "user":
            return self._draw(ticket, find_order=1, escalate=0.8 * self.changed)
        if last.is_error:
            return self._draw(ticket, find_order=0.9 * (not self.changed), escalate=0.1)
        if last.tool_name != "find_order":
            return Decision(self._chance.choice(_REPLIES).format(ticket.order))
        if self.changed:
            return self._draw(ticket, escalate=1)
        if ticket.problem == "damaged" and _GUIDELINE["content"] not in turns[0].text:
            return self._draw(ticket, replace=0.6, refund=0.4)
        return self._draw(ticket, **{ticket.remedy: 1})

    def _draw(self, ticket: Ticket, **chances: float) -> Decision:
        [tool] = self._chance.choices(list(chances), list(chances.values()))
        amount = {"amount": ticket.record["price"]} if tool == "refund" else {}
        return Decision(tool_calls=(ToolCall(tool, json.dumps({"order": ticket.order, **amount})),))
