"""How a replay ends, where it is not skipped."""

from dataclasses import dataclass, field
from enum import StrEnum

from ..model import Decision, Json, Usage


@dataclass(frozen=True, slots=True)
class Replayed:
    candidates: tuple[Decision, ...]  # k of them, or at least two where some could not be had.
    usage: Usage
    served_model: str = ""
    fingerprint: str = ""
    last_reply: Json = field(default_factory=dict, repr=False, compare=False)  # As it came.


class WaitCause(StrEnum):
    BUDGET = "budget"
    RATE_LIMIT = "rate_limit"
    QUOTA = "quota"
    AUTH = "auth"
    UNREACHABLE = "unreachable"
    SERVER_ERROR = "server_error"
    GARBAGE = "garbage"

    @property
    def is_transient(self) -> bool:
        """Whether it may pass within moments, with nobody's help."""
        return self.is_sporadic or self is WaitCause.RATE_LIMIT

    @property
    def is_sporadic(self) -> bool:
        """Whether it befalls single requests too, so that the fault may be one step's own."""
        return self in (WaitCause.UNREACHABLE, WaitCause.SERVER_ERROR, WaitCause.GARBAGE)

    @property
    def advice(self) -> str:
        """What happened, and what to do about it."""
        return _ADVICE[self]


@dataclass(frozen=True, slots=True)
class Wait:
    """A replay that could not be made now, and may be tried again after `seconds`."""

    seconds: float
    cause: WaitCause
    tried: bool = False  # This step's own requests failed. Otherwise a pause or the budget held it back.


_ADVICE = {
    WaitCause.BUDGET: "The budget is used up. Raise it to replay more.",
    WaitCause.RATE_LIMIT: "We are rate-limited. Lower `replay_concurrency` or set `replay_per_minute`.",
    WaitCause.QUOTA: "The key's quota or credit is spent. Top it up, or use another key.",
    WaitCause.AUTH: "The endpoint does not accept the key. "
    "Check OPENAI_API_KEY or the endpoint's own variable, or its cloud credentials.",
    WaitCause.UNREACHABLE: "No reply came. Check the URL, the network, the CA bundle and `replay_timeout`.",
    WaitCause.SERVER_ERROR: "The endpoint is failing. Check its status page or its log.",
    WaitCause.GARBAGE: "The reply is not in the API's shape. Check that the URL is the API's base URL.",
}
