"""Google's Agent Development Kit. A session is a conversation."""

import hashlib
import uuid
from collections import OrderedDict
from typing import Any
from weakref import WeakKeyDictionary

from ..patches import Patches
from .invocation import Invocation, invocation_of

_MAX_SESSIONS = 10_000

# Whose each session id was first. Single operations on the dict need no lock.
_owners: OrderedDict[str, str] = OrderedDict()
_stores: WeakKeyDictionary[Any, str] = WeakKeyDictionary()  # A name for each one that is in memory.


def install(patches: Patches) -> None:
    patches.when_imported("google.adk.runners", lambda module: patches.wrap(module.Runner, "run_async", _run))
    patches.when_imported(
        "google.adk.flows.llm_flows.base_llm_flow",
        lambda module: patches.wrap(module.BaseLlmFlow, "run_async", _run_agent),
    )


@invocation_of
def _run(
    invocation: Invocation, runner: Any, /, *, user_id: object = None, session_id: object = None, **_: Any
) -> None:
    invocation.identify(session_id and _conversation(runner, user_id, str(session_id)))
    invocation.name(getattr(runner.agent, "name", None))


def _conversation(runner: Any, user: object, session: str) -> str:
    """A session's id is unique only for one user in one store. Where another has had it, it gets a suffix."""
    service = runner.session_service
    is_in_memory = type(service).__name__ == "InMemorySessionService"
    store = _stores.setdefault(service, uuid.uuid4().hex) if is_in_memory else ""
    owner = hashlib.blake2b(ascii((store, user)).encode(), digest_size=6).hexdigest()
    is_first = _owners.setdefault(session, owner) == owner
    if len(_owners) > _MAX_SESSIONS:
        _owners.popitem(last=False)
    return session if is_first else f"{session}-{owner}"


@invocation_of
def _run_agent(invocation: Invocation, flow: Any, /, invocation_context: Any) -> None:
    """Follows sub-agents and transfers."""
    invocation.name(invocation_context.agent.name)
