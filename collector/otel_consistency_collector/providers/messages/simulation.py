"""Writes the simulated provider's replies in Messages."""

import json
from collections.abc import Sequence

from ...model import Decision, Json, Usage
from ..simulation import new_id


def reply(model: str, decisions: Sequence[Decision], usage: Usage) -> Json:
    (decision,) = decisions
    content: list[Json] = [{"type": "text", "text": decision.text}] if decision.text else []
    content += [
        {
            "type": "tool_use",
            "id": new_id("toolu"),
            "name": call.name,
            "input": json.loads(call.arguments or "{}"),
        }
        for call in decision.tool_calls
    ]
    reason = "refusal" if decision.refusal else "tool_use" if decision.tool_calls else "end_turn"
    return {
        "id": new_id("simulated"),
        "model": model,
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": "max_tokens" if decision.cut_off else reason,
        "stop_sequence": None,
        "usage": {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens},
    }
