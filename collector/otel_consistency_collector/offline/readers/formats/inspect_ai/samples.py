"""The model calls of an Inspect AI log: a sample's model events, or else its messages."""

from collections.abc import Iterator
from typing import Any

from .....model import InputError, Json
from .....providers.shapes import count, string, table
from ...messages import Reply
from ..format import History, SavedRequest, SavedRun
from ..shapes import at, items, objects
from .scores import WORDS, chat_like, damage, samples_of, score_names, scores_of

_ATTACHMENT = "attachment://"
_REMOVED = "<base64-data-removed>"
_SCORING = ("scorer", "scorers")


def runs(log: Json) -> Iterator[SavedRun]:
    outcome = next(iter(score_names(log)), "")
    for saved in samples_of(log):
        sample = table(saved)
        score = scores_of(sample).get(outcome)
        fields = {
            "task_id": sample.get("id"),
            "trial": sample.get("epoch"),
            "outcome": WORDS.get(string(score), score),
            "error": sample.get("error"),
            "agent": at(log, "eval", "task"),
        }
        yield SavedRun(fields, _parts(saved, log), may_be_empty=True)


def _parts(sample: Any, log: Json) -> Iterator[History | SavedRequest]:
    if not isinstance(sample, dict):
        raise damage(sample)
    if events := list(_model_events(sample)):
        yield from (_call(event, sample) for event in events)
        return
    config = table(at(log, "eval", "model_generate_config")) | table(at(log, "plan", "config"))
    parameters = _parameters(at(log, "eval", "model") or at(sample, "output", "model"), config)
    yield History(
        prefixed=True, parameters=parameters, messages=_messages(_resolved(sample.get("messages"), sample))
    )


def _model_events(sample: Json) -> Iterator[Json]:
    """The calls that the agent made and that were answered. Those of a scorer are not its decisions."""
    scoring: set[str] = set()
    in_scorer = False  # Older logs have steps in place of spans.
    for event in objects(sample.get("events") or at(sample, "transcript", "events")):
        kind, is_scorer = event.get("event"), event.get("type") in _SCORING
        if kind == "span_begin" and (is_scorer or string(event.get("parent_id")) in scoring):
            scoring.add(str(event.get("id")))
        elif kind == "step" and is_scorer:
            in_scorer = event.get("action") == "begin"
        elif kind == "model" and not (event.get("error") or event.get("pending")):
            yield from () if in_scorer or string(event.get("span_id")) in scoring else [event]


def _call(event: Json, sample: Json) -> History | SavedRequest:
    call = table(event.get("call"))
    request = table(call.get("request"))
    if call.get("call_refs"):
        request = request | {string(call.get("call_key")): _pooled(call["call_refs"], sample, "calls")}
    if request.keys() & {"messages", "input"} and "model" in request:
        # What the SDK was not given is logged as null.
        request = {name: _resolved(value, sample) for name, value in request.items() if value is not None}
        if _REMOVED not in str(request) and string(event.get("model")).partition("/")[0] != "mockllm":
            return SavedRequest(request, _resolved(call.get("response"), sample))
    given = event.get("input") or _pooled(event.get("input_refs"), sample, "messages")
    parameters = _parameters(event.get("model"), table(event.get("config")))
    parameters["tools"] = [
        {name: tool[name] for name in ("name", "description", "parameters") if name in tool}
        for tool in objects(_resolved(event.get("tools"), sample))
    ]
    if parameters["tools"] and (choice := event.get("tool_choice")) not in (None, "auto"):
        named = {"type": "function", "function": choice}
        parameters["tool_choice"] = {"any": "required", "none": "none"}.get(string(choice), named)
    usage, answers = table(at(event, "output", "usage")), []
    for first in list(objects(_resolved(at(event, "output", "choices"), sample)))[:1]:
        answers.append(
            Reply(
                _message(table(first.get("message"))) | {"stop_reason": first.get("stop_reason")},
                input_tokens=sum(count(n) for name, n in usage.items() if name.startswith("input_tokens")),
                output_tokens=count(usage.get("output_tokens")),
            )
        )
    context = _messages(_resolved(given, sample))
    return History(
        prefixed=True, parameters=parameters, context=context, messages=answers, unanswered=not answers
    )


def _pooled(ranges: Any, sample: Json, pool: str) -> list[Any]:
    """Newer logs hold each message once, and events give ranges of them."""
    held = items(at(sample, "events_data", pool))
    found: list[Any] = []
    for each in items(ranges):
        match each:
            case [int(start), int(end)] if 0 <= start <= end <= len(held):
                found += held[start:end]
            case _:
                raise InputError("a model event names messages that its sample lacks. Copy the log again.")
    return found


def _resolved(value: Any, sample: Json) -> Any:
    """The value with the sample's attachments, which hold long text, put in their places."""
    if isinstance(value, dict):
        return {name: _resolved(each, sample) for name, each in value.items()}
    if isinstance(value, list):
        return [_resolved(each, sample) for each in value]
    if not isinstance(value, str) or not value.startswith((_ATTACHMENT, "tc://")):
        return value
    attachments = table(sample.get("attachments") or at(sample, "transcript", "content"))
    if (text := attachments.get(value.partition("//")[2])) is None:
        raise InputError("a message names an attachment that its sample lacks. Copy the log again.")
    return text


def _parameters(model: Any, config: Json) -> Json:
    route, _, rest = string(model).partition("/")
    name = (
        rest.partition("/")[2] if route == "openai-api" else string(model).replace("openai/azure/", "azure/")
    )
    parameters = config | {"model": name, "stop": config.get("stop_seqs")}
    if schema := table(config.get("response_schema")):
        shape = {"name": schema.get("name"), "schema": schema.get("json_schema")}
        parameters["response_format"] = {"type": "json_schema", "json_schema": shape}
    return parameters


def _messages(saved: Any) -> list[Any]:
    """Replies that came with the input, such as examples, are no steps."""
    return [
        Reply(_message(each), is_step=each.get("source") != "input") if isinstance(each, dict) else each
        for each in items(saved)
    ]


def _message(saved: Json) -> Json:
    message = chat_like(saved)
    if not isinstance(message.get("content"), list):
        return message
    thoughts = [part for part in objects(message["content"]) if part.get("type") == "reasoning"]
    unsigned = "".join(string(part.get("reasoning")) for part in thoughts if _is_plain(part))
    parts = [_part(part, "claude" in string(message.get("model"))) for part in message["content"]]
    return message | {"content": parts, "reasoning_content": unsigned or None}


def _part(part: Any, is_claude: bool) -> Any:
    """Claude's thinking goes back signed. Newer logs hold the signature as redacted reasoning."""
    match part:
        case {"type": "image", "image": url}:
            return {"type": "image_url", "image_url": {"url": url, "detail": part.get("detail", "auto")}}
        case {"type": "reasoning", "redacted": True, "reasoning": signature, "summary": str(text)} if (
            is_claude
        ):
            return {"type": "thinking", "thinking": text, "signature": signature}
        case {"type": "reasoning", "redacted": True, "reasoning": data} if is_claude:
            return {"type": "redacted_thinking", "data": data or part.get("signature")}
        case {"type": "reasoning", "reasoning": text, "signature": signature} if is_claude:
            return {"type": "thinking", "thinking": text, "signature": signature}
    return part


def _is_plain(thought: Json) -> bool:
    return not thought.get("signature") and not thought.get("redacted")
