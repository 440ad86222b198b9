"""An object with a list of messages, such as tau-bench's results and ALTK-Evolve's trajectories."""

from typing import Any

from ....model import InputError, Json
from .format import Format, History, SavedRun

_NAMES = ("messages", "traj", "trajectory", "conversation")


def _messages(record: Json) -> list[Any] | None:
    return next((record[name] for name in _NAMES if isinstance(record.get(name), list)), None)


def _runs(record: Json) -> list[SavedRun]:
    context = record.get("context_messages") or []
    if not isinstance(context, list):
        raise InputError("its `context_messages` are not a list.")
    system = [{"role": "system", "content": record["system"]}] if record.get("system") else []
    history = History(parameters=record, context=system + context, messages=_messages(record) or [])
    return [SavedRun(record, [history])]


FORMAT = Format(name="message lists", recognises=lambda record: _messages(record) is not None, runs=_runs)
