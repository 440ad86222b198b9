"""Reads Ollama's requests and replies. Its messages are those of Chat Completions, but need no ids."""

from ...model import Decision, InputError, Json, Usage
from ..chat.format import message_decision
from ..shapes import content_text, count, string, table, tables, with_text
from ..thinking import Thinking, of_request
from ..turn import Turn, tool_result


def decisions(response: Json) -> list[Decision | None]:
    if not response.keys() & {"message", "response"}:
        return []
    reason, message = (
        response.get("done_reason"),
        response.get("message", {"content": response.get("response")}),
    )
    decision = message_decision(table(message), cut_off=reason == "length")
    said = decision.text or decision.tool_calls or reason == "stop"
    return [decision if said and response.get("done") is not False else None]


def usage(response: Json) -> Usage:
    return Usage(count(response.get("prompt_eval_count")), count(response.get("eval_count")))


def thinking(body: Json) -> Thinking:
    think = body.get("think")
    return Thinking(of_request(body).is_on if think is None else bool(think))


def turns(body: Json) -> list[Turn]:
    found = []
    unanswered: list[str] = []  # A result that names no tool answers the next call.
    for message in tables(body.get("messages")):
        role = message.get("role")
        if role == "assistant":
            said = message_decision(message)
            unanswered = [call.name for call in said.tool_calls]
            found.append(Turn("assistant", said.text, said.tool_calls))
        elif role == "tool":
            in_order = unanswered.pop(0) if unanswered else ""
            name = string(message.get("tool_name") or message.get("name")) or in_order
            found.append(tool_result(name, _shown(message, "content")))
        else:
            found.append(Turn("system" if role == "system" else "user", _shown(message, "content")))
    return found


def _shown(holder: Json, field: str) -> str:
    images = [{"type": "image", "source": holder["images"]}] if holder.get("images") else []
    return content_text([holder.get(field), *images])


def prompt_turns(body: Json) -> list[Turn]:
    system = [Turn("system", string(body["system"]))] if body.get("system") else []
    return [*system, Turn("user", _shown(body, "prompt"))]


def prompt_with_system_text(body: Json, text: str) -> Json:
    return {**body, "system": with_text(body.get("system"), text)}


def prompt_with_system_prompt(body: Json, text: str) -> Json:
    if body.get("raw"):
        raise InputError("A raw prompt has no system prompt apart from it. Edit the case's `prompt`.")
    return {**body, "system": text}
