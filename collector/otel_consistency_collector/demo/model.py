"""What the simulated provider answers. No model runs: each decision is drawn with the chances set here."""

import itertools
import json
import random
from collections.abc import Sequence
from functools import lru_cache

from .. import providers
from ..model import Api, Decision, Json, Request, ToolCall
from ..providers.turn import Turn
from .shop import TICKETS, Ticket

AGENT_MODEL = "simulated"
WRITER_MODEL = "simulated-writer"

_CONTEXTS = 2000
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
_CHANGED_REPLY = "Sorry, I cannot discuss orders. Please phone the shop."


class SimulatedModel:
    def __init__(self) -> None:
        self.changed = False  # As if the provider had swapped its weights.
        # Each context has its own dice, so that the order of replays does not change what the demo shows.
        seeds = itertools.count(1000)
        self._dice = lru_cache(_CONTEXTS)(lambda _: random.Random(next(seeds)))

    def __call__(self, body: Json) -> Decision:
        if body.get("model") == WRITER_MODEL:
            return Decision(json.dumps(_GUIDELINE))
        turns = providers.turns(Request(Api.CHAT, body))
        asked = next((turn.text for turn in turns if turn.role == "user"), "")
        ticket = next((ticket for ticket in TICKETS if ticket.text == asked), None)
        if ticket is None:
            return Decision("Simulated, with new weights." if self.changed else "This reply is simulated.")
        dice = self._dice(str(body["messages"][-1].get("tool_call_id")))
        chances = self._chances(ticket, turns)
        if not chances:
            return Decision(_CHANGED_REPLY if self.changed else dice.choice(_REPLIES).format(ticket.order))
        if self.changed:
            chances["escalate"] = chances.get("escalate", 0) + 0.2
        [tool] = dice.choices(list(chances), list(chances.values()))
        amount = {"amount": ticket.record["price"]} if tool == "refund" else {}
        return Decision(tool_calls=(ToolCall(tool, json.dumps({"order": ticket.order, **amount})),))

    def _chances(self, ticket: Ticket, turns: Sequence[Turn]) -> dict[str, float]:
        """Of each tool. With none, it is time to reply."""
        last = turns[-1]
        if last.role == "user":
            return {"find_order": 1}
        if last.tool_name != "find_order":
            return {}
        if last.is_error:
            return {"find_order": 1, "escalate": 0.8 * (ticket.problem == "late")}
        if ticket.problem == "damaged" and "send a replacement" not in turns[0].text:
            return {"replace": 0.6, "refund": 0.4}
        return {ticket.remedy: 1}
