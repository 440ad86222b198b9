"""One model call, from the request to the last byte of the reply."""

from opentelemetry import baggage, context, trace
from opentelemetry.instrumentation.utils import is_instrumentation_enabled

from . import _attributes as names
from ._apis import Api, Json, Reply, read_reply
from ._apis.routes import Route
from ._attributes import Attributes
from ._content import Capture
from ._scope import Scope
from ._spans import Span

_PARAMETERS: dict[str, tuple[str, type]] = {
    "temperature": ("gen_ai.request.temperature", float),
    "top_p": ("gen_ai.request.top_p", float),
    "top_k": ("gen_ai.request.top_k", float),
    "frequency_penalty": ("gen_ai.request.frequency_penalty", float),
    "presence_penalty": ("gen_ai.request.presence_penalty", float),
    "seed": ("gen_ai.request.seed", int),
    "n": ("gen_ai.request.choice.count", int),
    "max_tokens": ("gen_ai.request.max_tokens", int),
    "max_completion_tokens": ("gen_ai.request.max_tokens", int),
    "max_output_tokens": ("gen_ai.request.max_tokens", int),
    "topP": ("gen_ai.request.top_p", float),
    "topK": ("gen_ai.request.top_k", float),
    "candidateCount": ("gen_ai.request.choice.count", int),
    "maxOutputTokens": ("gen_ai.request.max_tokens", int),
    "maxTokens": ("gen_ai.request.max_tokens", int),
    "num_predict": ("gen_ai.request.max_tokens", int),
    "stream": ("gen_ai.request.stream", bool),
}

# The marks of one of our own replays, as an instrumented gateway sees them.
REPLAY_HEADER = "x-otel-consistency-replay"
_REPLAY_TRACE_PREFIX = 0x0C0E5157E9C1


def is_in_replay(trace_id: int) -> bool:
    current = context.get_current()  # Mostly empty, and then not worth asking.
    return trace_id >> 80 == _REPLAY_TRACE_PREFIX or bool(
        current and baggage.get_baggage(names.REPLAY, current)
    )


def is_suppressed() -> bool:
    return bool(context.get_current()) and not is_instrumentation_enabled()


class Step:
    """The span of a call in progress, and what its content needs."""

    __slots__ = (
        *("_api", "_capture", "_is_replay", "_on_reply", "_reports_usage", "_request", "_route"),
        *("_turn", "plan", "span"),
    )

    def __init__(
        self,
        api: Api,
        body: Json,
        *,
        server: Attributes,
        scope: Scope,
        capture: Capture,
        reports_usage: bool,
        started: int = 0,
    ) -> None:
        """`server` may name the model, for a body that does not."""
        turn = scope.turn if scope.turn and names.ARM not in scope.tags else None
        self._turn, self._on_reply = turn and (turn, turn.on_request(api, body)), scope.on_reply
        model = names.tag(body.get("model") or server.get(names.REQUEST_MODEL, ""))
        attributes: Attributes = {
            names.OPERATION: "chat",
            names.DECISION: True,
            names.SITE: scope.site_of(api, body),
            **server,
            names.REQUEST_MODEL: model,
            **scope.span_tags,
        }
        if conversation := api.conversation(body):
            attributes.setdefault(names.CONVERSATION_ID, names.tag(conversation))
        for field, value in (body.get(api.SETTINGS) or {} if api.SETTINGS else body).items():
            if field in _PARAMETERS and isinstance(value, (int, float)) and abs(value) < 2**63:
                name, kind = _PARAMETERS[field]
                attributes[name] = kind(value)
        self.span = Span(f"chat {model}".rstrip(), trace.SpanKind.CLIENT, attributes, scope, started)
        self._api, self._capture, self._reports_usage = api, capture, reports_usage
        self._is_replay = is_in_replay(self.span.trace_id)
        run_key = (
            attributes.get(names.RUN_ID) or attributes.get(names.CONVERSATION_ID) or self.span.joined_trace_id
        )
        self.plan = capture.plan(api, body, run_key)
        self._request = b""
        self._route: Route | None = None

    def sent(self, request: bytes, route: Route | None, is_replay: bool) -> None:
        """Keeps the very bytes that were sent, and the route that they went to."""
        self._request, self._route = request if self.plan else b"", route
        self._is_replay = self._is_replay or is_replay

    def end(self, response: bytes | None, error: str = "", ended: int = 0) -> None:
        """Ends the span. `response` is as much of the body as arrived, or None if no 2xx reply began."""
        request, self._request = self._request, b""
        plan = self.plan if request and not self._is_replay else None
        turn, self._turn = self._turn, None
        in_full = bool(plan or turn or self._on_reply)
        reply = Reply() if response is None else read_reply(self._api, response, in_full)
        attributes, private, content = reply.attributes, reply.usage if self._reports_usage else {}, None
        if self._is_replay:
            attributes[names.REPLAY] = True
        if error and not reply.is_whole:
            attributes[names.ERROR_TYPE] = error
        try:
            if plan:
                content, marks = self._capture.take(plan, self._api, request, reply)
                private.update(marks)
                if content and self._route:
                    private[names.ROUTE] = names.tag(self._route.path)
            if turn and reply.document:
                turn[0].on_response(self._api, turn[1], reply.document)
            if self._on_reply and reply.document:
                self._on_reply(self._api, reply.document)
        finally:
            self.span.end(attributes, private, content, ended)
