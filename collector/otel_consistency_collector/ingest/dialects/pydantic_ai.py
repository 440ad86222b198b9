"""Pydantic AI: the GenAI conventions, and `model_request_parameters`, which has what they leave out."""

from ...model import Api, Content, Json, Skip
from ..rebuild import rebuild
from ..rebuild.shapes import present, schema_format
from ..rebuild.transcript import Message, Transcript
from ..span import Dialect, Span
from ..values import Hole
from . import genai


def _is_call(span: Span) -> bool:
    return "model_request_parameters" in span.attributes and genai.is_call(span)


def _read(span: Span) -> Content:
    transcript = genai.transcript(span)
    settings = span.attributes.json("model_request_parameters")
    if settings.get("native_tools") or settings.get("builtin_tools"):
        raise Hole(Skip.HOSTED_TOOL)
    declared = [*settings.get("function_tools", ()), *settings.get("output_tools", ())]
    strict = {tool["name"] for tool in declared if tool.get("strict")}
    transcript.tools = [
        {**tool, "strict": True if tool["name"] in strict else None} for tool in transcript.tools or declared
    ]
    if transcript.tools:
        transcript.parameters["tool_choice"] = (
            "auto" if settings.get("allow_text_output", True) else "required"
        )
    transcript.parameters |= present(response_format=_response_format(settings))
    if transcript.api is Api.CHAT and "max_tokens" in transcript.parameters:
        transcript.parameters["max_completion_tokens"] = transcript.parameters.pop("max_tokens")
    if transcript.api is not Api.RESPONSES:
        _put_instructions_after_system_prompts(transcript)
    return rebuild(transcript)


def _response_format(settings: Json) -> Json | None:
    mode, output = settings.get("output_mode"), settings.get("output_object")
    if mode != "native" or not output:
        return {"type": "json_object"} if mode == "prompted" else None
    shape = schema_format(output["json_schema"], output.get("name") or "final_result", output.get("strict"))
    shape["json_schema"] |= present(description=output.get("description") or None)
    return shape


def _put_instructions_after_system_prompts(transcript: Transcript) -> None:
    messages = transcript.messages
    start = next((index for index, message in enumerate(messages) if message.role != "system"), 0)
    messages[start:start] = [Message("system", [part]) for part in transcript.instructions]
    transcript.instructions = []


DIALECT = Dialect(_is_call, _read, awaits_events=genai.awaits_events)
