"""The input tokens of one request, before it is sent.

The best figure is the live call's own. It comes from a span, so it counts only if it fits the request.
"""

import string
from typing import NamedTuple

from .. import providers
from ..model import Request
from ..providers.shapes import json_bytes
from . import media
from .media import Tokens

BYTES_PER_TOKEN = 4  # Typical, and no bound.

_MOST_BYTES_PER_TOKEN = 12  # A count below this has left something out, such as cached tokens.
_TEMPLATE_TOKENS = 64
_TOOL_PROMPT_TOKENS = 512  # Providers explain tool use to the model in words of their own.
_BUILT_IN_TOOL_TOKENS = 2048  # Anthropic's computer, editor and shell tools come with long definitions.
_HELD = Tokens(2_000, 100_000)  # Earlier turns or reasoning that the request names, and the provider holds.
_LARGEST_CONTEXT = 2_000_000
_PLAIN = (string.ascii_lowercase + " ").encode()


class InputBound(NamedTuple):
    first: int  # Of the first request, which goes alone.
    later: int  # Of each other one. The first reply's usage confirms or replaces it before they are sent.


class _Contents(NamedTuple):
    """What a request holds beside its text."""

    encoded_bytes: int
    tokens: Tokens
    is_open_ended: bool  # The provider adds something whose size the request does not show.


def text_bound(text: bytes) -> int:
    """Lower-case words take two bytes or more to a token. Digits, signs and other scripts may take one."""
    return (len(text) + len(text.translate(None, _PLAIN)) + 1) // 2


def expected_input(request: Request, size: int = 0) -> int:
    """The likely tokens. Given the request's `size` in bytes, it is quick for text with a live figure."""
    size = size or len(json_bytes(request.body))
    if size // _MOST_BYTES_PER_TOKEN < request.input_tokens <= size:
        return request.input_tokens
    contents = _contents(request)
    text = max(size - contents.encoded_bytes, 0)
    return _believed(request, text, contents) or text // BYTES_PER_TOKEN + 1 + contents.tokens.typical


def input_bound(request: Request) -> InputBound:
    content, contents = json_bytes(request.body), _contents(request)
    encoded = sum(text_bound(each.base64.encode(errors="replace")) for each in providers.attachments(request))
    text = text_bound(content) - encoded + _added_tokens(request)
    if live := _believed(request, len(content) - contents.encoded_bytes, contents):
        roomy = live + live // 10 + _TEMPLATE_TOKENS
        first = max(text, roomy) if contents.tokens.most else text
        return InputBound(max(first, live), min(max(first, live), roomy))
    return InputBound(text + contents.tokens.most, text + contents.tokens.typical)


def _believed(request: Request, text_bytes: int, contents: _Contents) -> int:
    """The live figure, or 0 where there is none or this request could not have made it."""
    live = request.input_tokens
    if live <= text_bytes // _MOST_BYTES_PER_TOKEN:
        return 0
    most = text_bytes + _added_tokens(request) + 2 * contents.tokens.most
    return live if live <= (_LARGEST_CONTEXT if contents.is_open_ended else most) else 0


def _added_tokens(request: Request) -> int:
    built_in = providers.built_in_tools(request) * _BUILT_IN_TOOL_TOKENS
    return _TEMPLATE_TOKENS + built_in + (_TOOL_PROMPT_TOKENS if built_in or providers.tools(request) else 0)


def _contents(request: Request) -> _Contents:
    attachments, is_held = providers.attachments(request), providers.names_held_input(request)
    sizes = [media.tokens(each, request.model) for each in attachments] + [_HELD] * is_held
    return _Contents(
        sum(len(each.base64) for each in attachments),
        Tokens(sum(size.typical for size in sizes), sum(size.most for size in sizes)),
        is_held or any(not each.base64 and each.kind != "image" for each in attachments),
    )
