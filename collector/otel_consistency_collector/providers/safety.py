"""What the allow-lists of all APIs share. A check raises `Unsafe` at whatever it can't vouch for."""

import re
from collections.abc import Collection, Mapping

from ..model import Json, Skip


class Unsafe(Exception):
    def __init__(self, reason: Skip) -> None:
        self.reason = reason


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


# They say how a reply is delivered, kept and billed, not what it is. A replay goes without them.
# The second line names the agent's customer, whom a gateway would bill and throttle for the replay.
DELIVERY_FIELDS = names(
    """
    stream stream_options store metadata service_tier background background_options diagnostics
    user user_id safety_identifier user_security_context user_profile_id litellm_metadata
    """
)

# Servers and routers take these beside any API's own fields.
COMMON_FIELDS = DELIVERY_FIELDS | names(
    """
    model tools tool_choice temperature top_p top_k min_p top_a typical_p seed stop
    frequency_penalty presence_penalty repetition_penalty reasoning reasoning_effort thinking
    chat_template_kwargs cache_control cache_prompt cache_salt provider
    """
)

# Models that search or run tools with no entry in `tools`.
_SEARCH_MODEL = re.compile(
    r"search-(?:preview|api)|deep-research|:online\b|(?:^|/)(?:sonar|compound)(?:$|[-:])", re.IGNORECASE
)


def check_fields(
    body: Json, safe: frozenset[str], barred: Mapping[str, Skip], added: Collection[str]
) -> None:
    """`added` is the user's own list, which can't overrule `barred`."""
    for model in (body.get("model") or "", *(body.get("models") or ())):
        if _SEARCH_MODEL.search(model):
            raise Unsafe(Skip.HOSTED_TOOL)
        if "@preset/" in model:  # OpenRouter's stored settings, which may turn on plugins.
            raise Unsafe(Skip.SERVER_STATE)
    # An empty table is not "off": `web_search_options: {}` searches.
    unknown = [name for name in body.keys() - safe if body[name] is not None and body[name] != []]
    for name, reason in barred.items():
        if name in unknown:
            raise Unsafe(reason)
    if any(name not in added for name in unknown):
        raise Unsafe(Skip.UNSAFE_FIELD)


def listed(value: object) -> list[Json]:
    """A list that may be left out."""
    if value is not None and not isinstance(value, list):
        raise Unsafe(Skip.MALFORMED)
    return value or []


def parts(content: object) -> list[Json]:
    """The typed parts of a message's content."""
    return [] if isinstance(content, str) else [part for part in listed(content) if not isinstance(part, str)]
