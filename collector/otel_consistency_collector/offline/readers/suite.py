"""A suite's file, `{"id", "request", "expect"}` on each line, and the files of a fix."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from ... import providers
from ...files import Problem, Record, Source, distinct, json_records, read_text
from ...model import Api, Decision, IncompleteRequestError, InputError, Json, Request, Upstream
from ...patterns import SameDecisions
from ...providers.parsing import parse_or_none
from ...providers.shapes import count, string, table
from ...suites import Case, Fix, Suite
from ...suites.fix import tools_of
from .messages import role_of, with_calls_listed
from .request_bodies import readings_of

MAX_CASES = 10_000
MAX_PROMPT_BYTES = 8 * 2**20

_SHAPE = 'A case is {"id", "request", "expect"} on one line, as `suite export` writes it.'
_OTHER_NAMES_OF_EXPECT = ("ideal", "target", "reference", "ground_truth")  # In other tools' data sets.


def read_suite(paths: Sequence[Source], encoding: str | None = None) -> Suite:
    """A bad record costs only itself. Raises InputError where there is no case, or too many."""
    cases: dict[str, Case] = {}
    problems = []
    for path in distinct(paths):
        for record in json_records(path, encoding):
            if isinstance(record, Problem):
                problems.append(record)
                continue
            try:
                case = _case(record)
            except InputError as error:
                problems.append(record.problem(str(error)))
                continue
            id, copies = case.id, 1
            while id in cases:  # Suites from two stores may share ids.
                copies += 1
                id = f"{case.id} ({copies})"
            cases[id] = replace(case, id=id)
            if len(cases) > MAX_CASES:
                raise InputError(f"A suite may have {MAX_CASES:,} cases. Split it, and run each part.")
    if not cases:
        files = ", ".join(map(str, paths))
        raise InputError("\n".join([*map(str, problems[:5]), f"There is no case in {files}. {_SHAPE}"]))
    return Suite(tuple(cases.values()), tuple(problems))


def read_fix(
    *,
    system_prompt: Source | None,
    edited_from: Source | None,
    appended: Source | None,
    tools: Source | list[Any] | None,
    model: str | None,
    temperature: float | None,
) -> Fix:
    """A prompt is its text, unless it is a path object. Raises InputError."""
    return Fix(
        system_prompt=_prompt(system_prompt),
        edited_from=_prompt(edited_from),
        appended=_prompt(appended),
        tools=None if tools is None else _tools(tools),
        model=model,
        temperature=temperature,
    )


def _prompt(given: Source | None) -> str | None:
    if not isinstance(given, os.PathLike):
        if given and os.path.isfile(given):
            raise InputError(f"The prompt {given!r} is a file's name. Give its text, or a `Path`.")
        return given
    # Line ends are the editor's, and so is the one at the end of the file.
    text = read_text(given, MAX_PROMPT_BYTES).replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if not text.strip():
        raise InputError(f"{given}: it is empty. Write the system prompt in it.")
    return text


def _tools(given: Source | list[Any]) -> tuple[Json, ...]:
    name, values = "`tools`", given
    if not isinstance(given, list):
        name, values = str(given), []
        for record in json_records(given):
            if isinstance(record, Problem):
                raise InputError(str(record))
            values.append(record.value)
    try:
        return tools_of(values[0] if isinstance(values, list) and len(values) == 1 else values)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _case(record: Record) -> Case:
    saved = record.value
    body = table(saved).get("request")
    if not isinstance(body := parse_or_none(body) or body, dict):
        raise InputError(f"it has no `request` that is an object. {_SHAPE}")
    if saved.get("expect") is None and (meant := _meant_as_expect(saved)):
        raise InputError(f"it has `{meant[:40]}`, which would go unchecked. Name it `expect`, or remove it.")
    id = saved.get("id")
    if isinstance(id, dict | list | bool):
        raise InputError("its `id` must be text or a number.")
    if not isinstance(saved.get("steady"), bool | None):
        raise InputError("its `steady` must be true or false.")
    request, *others = _readings(body, saved)
    return Case(
        id=f"line {record.line}" if id in (None, "") else str(id),
        request=request,
        other_readings=tuple(others),
        expect=None if saved.get("expect") is None else _decision(saved["expect"], request),
        same=_rules(saved.get("same")),
        is_history_safe=saved.get("history_is_safe") is True,
        steady=bool(saved.get("steady")),
        service=string(saved.get("service")),
        site=string(saved.get("site")),
        output_tokens=count(saved.get("output_tokens")),
    )


def _rules(saved: Any) -> SameDecisions:
    with suppress(AttributeError, TypeError):
        if (rules := SameDecisions.from_json(saved or {})) or not saved:
            return rules
    raise InputError("its `same` is not as `suite export` writes it. Export the case again, or remove it.")


def _meant_as_expect(saved: Json) -> str:
    """To overlook a mistyped `expect` would let a steadily wrong agent pass."""
    for name in saved.keys() - {"expect"}:
        plain = name.strip().lower()
        is_near = plain.startswith("expect") or get_close_matches(plain, ["expect"], cutoff=0.8)
        if saved[name] is not None and (is_near or plain in _OTHER_NAMES_OF_EXPECT):
            return name
    return ""


def _readings(body: Json, saved: Json) -> list[Request]:
    api, readings = saved.get("api"), []
    if api not in (None, *Api):
        raise InputError(f"its `api` must be one of {', '.join(Api)}.")
    with suppress(IncompleteRequestError):
        readings = [providers.wire_request(Api(api), body)] if api else readings_of(body)
    if not readings:
        raise InputError("its `request` has no messages. Give the body that the agent sends to the provider.")
    try:
        upstream = Upstream.from_text(string(saved.get("upstream")))
    except ValueError:
        raise InputError("its `upstream` is not as `suite export` writes it. Remove it.") from None
    tokens = count(saved.get("input_tokens"))
    return [replace(each, upstream=upstream, input_tokens=tokens) for each in readings]


def _decision(message: Any, request: Request) -> Decision:
    """From its text alone, a message of OpenAI's or Anthropic's style, or one in the request's own API."""
    if isinstance(message, str):
        message = {"content": message}
    if isinstance(message, dict) and role_of(message) not in ("", "assistant", "model"):
        raise InputError("its `expect` must be an assistant's message, and has another role.")
    found, cause = Decision(), "it has no `content`, or `tool_calls` with names"
    if isinstance(message, dict):
        try:
            found = providers.message_decision(with_calls_listed({"role": "assistant"} | message))
        except InputError as error:
            cause = str(error)
    items = message if isinstance(message, list) else [{"role": "assistant"} | table(message)]
    turns = providers.turns(Request(request.api, {providers.history_field(request.api): items}))
    if len(turns) == 1 and turns[0].role == "assistant" and not found.tool_calls:
        is_native = turns[0].tool_calls or not (found.text or "tool_calls" in table(message))
        found = Decision(turns[0].text, turns[0].tool_calls) if is_native else found
    if not (found.text or found.tool_calls) or not all(call.name for call in found.tool_calls):
        raise InputError(f"its `expect` is no assistant message that can be read: {cause}.")
    return found
