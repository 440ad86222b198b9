"""OpenAI Chat Completions, and the many servers that speak it."""

from ...model import Api
from ..messages.caching import marks
from ..messages.thinking import after_redaction_in_chat
from ..spec import ApiSpec
from ..streams import Streaming
from . import caching, format, logprobs, models, rebuild, safety, simulation

SPEC = ApiSpec(
    api=Api.CHAT,
    path="/chat/completions",
    id_prefix="chatcmpl",
    history_field="messages",
    turns=format.turns,
    tools=format.tools,
    with_system_text=format.with_system_text,
    with_system_prompt=format.with_system_prompt,
    check=safety.check,
    after_redaction=after_redaction_in_chat,
    with_cache_marks=caching.with_cache_marks,
    cache_marks=marks,
    flex_fields={"service_tier": "flex"},
    streaming=Streaming("chat", usage_fields={"stream_options": {"include_usage": True}}),
    cap_fields=("max_completion_tokens", "max_tokens", "n_predict"),
    cap_fields_to_try=models.cap_fields,
    choices_field="n",
    stores="sometimes",
    decisions=format.decisions,
    usage=format.usage,
    logprobs=logprobs.LOGPROBS,
    write=rebuild.body,
    check_transcript=rebuild.check,
    simulate=simulation.reply,
    simulate_stream=simulation.stream,
)
