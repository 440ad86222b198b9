"""OpenAI Responses."""

from ...model import Api, Skip
from ..chat.caching import with_implicit_caching
from ..spec import ApiSpec
from ..streams import Streaming
from . import format, logprobs, rebuild, safety, simulation

SPEC = ApiSpec(
    api=Api.RESPONSES,
    path="/responses",
    id_prefix="resp_",
    history_field="input",
    history_may_be_text=True,
    turns=format.turns,
    tools=format.tools,
    names_held_input=format.names_held_input,
    chain_field="previous_response_id",
    chain_providers=("openai", "azure"),  # Some compatible servers add every reply to a conversation.
    with_system_text=format.with_system_text,
    with_system_prompt=format.with_system_prompt,
    check=safety.check,
    with_cache_marks=with_implicit_caching,
    flex_fields={"service_tier": "flex"},
    streaming=Streaming("responses"),
    cap_fields=("max_output_tokens",),
    stores="always",
    decisions=format.decisions,
    usage=format.usage,
    logprobs=logprobs.LOGPROBS,
    write=rebuild.body,
    stray_result=Skip.SERVER_STATE,  # The call is in a response that the provider holds.
    simulate=simulation.reply,
    simulate_stream=simulation.stream,
)
