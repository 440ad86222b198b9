"""Invoke's bodies for the models that take one text prompt: Llama, Mistral, DeepSeek and imported ones."""

import re
from collections.abc import Collection

from ...model import Api, Decision, InputError, Json, Skip, Usage
from ..safety import Unsafe, check_fields, names
from ..shapes import count, string, tables
from ..turn import Turn

_FIELDS = names("model prompt max_tokens max_gen_len temperature top_p top_k stop")
# Models that draw pictures take a `prompt` too.
_TEXT_MODEL = re.compile(r"meta\.|mistral\.|deepseek\.|:imported-model/")
# In the templates of Llama 3 and 4, Llama 2, Mistral and ChatML.
_SYSTEM_PART = re.compile(
    r"<\|(?:start_header_id|header_start)\|>system<\|(?:end_header_id|header_end)\|>\s*+(.*?)<\|eot(?:_id)?\|>"
    r"|<<SYS>>\s*+(.*?)\n?<</SYS>>|\[SYSTEM_PROMPT\](.*?)\[/SYSTEM_PROMPT\]|<\|im_start\|>system\s*+(.*?)<\|im_end\|>",
    re.DOTALL,
)


def api_of(body: Json) -> Api:
    """The API that the body of an Invoke call is written in."""
    if "anthropic_version" in body:
        return Api.MESSAGES
    if "messages" not in body:
        return Api.INVOKE
    blocks = (block for message in tables(body["messages"]) for block in tables(message.get("content")))
    return Api.CONVERSE if any("type" not in block for block in blocks) else Api.CHAT


def check(body: Json, allowed_fields: Collection[str]) -> None:
    if not isinstance(body.get("prompt"), str) or not _TEXT_MODEL.search(body["model"]):
        raise Unsafe(Skip.UNSUPPORTED_API)
    check_fields(body, _FIELDS, {}, allowed_fields)


def cap_fields(model: str) -> tuple[str, ...]:
    return ("max_gen_len",) if "meta." in model else ("max_tokens", "max_gen_len")


def turns(body: Json) -> list[Turn]:
    return [Turn("user", string(body.get("prompt")))]


def with_system_text(body: Json, text: str) -> Json:
    return {**body, "prompt": f"{text}\n\n{string(body.get('prompt'))}"}


def with_system_prompt(body: Json, text: str) -> Json:
    prompt = string(body.get("prompt"))
    if not (found := _SYSTEM_PART.search(prompt)):
        raise InputError("Its one text marks no system prompt that could be replaced. Add to it instead.")
    start, end = found.span(found.lastindex or 0)
    return {**body, "prompt": prompt[:start] + text + prompt[end:]}


def decisions(response: Json) -> list[Decision | None]:
    outputs = [response] if "generation" in response else response.get("outputs") or response.get("choices")
    return [
        Decision(
            string(each.get("generation", each.get("text"))), cut_off=each.get("stop_reason") == "length"
        )
        for each in tables(outputs)
    ]


def usage(response: Json) -> Usage:
    return Usage(count(response.get("prompt_token_count")), count(response.get("generation_token_count")))
