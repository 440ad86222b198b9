"""Anthropic Messages."""

from ...model import Api
from ..spec import ApiSpec
from . import format, rebuild, safety, simulation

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
    check=safety.check,
    cap_fields=("max_tokens",),
    decisions=format.decisions,
    usage=format.usage,
    write=rebuild.body,
    check_transcript=rebuild.check,
    simulate=simulation.reply,
)
