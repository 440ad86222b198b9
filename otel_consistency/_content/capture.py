"""Keeps or drops whole runs, and makes a kept step fit to leave the process."""

import hashlib
import json
from typing import Any, NamedTuple

from .. import _attributes as names
from .._apis import Api, Json
from .._apis.api import field, listed
from .._attributes import Attributes
from .._export import Content
from .._faults import warn_once
from .._settings import Settings
from .credentials import may_hold_credentials, without_credentials
from .redaction import redacted

_MOST_BYTES_TO_ENDPOINT = 16 * 2**20  # A stock Collector takes 20 MiB.
_MOST_BYTES_ON_APP_SPAN = 2**20  # The app's exporter counts spans, not bytes, and loses a batch too large.


class RunKey(NamedTuple):
    text: str = ""
    awaits_reply: bool = False


class Capture:
    def __init__(self, settings: Settings) -> None:
        self._rate, self._redact = settings.capture_rate, settings.redact
        self._most_bytes = _MOST_BYTES_TO_ENDPOINT if settings.endpoint else _MOST_BYTES_ON_APP_SPAN
        self.is_on = self._rate > 0

    def key(self, api: Api, body: Json, tags: Attributes, trace_id: int | None) -> RunKey:
        """What all the steps of a run have in common, in any process."""
        if self._rate in (0, 1):
            return RunKey()
        if known := tags.get(names.RUN_ID) or tags.get(names.CONVERSATION_ID) or trace_id:
            return RunKey(str(known))
        # Steps with no id share only their opening. The first tool call's id tells like openings apart.
        history = body.get(api.HISTORY)
        messages = listed(history)
        opening = next((field(m, "content") for m in messages if field(m, "role") == "user"), history)
        is_first = not any(field(m, "role") == "assistant" or field(m, "call_id") for m in messages)
        return RunKey(_text(opening) + (api.first_call_id(messages) or ""), awaits_reply=is_first)

    def keeps(self, key: RunKey, api: Api, response: Json | None) -> bool:
        if self._rate in (0, 1):
            return self.is_on
        text = key.text
        if key.awaits_reply and response:
            text += api.first_call_id(api.as_history(response)) or ""
        # Salted, so that the processor's sample of what arrives is independent of this one.
        digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8, person=b"capture").digest()
        return int.from_bytes(digest) < self._rate * 2**64

    def prepare(self, request: bytes, response: bytes) -> tuple[Content | None, Attributes]:
        """The content that may leave, and the attributes that say what was done to it."""
        if len(request) + len(response) > self._most_bytes:
            return None, {names.OMITTED: "too_large"}
        try:
            content = Content(self._cleaned(request), self._cleaned(response))
        except Exception as error:
            warn_once(f"redaction failed ({type(error).__name__}), so such steps are sent without content.")
            return None, {names.OMITTED: "redaction_failed"}
        is_exact = content.request is request and content.response is response
        return content, {} if is_exact else {names.REDACTED: True}

    def _cleaned(self, body: bytes) -> bytes:
        """The same object where nothing had to go. A body is parsed only where something might."""
        is_suspect = may_hold_credentials(body)
        if not body or not (is_suspect or self._redact):
            return body
        original = document = json.loads(body)
        if is_suspect:
            document = without_credentials(document)
        if self._redact:
            document = redacted(document, self._redact)
        return body if document == original else json.dumps(document, separators=(",", ":")).encode()


def _text(content: Any) -> str:
    """Text alone, since agents move cache marks from one message to the next."""
    if isinstance(content, str):
        return content
    return "".join(str(field(part, "text") or "") for part in listed(content))
