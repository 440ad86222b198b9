"""Removes what the user's patterns match, before content is stored or replayed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .. import providers
from ..model import Content, Fidelity, ToolCall
from ..providers.parsing import dump, parse_or_none

MARK = "[REDACTED]"

# Values that hold a request together, or are encoded. A chance match in one would make it invalid.
_STRUCTURE = frozenset(
    {"role", "type", "id", "call_id", "tool_call_id", "tool_use_id", "signature", "encrypted_content"}
    | {"model", "media_type", "mime_type", "finish_reason", "thought_signature"}
    | {"thoughtSignature", "toolUseId", "mimeType", "bytes", "redactedContent"}
)
# Below these, keys are the user's own, and an `id` may be a passport's.
_FREE_FORM = frozenset({"arguments", "response", "result", "metadata", "args", "json"})


class Redactor:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]
        self.is_active = bool(patterns)

    def content(self, content: Content) -> Content:
        if not self.is_active:
            return content
        body = self.value(content.request.body)
        decision = content.decision
        if decision is not None:
            calls = tuple(ToolCall(call.name, self._text(call.arguments)) for call in decision.tool_calls)
            decision = replace(decision, text=self._text(decision.text), tool_calls=calls)
        if body == content.request.body and decision == content.decision:
            return content
        request = providers.after_redaction(content.request.with_body(body), content.request)
        return Content(request, decision, Fidelity.REDACTED)

    def value(self, value: Any, *, free_form: bool = False) -> Any:
        """A copy of a request, or of messages in any dialect."""
        if not self.is_active:
            return value
        if isinstance(value, str):
            return self._text(value) if free_form else self._field(value)
        if isinstance(value, list):
            return [self.value(item, free_form=free_form) for item in value]
        if isinstance(value, dict):
            if free_form:
                return {self._replace(key): self.value(item, free_form=True) for key, item in value.items()}
            return {key: self._member(value, key) for key in value}
        if free_form and isinstance(value, int | float) and not isinstance(value, bool):
            return value if self._replace(str(value)) == str(value) else MARK
        return value

    def _member(self, holder: dict[str, Any], key: str) -> Any:
        value, kind = holder[key], holder.get("type")
        is_encoded = (kind, key) in (("base64", "data"), ("blob", "content"), ("redacted_thinking", "data"))
        is_media = key == "data" and not holder.keys().isdisjoint(("format", "mimeType", "mime_type"))
        if isinstance(value, str) and (key in _STRUCTURE or is_encoded or is_media):
            return value
        if key == "images" and isinstance(value, list) and all(isinstance(image, str) for image in value):
            return value
        is_call = kind == "tool_use" or "toolUseId" in holder
        return self.value(value, free_form=key in _FREE_FORM or (key == "input" and is_call))

    def _field(self, text: str) -> str:
        return text if re.fullmatch(r"data:[\w/.+-]+;base64,[\w+/=]*", text) else self._text(text)

    def _text(self, text: str) -> str:
        # Inside JSON, an escape can hide a match, and a number must be replaced by a string.
        if (inner := parse_or_none(text)) is not None:
            redacted = self.value(inner, free_form=True)
            if redacted != inner:
                text = dump(redacted)
        return self._replace(text)

    def _replace(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(MARK, text)
        return text
