"""A response body, whole or streamed, as one document and the attributes that describe it."""

import json
import re
from dataclasses import dataclass, field

from .. import _attributes as names
from .._attributes import Attributes
from . import framing
from .api import Api, Json

# The model answered, and the server could not parse that. These are Groq's codes, then the words of Ollama,
# llama.cpp and Bedrock, which have no code for it.
_REJECTED_OUTPUT = re.compile(
    rb"""["'](tool_use_failed|json_validate_failed|output_parse_failed)\\*["']"""
    rb"|(?i:error parsing tool call|failed to parse tool call arguments as json"
    rb"|model produced invalid sequence)"
)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_parse = json.JSONDecoder().raw_decode


@dataclass(slots=True, kw_only=True)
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


def rejection(body: bytes) -> str:
    """The error's code, where it says that the model's output was malformed. That output is a decision."""
    found = _REJECTED_OUTPUT.search(body)
    return (found[1] or b"tool_use_failed").decode() if found else ""


def read_reply(api: Api, body: bytes, in_full: bool) -> Reply:
    body = body.removeprefix(_BYTE_ORDER_MARK).lstrip()
    try:
        document = _parse(body.decode(errors="replace"))[0] if body.startswith(b"{") else None
        if is_stream := document is None or document.get("done") is False:  # Ollama streams lines of JSON.
            document = api.assemble(framing.events(body, in_full))
        assert document is not None
        if document.get("error"):
            return Reply(attributes={names.ERROR_TYPE: rejection(body) or "provider_error"})
        reasons, input_tokens, output_tokens = api.summarise(document)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reply(attributes={names.PARTIAL: True})  # Cut short, or no reply of this API: no decision.
    attributes: Attributes = {}
    usage: Attributes = {}
    if response_id := document.get("id") or document.get("responseId"):
        attributes[names.RESPONSE_ID] = names.tag(response_id)
    if model := document.get("model") or document.get("modelVersion"):
        attributes[names.RESPONSE_MODEL] = names.tag(model)
    if has_ended := bool(reasons) and all(reasons):
        attributes[names.FINISH_REASONS] = tuple(map(names.tag, reasons))
    is_whole = has_ended or not is_stream or b"data: [DONE]" in body[-32:]
    if not is_whole:
        attributes[names.PARTIAL] = True
    for name, count in (names.INPUT_TOKENS, input_tokens), (names.OUTPUT_TOKENS, output_tokens):
        if type(count) is int and 0 <= count < 2**63:
            usage[name] = count
    return Reply(
        attributes=attributes,
        usage=usage,
        document=document,
        body=b"" if is_stream else body,
        is_whole=is_whole,
    )
