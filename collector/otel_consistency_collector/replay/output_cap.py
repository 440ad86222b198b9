"""How long a reply may be. A cap of ours bounds the cost, and must not change what the model does."""

from .. import providers
from ..model import Request

LONGEST_REPLY = 65_536  # Tokens that are reserved where no cap can be sent.

_THINKING_ROOM = 8  # Times the least cap.
_LONG_REPLY = 2_000  # Tokens, which a slow model takes minutes for.
_LONG_THOUGHT = 4_096
_LONGEST_UNSTREAMED = 21_333  # Above this cap, Anthropic's own client insists on a stream.


def is_ours(request: Request) -> bool:
    """Whether a replay adds a cap: there is none, and the model's thinking would not depend on one."""
    return providers.output_cap(request) is None and not providers.thinking_of(request).follows_cap


def cap_for(request: Request, least: int, live_tokens: int) -> int:
    """The request's own output cap, else one that leaves room for a much longer reply than the live one."""
    return providers.output_cap(request) or _own_cap(request, least, live_tokens)


def lower_cap(request: Request, least: int, live_tokens: int) -> int | None:
    """The cap that a replay would add, where the request's own is higher and only a limit."""
    own = _own_cap(request, least, live_tokens)
    is_lower = own < (providers.output_cap(request) or 0) and not providers.thinking_of(request).follows_cap
    return own if is_lower else None


def _own_cap(request: Request, least: int, live_tokens: int) -> int:
    thinking = providers.thinking_of(request)
    if thinking.follows_cap:
        return LONGEST_REPLY
    room = (
        min(3 * live_tokens, LONGEST_REPLY) if live_tokens <= LONGEST_REPLY else 0
    )  # A span may say anything.
    return max(least * (_THINKING_ROOM if thinking.is_on else 1), room) + thinking.budget


def takes_long(request: Request, live_tokens: int) -> bool:
    """Whether a whole reply might outlast the timeout. The provider would bill it all the same."""
    was_streamed, thinking = request.body.get("stream") is True, providers.thinking_of(request)
    may_be_long = (providers.output_cap(request) or 0) > _LONGEST_UNSTREAMED
    if was_streamed:
        may_be_long = may_be_long or thinking.follows_cap or thinking.budget >= _LONG_THOUGHT
    return live_tokens > _LONG_REPLY or (may_be_long and (was_streamed or not providers.takes_n(request.api)))
