"""Joins the turns of a conversation that has no id, where the traces are the app's and can't stand for them.

Each turn then needs a run id, and ids keep runs apart in the processor. So a turn takes the id of the one
whose messages it continues, if this process saw that one.
"""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

from ._apis import Api, Json
from ._apis.api import field, text_of

_MAX_ENDINGS = 10_000
_MAX_RUNS_PER_ENDING = 32  # Trials of one task may end a turn in the very same words.

# The runs that stand at each ending. Single operations on the dict need no lock, which a fork could inherit.
_endings: OrderedDict[int, tuple[str, ...]] = OrderedDict()

# What the user and the model have said, and the id of the first tool call, which tells like trials apart.
History = tuple[str, str | None]


class Turn:
    """One invocation of a framework, and the id of the run that it belongs to."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self._has_begun = False

    def on_request(self, api: Api, body: Json) -> History:
        """Notes a step's history. The first step decides which run this is."""
        messages = api.history(body)
        call_id = api.first_call_id(messages)
        if not self._has_begun:
            self._has_begun = True
            if replies := [n for n, message in enumerate(messages) if field(message, "role") == "assistant"]:
                self._continue(hash((_dialogue(messages[: replies[-1] + 1]), call_id)))
        return _dialogue(messages), call_id

    def on_response(self, api: Api, history: History, response: Json) -> None:
        if words := _dialogue(api.as_history(response)):
            ending = hash((history[0] + words, history[1]))
            _endings[ending] = (*_endings.pop(ending, ()), self.run_id)[-_MAX_RUNS_PER_ENDING:]
            if len(_endings) > _MAX_ENDINGS:
                _endings.popitem(last=False)

    def _continue(self, ending: int) -> None:
        """Joins the run that stands at an ending, once: a second branch from it is another attempt."""
        if runs := _endings.pop(ending, None):
            self.run_id = runs[-1]
            if runs[:-1]:
                _endings[ending] = runs[:-1]


def _dialogue(messages: Sequence[Any]) -> str:
    """What the user and the model said. System prompts are left out, as they often hold the time."""
    return "".join(
        text_of(field(m, "content")) for m in messages if field(m, "role") in ("user", "assistant")
    )
