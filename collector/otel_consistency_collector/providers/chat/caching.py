"""Makes sure that a prompt is cached, in both of OpenAI's APIs. Most of their models do that unasked."""

from ...model import Json
from ..messages.caching import MOST_MARKS, marked_message, marks
from ..messages.models import is_claude
from ..shapes import json_bytes, string, table, tables


def with_cache_marks(body: Json) -> Json:
    """Routers pass Anthropic's marks on to Claude."""
    messages = tables(body.get("messages"))
    if not is_claude(string(body.get("model"))):
        return with_implicit_caching(body)
    if body.get("cache_control") or len(marks(body)) >= MOST_MARKS or not messages:
        return body
    return {**body, "messages": [*messages[:-1], marked_message(messages[-1])]}


def with_implicit_caching(body: Json) -> Json:
    """OpenAI's explicit mode caches only up to a breakpoint. The implicit one keeps three of them."""
    options = table(body.get("prompt_cache_options"))
    if options.get("mode") != "explicit" or json_bytes(body).count(b'"prompt_cache_breakpoint"') > 3:
        return body
    return {**body, "prompt_cache_options": {**options, "mode": "implicit"}}
