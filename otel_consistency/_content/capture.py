"""Keeps or drops whole runs, and makes a kept step fit to leave the process."""

import hashlib
import json
from typing import NamedTuple

from .. import _attributes as names
from .._apis import Api, Json, Reply
from .._apis.api import field, text_of
from .._attributes import Attributes
from .._export import Content
from .._faults import warn_once
from .._settings import Settings
from . import credentials
from .redaction import redacted

_MAX_BYTES_TO_ENDPOINT = 16 * 2**20  # A stock Collector takes 20 MiB.
_MAX_BYTES_ON_APP_SPAN = 2**20  # The app's exporter counts spans, not bytes, and loses a batch too large.


class CapturePlan(NamedTuple):
    """What is noted of a request before it is sent, since the agent may change it afterwards."""

    key: str  # What all the steps of a run have in common, in any process.
    awaits_reply: bool  # The key is completed by this step's reply.
    has_credentials: bool


class Capture:
    """Applies the capture rate, the size limit and redaction."""

    def __init__(self, settings: Settings) -> None:
        self._rate, self._redact = settings.capture_rate, settings.redact
        self._max_bytes = _MAX_BYTES_TO_ENDPOINT if settings.endpoint else _MAX_BYTES_ON_APP_SPAN

    def plan(self, api: Api, body: Json, run_key: object) -> CapturePlan | None:
        """Decides before a call whether its run is captured. None where it is not."""
        if self._rate == 0:
            return None
        key, awaits_reply = (str(run_key), False) if run_key or self._rate == 1 else _opening(api, body)
        if not awaits_reply and not self._keeps(key):
            return None
        return CapturePlan(key, awaits_reply, credentials.in_settings(body))

    def take(
        self, plan: CapturePlan, api: Api, request: bytes, reply: Reply
    ) -> tuple[Content | None, Attributes]:
        """The content that may leave, and the attributes that say how to read it and what was done to it."""
        document, response = reply.document or {}, reply.text()
        if plan.awaits_reply and not self._keeps(
            plan.key + (api.first_call_id(api.as_history(document)) or "")
        ):
            return None, {}
        if len(request) + len(response) > self._max_bytes:
            return None, {names.OMITTED: "too_large"}
        is_suspect = plan.has_credentials or any(map(request.__contains__, api.INLINE_TOOLS))
        try:
            content = Content(
                self._cleaned(request, is_suspect),
                self._cleaned(response, is_suspect or credentials.has_hosted_tools(document)),
            )
        except Exception as error:
            warn_once(f"redaction failed ({type(error).__name__}), so such steps are sent without content.")
            return None, {names.OMITTED: "redaction_failed"}
        is_exact = content.request is request and content.response is response
        marks: Attributes = {names.API: api.NAME}
        return content, marks if is_exact else marks | {names.REDACTED: True}

    def _keeps(self, key: str) -> bool:
        if self._rate == 1:
            return True
        # Salted, so that the processor's sample of what arrives is independent of this one.
        digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=8, person=b"capture").digest()
        return int.from_bytes(digest) < self._rate * 2**64

    def _cleaned(self, body: bytes, is_suspect: bool) -> bytes:
        """A body less its secrets, or the same object if it has none. It is parsed only where it might."""
        is_suspect = is_suspect or credentials.in_addresses(body)
        if not body or not (is_suspect or self._redact):
            return body
        original = document = json.loads(body)
        if is_suspect:
            document = credentials.without_credentials(document)
        if self._redact:
            document = redacted(document, self._redact)
        return body if document == original else json.dumps(document, separators=(",", ":")).encode()


def _opening(api: Api, body: Json) -> tuple[str, bool]:
    """The key of a run with no id: its opening and its first tool call's id. Also if that is yet to come."""
    messages = api.history(body)
    asked = next((field(m, "content") for m in messages if field(m, "role") == "user"), "")
    is_first = not any(field(m, "role") == "assistant" or field(m, "call_id") for m in messages)
    return text_of(asked) + (api.first_call_id(messages) or ""), is_first
