"""Anthropic Messages."""

from ...model import Api
from ..spec import ApiSpec
from ..streams import Streaming
from . import caching, format, rebuild, safety, simulation, thinking

SPEC = ApiSpec(
    api=Api.MESSAGES,
    path="/messages",
    id_prefix="msg_",
    provider_names=("anthropic",),
    history_field="messages",
    built_in_tools=format.built_in_tools,
    turns=format.turns,
    tools=format.tools,
    with_system_text=format.with_system_text,
    with_system_prompt=format.with_system_prompt,
    check=safety.check,
    after_redaction=thinking.after_redaction,
    with_cache_marks=caching.with_cache_marks,
    cache_marks=caching.marks,
    streaming=Streaming("messages"),
    cap_fields=("max_tokens",),
    decisions=format.decisions,
    usage=format.usage,
    write=rebuild.body,
    check_transcript=rebuild.check,
    simulate=simulation.reply,
    simulate_stream=simulation.stream,
)
