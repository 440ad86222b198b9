"""Gemini's allow-list: the fields, tools and parts that a replay may send."""

from collections.abc import Collection

from ...model import Json, Skip
from ..safety import DELIVERY_FIELDS, Unsafe, check_fields, listed, names
from .format import camel_case, fields

# Labels say whose bill a call goes on.
DELIVERY = DELIVERY_FIELDS | names("labels serviceTier")
_FIELDS = DELIVERY | names(
    """
    model contents systemInstruction tools toolConfig generationConfig safetySettings modelArmorConfig
    cacheControl
    """
)
_BARRED = {
    # A cache's content may hold tools that the request does not show.
    **dict.fromkeys(("cachedContent", "continuationToken"), Skip.SERVER_STATE),
    "outputConfig": Skip.UNSAFE_FIELD,  # It writes to a bucket.
}
_AGENTS_OWN_TOOLS = names("functionDeclarations computerUse")
_PARTS = names(
    """
    text thought thoughtSignature functionCall functionResponse inlineData fileData partMetadata
    mediaResolution mediaProcessing videoMetadata documentMetadata spreadsheetMetadata audioMetadata
    imageMetadata speechMetadata audioTranscription
    """
)
_HOSTED_PARTS = names("executableCode codeExecutionResult toolCall toolResponse")


def check(body: Json, allowed_fields: Collection[str]) -> None:
    body = fields(body)
    for tool in _repeated(body.get("tools")):
        if tool.keys() - _AGENTS_OWN_TOOLS:
            raise Unsafe(Skip.HOSTED_TOOL)
    check_fields(body, _FIELDS, _BARRED, set(map(camel_case, allowed_fields)))
    for content in (*_repeated(body.get("systemInstruction")), *listed(body["contents"])):
        _check_parts(content.get("parts"))


def _check_parts(parts: object) -> None:
    for part in _repeated(parts):
        if unknown := part.keys() - _PARTS:
            raise Unsafe(Skip.HOSTED_TOOL if unknown & _HOSTED_PARTS else Skip.UNSAFE_FIELD)
        address = fields(part.get("fileData")).get("fileUri", "")
        if "generativelanguage.googleapis.com/" in address or address.startswith("files/"):  # An upload.
            raise Unsafe(Skip.SERVER_STATE)
        if "functionResponse" in part:
            _check_parts(part["functionResponse"].get("parts"))


def _repeated(value: object) -> list[Json]:
    items = [value] if isinstance(value, dict) else listed(value)
    if not all(isinstance(item, dict) for item in items):
        raise Unsafe(Skip.MALFORMED)
    return list(map(fields, items))
