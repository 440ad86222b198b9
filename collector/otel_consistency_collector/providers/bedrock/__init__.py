"""Amazon Bedrock: Converse, and Invoke for the models that take one text prompt.

Invoke takes each model's own body. Claude's is Messages, Nova's is nearly Converse, and most others' is Chat
Completions, so those steps are of those APIs, and only `host` knows that they go to Invoke.
"""

from ...model import Api
from ..spec import ApiSpec
from ..streams import Streaming
from . import caching, format, invoke, rebuild, safety, simulation

SPEC = ApiSpec(
    api=Api.CONVERSE,
    path="/converse",
    history_field="messages",
    large_fields=("system", "toolConfig", "outputConfig"),
    turns=format.turns,
    tools=format.tools,
    built_in_tools=format.built_in_tools,
    with_system_text=format.with_system_text,
    with_system_prompt=format.with_system_prompt,
    tools_holder="toolConfig",
    check=safety.check,
    after_redaction=format.after_redaction,
    delivery_fields=safety.DELIVERY,
    with_cache_marks=caching.with_cache_marks,
    cache_marks=caching.marks,
    flex_fields={"serviceTier": {"type": "flex"}},
    streaming=Streaming("converse"),
    sampling_field="inferenceConfig",
    cap_fields=("maxTokens", "max_new_tokens"),
    thinking=format.thinking,
    decisions=format.decisions,
    usage=format.usage,
    write=rebuild.body,
    check_transcript=rebuild.check,
    simulate=simulation.reply,
    simulate_stream=simulation.stream,
)

INVOKE_SPEC = ApiSpec(
    api=Api.INVOKE,
    path="/invoke",
    chat_api=Api.CONVERSE,
    history_field="prompt",
    history_may_be_text=True,
    turns=invoke.turns,
    tools=lambda body: {},
    with_system_text=invoke.with_system_text,
    with_system_prompt=invoke.with_system_prompt,
    check=invoke.check,
    cap_fields=("max_tokens", "max_gen_len"),
    cap_fields_to_try=invoke.cap_fields,
    decisions=invoke.decisions,
    usage=invoke.usage,
    simulate=simulation.completion,
    simulate_stream=simulation.completion_stream,
)
