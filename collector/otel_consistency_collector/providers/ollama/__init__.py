"""Ollama's own API: /api/chat, and /api/generate, which takes one prompt."""

from dataclasses import replace

from ...model import Api
from ..chat import format as chat_format
from ..chat.logprobs import LOGPROBS
from ..logprobs import openai_style
from ..spec import ApiSpec
from ..streams import Streaming
from . import format, rebuild, safety, simulation

SPEC = ApiSpec(
    api=Api.OLLAMA,
    path="/api/chat",
    history_field="messages",
    large_fields=("tools", "format", "system"),
    turns=format.turns,
    tools=chat_format.tools,
    with_system_text=chat_format.with_system_text,
    with_system_prompt=chat_format.with_system_prompt,
    check=safety.check,
    streaming=Streaming("ollama"),
    sampling_field="options",
    cap_fields=("num_predict",),
    thinking=format.thinking,
    decisions=format.decisions,
    usage=format.usage,
    logprobs=replace(LOGPROBS, read=lambda response: openai_style(response.get("logprobs"))),
    write=rebuild.body,
    simulate=simulation.reply,
    simulate_stream=simulation.stream,
)

GENERATE_SPEC = replace(
    SPEC,
    api=Api.OLLAMA_GENERATE,
    path="/api/generate",
    chat_api=Api.OLLAMA,
    history_field="prompt",
    history_may_be_text=True,
    turns=format.prompt_turns,
    with_system_text=format.prompt_with_system_text,
    with_system_prompt=format.prompt_with_system_prompt,
    check=safety.check_prompt,
    simulate=simulation.completion,
)
