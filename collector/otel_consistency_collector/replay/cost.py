"""A request's tokens: the most that it can use, and what it did use."""

import string
from collections.abc import Iterator
from dataclasses import replace

from .. import providers
from ..model import Decision, Json, Request, Usage
from ..providers.shapes import json_bytes, table
from .reply import Answer

BYTES_PER_TOKEN = 4  # Typical, and no bound.

_TEMPLATE_TOKENS = 64
_TOOL_PROMPT_TOKENS = 512  # Providers explain tool use to the model in words of their own.
_BUILT_IN_TOOL_TOKENS = 2048  # Anthropic's computer, editor and shell tools come with long definitions.
_IMAGE_TOKENS = 6_000
_MINI_IMAGE_TOKENS = 50_000  # gpt-4o-mini counts an image many times over.
_LINKED_FILE_TOKENS = 100_000
_IMAGES = ("image", "image_url", "input_image", "computer_screenshot")
_PLAIN = (string.ascii_lowercase + " ").encode()


def text_bound(text: bytes) -> int:
    """Lower-case words take two bytes or more to a token. Digits, signs and other scripts may take one."""
    return (len(text) + len(text.translate(None, _PLAIN)) + 1) // 2


def input_bound(request: Request) -> int:
    content = json_bytes(request.body)
    tokens = text_bound(content) + _TEMPLATE_TOKENS
    if providers.tools(request):
        tokens += _TOOL_PROMPT_TOKENS + providers.built_in_tools(request) * _BUILT_IN_TOOL_TOKENS
    if b"image" in content or b"url" in content or b"screenshot" in content:
        image_tokens = _MINI_IMAGE_TOKENS if "4o-mini" in request.model else _IMAGE_TOKENS
        for part in _parts(request.body.get(providers.history_field(request.api))):
            if part.get("type") in _IMAGES:
                tokens += image_tokens - text_bound(json_bytes(part))
            elif _is_linked_file(part):
                tokens += _LINKED_FILE_TOKENS
    return tokens


def _parts(value: object) -> Iterator[Json]:
    for part in value if isinstance(value, list) else [value]:
        if isinstance(part, dict):
            yield part
            yield from _parts(part.get("content") or part.get("output"))


def _is_linked_file(part: Json) -> bool:
    by_url = part.get("file_url") or part.get("video_url") or part.get("audio_url")
    return bool(by_url) or table(part.get("source")).get("type") == "url"


def cost_of(answer: Answer, most_input: int, cap: int) -> Usage:
    """The reported usage, with a cautious figure for whatever that leaves out."""
    said = b"".join(map(_said, filter(None, answer.choices)))
    output, choices = answer.usage.output_tokens, len(answer.choices)
    if not answer.usage.total:
        output = min(text_bound(said), cap * choices) + cap * answer.choices.count(None)
    elif choices > 1 and ("timings" in answer.body or len(said) > max(400, 12 * output)):
        # llama.cpp, known by its timings or by a count that no tokenizer could give, reports one choice.
        output = min(max(output * choices, len(said) // BYTES_PER_TOKEN), max(output, cap * choices))
    return replace(answer.usage, input_tokens=answer.usage.input_tokens or most_input, output_tokens=output)


def _said(decision: Decision) -> bytes:
    calls = "".join(call.name + call.arguments for call in decision.tool_calls)
    return (decision.text + calls).encode(errors="replace")
