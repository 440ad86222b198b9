"""Finds the images, files and sounds in a request of any API. Providers bill them by size, not by bytes."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

Kind = Literal["image", "audio", "video", "file"]

_URLS = frozenset({"url", "image_url", "file_url", "uri", "fileUri", "file_uri"})
_BYTES = frozenset({"data", "file_data", "bytes", "images"})
_LABELS = ("type", "media_type", "mime_type", "mimeType")
# What lies under these is text to the model, even if it looks like a file.
_TEXT = frozenset(
    {"input", "args", "arguments", "json", "response", "action", "tool_calls", "tools"}
    | {"citations", "annotations", "tabs", "state_changes", "reasoning_details"}
)
_KINDS: dict[str, Kind] = {"image": "image", "screenshot": "image", "audio": "audio", "video": "video"}


class Attachment(NamedTuple):
    kind: Kind
    base64: str  # Empty where the provider fetches it.


def attachments_within(value: object, label: str = "") -> Iterator[Attachment]:
    """Those in a history or a part of one. `label` gathers the keys and types on the way to `value`."""
    if isinstance(value, list):
        for item in value:
            # Most messages are plain text.
            if isinstance(item, dict) and (type(item.get("content")) is not str or "images" in item):
                yield from attachments_within(item, label)
    elif isinstance(value, dict) and value.get("type") not in ("text", "redacted_thinking"):
        for key, member in value.items():
            if key in _URLS or key in _BYTES:
                found = f"{label} {key} {_types(value)}"
                for source in member if isinstance(member, list) else [member]:
                    yield from (
                        _read(source, key, found)
                        if isinstance(source, str)
                        else attachments_within(source, found)
                    )
            elif isinstance(member, dict | list) and key not in _TEXT:
                yield from attachments_within(member, f"{key} {_types(value)} {label[:100]}")


def _types(holder: dict[str, object]) -> str:
    return " ".join(named[:100] for name in _LABELS if isinstance(named := holder.get(name), str))


def _read(source: str, key: str, label: str) -> Iterator[Attachment]:
    if source.startswith("data:"):
        header, _, source = source.partition(",")
        label += header[:100]
    elif key in _URLS or source.startswith(("http://", "https://")):
        source = ""
    yield Attachment(next((kind for word, kind in _KINDS.items() if word in label.lower()), "file"), source)
