"""A list of LangChain messages, alone or as a graph's state."""

from typing import Any

from ....model import Json
from ..messages.langchain import is_langchain
from . import message_list
from .format import Format
from .shapes import at, holds, items

_STATES = ("values", "channel_values", "outputs", "output")  # Where LangGraph and LangSmith put the state.


def _messages(record: Json) -> Any:
    for state in (record, *map(record.get, _STATES)):
        listed = items(at(state, "messages"))
        if len(listed) == 1 and isinstance(listed[0], list):  # A chat model's input is a batch.
            listed = listed[0]
        if holds(listed, is_langchain):
            return listed
    return None


FORMAT = Format(
    name="LangChain messages",
    recognises=lambda record: _messages(record) is not None,
    runs=lambda record: message_list.runs(record | {"messages": _messages(record)}),
)
