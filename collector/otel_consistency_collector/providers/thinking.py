"""What a request says about the model's thinking, which an output cap of ours must leave as it is."""

import re
from typing import NamedTuple

from ..model import Json
from .shapes import count, string, table

_THINKS_UNASKED = re.compile(
    r"deepseek|qwq|qwen-?3|gpt-oss|gemini-(?!1|2\.0)|grok-(?![12])|magistral|glm-|minimax-m|kimi-k2\.|think|reason",
    re.IGNORECASE,
)
# Their thinking is set in tokens, so a router turns an effort into a share of the cap.
_THINKS_BY_BUDGET = re.compile(r"claude|anthropic|gemini|^qwen/", re.IGNORECASE)
_OPENAIS = re.compile(r"(^|/)(o\d|gpt-([5-9]|\d\d+(?<!35))\b(?!.*chat))")


class Thinking(NamedTuple):
    is_on: bool = False  # The model may think before it answers, within the cap.
    budget: int = 0  # The tokens that the request gives it for that.
    follows_cap: bool = False  # The endpoint works out how long it thinks from the cap.


def is_reasoning_model(model: str) -> bool:
    """Whether it is one of OpenAI's models that reason before they answer, and refuse `max_tokens`."""
    return bool(_OPENAIS.search(model))


def of_request(body: Json) -> Thinking:
    """From the fields of OpenAI, Anthropic, OpenRouter, Qwen, vLLM and Gemini's compatible endpoint."""
    model, reasoning = string(body.get("model")), table(body.get("reasoning"))
    google = table(table(table(body.get("extra_body")).get("google")).get("thinking_config"))
    budget = max(
        count(table(body.get("thinking")).get("budget_tokens")),
        count(reasoning.get("max_tokens")),
        count(body.get("thinking_budget")),
        count(google.get("thinking_budget")),
    )
    effort = reasoning.get("effort") or body.get("reasoning_effort") or reasoning.get("enabled")
    has_effort = bool(effort) and effort != "none"
    is_asked = has_effort or budget or body.get("thinking") or body.get("enable_thinking")
    if is_reasoning_model(model):  # These take an effort, which a router finds as the budget's share.
        return Thinking(True, budget, follows_cap=bool(reasoning.get("max_tokens")))
    return Thinking(
        bool(is_asked or _THINKS_UNASKED.search(model)),
        budget,
        follows_cap=has_effort and not budget and bool(_THINKS_BY_BUDGET.search(model)),
    )
