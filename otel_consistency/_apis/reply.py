"""A response body, whole or streamed, as one document and the attributes that describe it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field

from .. import _attributes as names
from .._attributes import Attributes
from .api import Api, Json

# Ids open a stream, and usage and the reason for stopping close it. The rest matters only when captured.
_EDGE_EVENTS = 6
_STREAM_START = re.compile(rb"(\xef\xbb\xbf)?\s*(data|event|id|retry|):")


@dataclass(slots=True)
class Reply:
    attributes: Attributes = field(default_factory=dict)
    usage: Attributes = field(default_factory=dict)
    document: Json | None = None  # None where there is nothing to keep: an error's text may quote a key.
    body: bytes = b""  # The document as it arrived, unless it was streamed.
    is_whole: bool = False

    def text(self) -> bytes:
        if self.document is None:
            return b""
        return self.body or json.dumps(self.document, separators=(",", ":")).encode()


def read_reply(api: Api, body: bytes, *, in_full: bool) -> Reply:
    is_stream = _STREAM_START.match(body) is not None
    try:
        document = api.assemble(_events(body, in_full)) if is_stream else json.loads(body)
        if document.get("error"):
            return Reply({names.ERROR_TYPE: "provider_error"})
        summary = api.summarise(document)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply({names.PARTIAL: True})  # Cut short, or no reply of this API: either way no decision.
    attributes = names.tags(
        {names.RESPONSE_ID: document.get("id"), names.RESPONSE_MODEL: document.get("model")}
    )
    if reasons := tuple(names.tag(reason) for reason in summary.finish_reasons if reason):
        attributes[names.FINISH_REASONS] = reasons
    is_whole = not is_stream or (bool(reasons) and all(summary.finish_reasons)) or b"[DONE]" in body[-16:]
    if not is_whole:
        attributes[names.PARTIAL] = True
    counts = ((names.INPUT_TOKENS, summary.input_tokens), (names.OUTPUT_TOKENS, summary.output_tokens))
    usage: Attributes = {name: count for name, count in counts if type(count) is int and 0 <= count < 2**63}
    return Reply(attributes, usage, document, b"" if is_stream else body, is_whole)


def _events(body: bytes, in_full: bool) -> list[Json]:
    if b"\r" in body:
        body = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    blocks = body.removeprefix(b"\xef\xbb\xbf").split(b"\n\n")
    if not in_full:
        del blocks[_EDGE_EVENTS:-_EDGE_EVENTS]
    events = []
    for block in blocks:
        data = b"\n".join([line[5:] for line in block.split(b"\n") if line.startswith(b"data:")])
        with suppress(ValueError):  # A comment, the closing [DONE], or an event that was cut short.
            events.append(json.loads(data.decode(errors="replace")))
    return [event for event in events if isinstance(event, dict)]
