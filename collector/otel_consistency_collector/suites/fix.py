"""A change to every case's request, to be tried before it ships."""

from dataclasses import dataclass, replace

from .. import providers
from ..experiment import with_model
from ..model import InputError, Json, Request
from ..providers import editing
from ..providers.shapes import json_bytes, table
from ..replay import Replayer
from .case import Case
from .merging import merged

_OTHER_ENTRIES = {"cachePoint", "computerUse", "computer_use"}  # In `tools`, with no `type`.


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    """What is None stays as it was. Raises InputError for a value that no request could take."""

    system_prompt: str | None = None
    edited_from: str | None = (
        None  # Given this, only what `system_prompt` changed in it is changed in a case.
    )
    appended: str | None = None  # To the system prompt.
    tools: tuple[Json, ...] | None = None
    model: str | None = None
    temperature: float | None = None

    def __post_init__(self) -> None:
        if any(text is not None and not text.strip() for text in (self.system_prompt, self.appended)):
            raise InputError("The system prompt to try is empty. Give its text.")
        if self.edited_from is not None and self.system_prompt is None:
            raise InputError("Give the new system prompt too, beside the one that it was edited from.")
        if self.model is not None and not self.model.strip():
            raise InputError("The model to try has no name.")
        warmth = self.temperature
        if warmth is not None and not (isinstance(warmth, int | float) and 0 <= warmth <= 2):
            raise InputError("`temperature` must be a number from 0 to 2.")

    @property
    def changes(self) -> list[str]:
        """What it changes, in words that quote no prompt."""
        named = (
            ("another system prompt", self.system_prompt),
            ("an addition to the system prompt", self.appended),
            ("other tools", self.tools),
            (f"model {self.model}", self.model),
            (f"temperature {self.temperature or 0:g}", self.temperature),
        )
        return [name for name, value in named if value is not None]

    def applied(self, case: Case, replayer: Replayer) -> Request:
        """Raises InputError where the case's API has no such part."""
        request = with_model(case.request, self.model or "", replayer, case.service)
        if self.system_prompt is not None:
            text = self.system_prompt
            if self.edited_from is not None:
                text = merged(self.edited_from, text, editing.system_prompt(request))
            request = editing.with_system_prompt(request, text)
        if self.tools is not None:
            request = editing.with_tools(request, self.tools)
        if self.appended is not None:
            request = providers.with_system_text(request, self.appended)
        if self.temperature is not None:
            request = editing.with_temperature(request, self.temperature)
        return _recounted(request, case.request)


def _recounted(request: Request, original: Request) -> Request:
    """The live call's count of tokens would be wrong for a prompt of another length."""
    size, was = (len(json_bytes(each.body)) for each in (request, original))
    return replace(request, input_tokens=original.input_tokens * size // was)


def tools_of(given: object) -> tuple[Json, ...]:
    """The tools in a list, or in a request or a part of one that has such a list. Raises InputError."""
    holder = table(given)
    listed = table(holder.get("toolConfig") or holder).get("tools", [holder] if holder else given)
    if not (isinstance(listed, list) and listed):
        raise InputError("it holds no tool definitions. Give a JSON list of them, as in a request's `tools`.")
    for number, tool in enumerate(map(table, listed), 1):
        is_built_in = tool.get("type", "function") != "function" and "function" not in tool
        if not (editing.functions_in(tool) or is_built_in or tool.keys() & _OTHER_ENTRIES):
            raise InputError(f"tool {number} lacks a name, or the `type` function. Write it as in a request.")
    return tuple(listed)
