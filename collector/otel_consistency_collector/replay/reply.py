"""What an endpoint's reply means: an answer, a refusal of this request, or a failure that will pass."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .. import providers
from ..model import Api, Decision, Json, Usage
from ..model.retry_after import retry_after
from ..providers import errors
from ..providers.parsing import loads
from ..providers.shapes import json_bytes, string, table
from .results import WaitCause

LONGEST_RETRY_AFTER = 900


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]  # Names are in lower case.
    content: bytes


@dataclass(frozen=True, slots=True)
class NoReply:
    reason: str
    sent: bool  # The endpoint may have got the request.


@dataclass(frozen=True, slots=True)
class Answer:
    """A reply that holds the model's choices."""

    choices: list[Decision | None]
    usage: Usage  # As reported.
    body: Json
    headers: Mapping[str, str]
    api: Api

    @property
    def is_error(self) -> bool:
        """Whether it came as an error, for the model's malformed output. It then has no id and no usage."""
        return bool(self.body.get("error"))

    @property
    def id(self) -> str:
        return string(self.body.get(providers.SPECS[self.api].id_field))

    @property
    def served_model(self) -> str:
        named = self.body.get(providers.SPECS[self.api].model_field)
        return _label(self.headers.get("x-ms-served-model") or named)  # Azure's body may name the deployment.

    @property
    def fingerprint(self) -> str:
        return _label(self.body.get("system_fingerprint"))


@dataclass(frozen=True, slots=True)
class Refusal:
    """The endpoint refused this request, and would refuse it again."""

    summary: str  # Safe to log.
    complaint: str = ""  # The endpoint's words in lower case, which may quote the prompt or the key.
    status: int = 400
    lacks_flex_capacity: bool = False  # The standard tier may still take it.

    @property
    def is_invalid(self) -> bool:
        """Whether the fault is in how the request is written."""
        return self.status in (400, 422)


@dataclass(frozen=True, slots=True)
class EndpointFailure:
    """The endpoint failed, so the same request may succeed later."""

    cause: WaitCause
    summary: str  # Safe to log.
    retry_after: float = 0
    usage: Usage = Usage()  # noqa: RUF009  (It is frozen.)
    lost: bool = False  # The model may have answered, and the answer was lost on its way.


Outcome = Answer | Refusal | EndpointFailure


def interpret(api: Api, reply: Reply | NoReply, *, flex: bool = False, streamed: bool = False) -> Outcome:
    """`flex` and `streamed` say what the request asked for."""
    if isinstance(reply, NoReply):
        return EndpointFailure(WaitCause.UNREACHABLE, reply.reason, lost=reply.sent)
    body = _parse(reply.content)
    if not body and reply.status < 300 and (streaming := providers.SPECS[api].streaming):
        body = streaming.assemble(reply.content)
        if streamed and not body:
            return EndpointFailure(WaitCause.UNREACHABLE, "the stream broke off", lost=True)
        reply = replace(reply, content=json_bytes(body.get("error")))
    if reply.status >= 300 and "error" not in body and "message" in body:  # AWS's errors have no envelope.
        body = {"error": {"message": body["message"]}}
    # An error holds a decision where it tells of a malformed tool call.
    if (reply.status < 300 or body.get("error")) and (choices := providers.decisions(api, body)):
        return Answer(choices, providers.usage(api, body), body, reply.headers, api)
    if reply.status >= 300 or body.get("error"):
        return _failure(api, reply, body, flex)
    if body.get("choices") == []:  # How some filters answer.
        return Answer([None], providers.usage(api, body), body, reply.headers, api)
    return EndpointFailure(
        WaitCause.GARBAGE, f"status {reply.status}", usage=providers.usage(api, body), lost=True
    )


def _parse(content: bytes) -> Json:
    try:
        return table(loads(content))
    except (ValueError, RecursionError):
        return {}


def _failure(api: Api, reply: Reply, body: Json, flex: bool) -> Refusal | EndpointFailure:
    error = errors.read(reply.status, body, reply.content)
    # That is not billed, and must not pause the requests that are not flex.
    if flex and error.cause != "quota" and _lacks_capacity(error):
        return Refusal(error.summary, status=error.status, lacks_flex_capacity=True)
    if error.cause is None:
        return Refusal(error.summary, error.complaint, error.status)
    return EndpointFailure(
        WaitCause(error.cause),
        error.summary,
        retry_after=min(retry_after(reply.headers, time.time()) or error.retry_after, LONGEST_RETRY_AFTER),
        usage=providers.usage(api, body),
        lost=error.status in (502, 504, 524),
    )


def _lacks_capacity(error: errors.ApiError) -> bool:
    """OpenAI answers 429, Groq 498 and Gemini 503."""
    return error.status in (429, 498, 503) and not re.search(
        r"rate limit (reached|exceeded)|too large", error.complaint
    )


def _label(value: object) -> str:
    return "".join(filter(str.isprintable, string(value)[:200]))
