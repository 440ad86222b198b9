"""Every reason for which a step is seen but not scored."""

from enum import StrEnum


class Skip(StrEnum):
    # Sampling
    NOT_SAMPLED = "not_sampled"
    BUDGET = "budget"
    OWN_REPLAY = "own_replay"
    # The telemetry
    NO_CONTENT = "no_content"
    WITHHELD = "withheld"
    TRUNCATED = "truncated"
    DROPPED_ATTRIBUTES = "dropped_attributes"
    MISSING_TOOLS = "missing_tools"
    MISSING_MEDIA = "missing_media"
    INCOMPLETE = "incomplete"
    MALFORMED = "malformed"
    TOO_LARGE = "too_large"
    CALL_FAILED = "call_failed"
    INTERNAL_ERROR = "internal_error"
    # The request
    UNSUPPORTED_API = "unsupported_api"
    SERVER_STATE = "server_state"
    HOSTED_TOOL = "hosted_tool"
    UNSAFE_FIELD = "unsafe_field"
    CACHE_WARMUP = "cache_warmup"
    # The replay
    NO_ENDPOINT = "no_endpoint"
    TOO_COSTLY = "too_costly"
    NO_PRICE = "no_price"
    REFUSED = "refused"
    CACHED = "cached"
    TOO_FEW_CANDIDATES = "too_few_candidates"
    REPLAY_FAILED = "replay_failed"
    # The store
    EXPIRED = "expired"
    DELETED = "deleted"

    @property
    def advice(self) -> str:
        """What happened, and what to do about it."""
        return _ADVICE[self]


_ADVICE = {
    Skip.NOT_SAMPLED: "The run fell outside `--sample-rate`. Raise it to replay more.",
    Skip.BUDGET: "The budget lowered the sampling rate, or paid for part of a costly run. "
    "Raise `--spend-per-day` or `--tokens-per-hour` to replay more.",
    Skip.OWN_REPLAY: "A gateway traced one of our replays. Nothing needs doing.",
    Skip.NO_CONTENT: "The span holds no request. Set `OTEL_CONSISTENCY_ENDPOINT` in the agent, "
    "or turn on content capture in its instrumentation.",
    Skip.WITHHELD: "The agent sent the step without its content, since its export queue was full or its "
    "redaction hook failed. The agent's log says which.",
    Skip.TRUNCATED: "The request was cut on its way. Raise or unset `OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT`.",
    Skip.DROPPED_ATTRIBUTES: "The span lost attributes. Raise `OTEL_ATTRIBUTE_COUNT_LIMIT` in the agent.",
    Skip.MISSING_TOOLS: "The step uses tools that the span does not define. "
    "Turn on capture of tool definitions, or use our instrumentor.",
    Skip.MISSING_MEDIA: "An image, file or sound is not in the span. Use our instrumentor.",
    Skip.INCOMPLETE: "The instrumentation left out or hid part of the request. Use our instrumentor.",
    Skip.MALFORMED: "The content is not a request that we can read. Run `otel-consistency doctor`.",
    Skip.TOO_LARGE: "The request is over the limit of size or nesting. See the limits in the manual.",
    Skip.CALL_FAILED: "The live call ended in an error, so it made no decision. Look at the agent's trace.",
    Skip.INTERNAL_ERROR: "A fault of ours kept the span from being read. Please report the log's traceback.",
    Skip.UNSUPPORTED_API: "The call is to an API that we can't replay. Use the provider's chat API.",
    Skip.SERVER_STATE: "The request rests on history or files that the provider holds. "
    "Send the whole history in the request, and reasoning with its `encrypted_content`. For "
    "`previous_response_id`, use our instrumentor, add the field to `allowed_fields`, and replay with a key "
    "of the agent's project.",
    Skip.HOSTED_TOOL: "The provider would run a tool, which a replay must not cause. Nothing needs doing.",
    Skip.UNSAFE_FIELD: "The request has a field or item that is not known to be safe. "
    "If a field is safe, add it to `allowed_fields`.",
    Skip.CACHE_WARMUP: "The call only filled the provider's prompt cache, so it made no decision. "
    "Nothing needs doing.",
    Skip.NO_ENDPOINT: "No endpoint takes this step: it goes to another provider's only if an entry says so. "
    "Name its own with `--provider`, or add an entry to `endpoints`.",
    Skip.TOO_COSTLY: "One replay could cost more than a day's budget. "
    "Raise `--spend-per-day` or `--tokens-per-hour`.",
    Skip.NO_PRICE: "The budget is in money, and the model has no price. Give it one in `prices`; "
    "the log and `doctor` name it.",
    Skip.REFUSED: "The endpoint refused the request. Check that it serves the model; the log has the status.",
    Skip.CACHED: "A response cache answered, which would fake stability. Turn it off for the replay key.",
    Skip.TOO_FEW_CANDIDATES: "Under two replies were decisions. Check content filters and `output_cap`.",
    Skip.REPLAY_FAILED: "Replay failed again and again for this step alone. The log has the cause.",
    Skip.EXPIRED: "The content expired while the step waited. Check the endpoint and the budget.",
    Skip.DELETED: "The run was deleted while the step waited. Nothing needs doing.",
}
