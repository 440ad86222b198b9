"""An invented shop: its tickets, and the tools of its support agent."""

from dataclasses import dataclass
from itertools import product

from ..model import Json

INSTRUCTIONS = "You handle support tickets for a homeware shop. Look up the order, put it right, then reply."
POLICY = "If an item came damaged and is in stock, send a replacement."  # The bad release drops it.

_ITEMS: tuple[str, ...] = (
    "teapot",
    "mirror",
    "lamp",
    "vase",
    "clock",
    "kettle",
    "rug",
    "chair",
    "jug",
    "stool",
)
_ITEMS += ("bowl", "frame", "shelf", "tray", "pan", "planter", "desk", "bench")
# Each problem: what the customer writes, and the remedy that is right.
_PROBLEMS = {
    "damaged": ("The {item} from order {order} arrived damaged, with a crack down one side.", "replace"),
    "late": ("Order {order} is a week late. Where is my parcel?", "track"),
    "billing": ("My card was charged twice for order {order}.", "refund"),
}


@dataclass(frozen=True, slots=True)
class Ticket:
    order: int
    problem: str
    item: str

    @property
    def text(self) -> str:
        return _PROBLEMS[self.problem][0].format(item=self.item, order=self.order)

    @property
    def remedy(self) -> str:
        return _PROBLEMS[self.problem][1]

    @property
    def record(self) -> Json:
        return {"order": self.order, "item": self.item, "price": 20 + self.order % 80, "in_stock": True}


TICKETS = [
    Ticket(1001 + 7 * n, problem, item) for n, (item, problem) in enumerate(product(_ITEMS, _PROBLEMS))
]
# Half are of damage. With fewer tickets, the intervals of two releases would overlap.
STORY_TICKETS = [*TICKETS[:27], *(ticket for ticket in TICKETS[27:] if ticket.problem == "damaged")]


def _tool(name: str, description: str, *numbers: str) -> Json:
    properties = {number: {"type": "integer"} for number in ("order", *numbers)}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


TOOLS = [
    _tool("find_order", "Look up an order."),
    _tool("refund", "Pay money back.", "amount"),
    _tool("replace", "Send the item again."),
    _tool("track", "Ask the carrier where the parcel is."),
    _tool("escalate", "Hand the ticket to a person."),
]
