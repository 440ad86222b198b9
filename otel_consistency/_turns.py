"""Joins the turns of a conversation that has no id, where the traces are the app's and can't stand for them.

Each turn then needs a run id, and ids keep runs apart in the processor. So a turn takes the id of the one
whose messages it continues, if this process saw that one.
"""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

from ._apis import Api, Json
from ._apis.api import field, listed, text_of

_MOST_ENDINGS = 10_000
_MOST_ALIKE = 32  # Trials of one task may end a turn in the very same words.

# The runs that stand at each ending. Single operations on the dict need no lock, which a fork could inherit.
_endings: OrderedDict[int, tuple[str, ...]] = OrderedDict()

# What the user and the model have said, and the id of the first tool call, which tells like trials apart.
Said = tuple[str, str | None]


class Turn:
    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self._has_begun = False

    def asked(self, api: Api, body: Json) -> Said:
        """Before each step. The first decides which run this is."""
        history = body.get(api.HISTORY)
        messages = [{"role": "user", "content": history}] if isinstance(history, str) else listed(history)
        call_id = api.first_call_id(messages)
        if not self._has_begun:
            self._has_begun = True
            if replies := [n for n, message in enumerate(messages) if field(message, "role") == "assistant"]:
                self._continue(hash((_words(messages[: replies[-1] + 1]), call_id)))
        return _words(messages), call_id

    def answered(self, api: Api, said: Said, response: Json) -> None:
        if words := _words(api.as_history(response)):
            ending = hash((said[0] + words, said[1]))
            _endings[ending] = (*_endings.pop(ending, ()), self.run_id)[-_MOST_ALIKE:]
            if len(_endings) > _MOST_ENDINGS:
                _endings.popitem(last=False)

    def _continue(self, ending: int) -> None:
        """An ending is continued once: a second branch from it is another attempt."""
        if runs := _endings.pop(ending, None):
            self.run_id = runs[-1]
            if runs[:-1]:
                _endings[ending] = runs[:-1]


def _words(messages: Sequence[Any]) -> str:
    """Without system prompts, which often hold the time."""
    return "".join(
        text_of(field(m, "content")) for m in messages if field(m, "role") in ("user", "assistant")
    )
