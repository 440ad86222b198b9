"""Gemini's generateContent, on the Developer API and on Vertex AI."""

from ...model import Api
from ..spec import ApiSpec
from ..streams import Streaming
from . import format, logprobs, rebuild, safety, simulation

SPEC = ApiSpec(
    api=Api.GEMINI,
    path=":generateContent",
    history_field="contents",
    large_fields=("tools", "systemInstruction", "system_instruction"),
    from_wire=format.from_wire,
    turns=format.turns,
    tools=format.tools,
    built_in_tools=format.built_in_tools,
    with_system_text=format.with_system_text,
    with_system_prompt=format.with_system_prompt,
    check=safety.check,
    delivery_fields=safety.DELIVERY,
    flex_fields={"serviceTier": "flex"},
    streaming=Streaming("gemini"),
    sampling_field="generationConfig",
    cap_fields=("maxOutputTokens", "max_output_tokens"),
    thinking=format.thinking,
    choices_field="candidateCount",
    stores="sometimes",
    decisions=format.decisions,
    usage=format.usage,
    id_field="responseId",
    model_field="modelVersion",
    logprobs=logprobs.LOGPROBS,
    write=rebuild.body,
    check_transcript=rebuild.check,
    simulate=simulation.reply,
    simulate_stream=simulation.stream,
)
