"""What a run's messages show of failed tool calls."""

from collections.abc import Sequence
from dataclasses import replace

from ..model import RunRecord, ToolCall
from ..providers import Turn


def with_tool_errors(run: RunRecord, turns: Sequence[Turn]) -> RunRecord:
    """Adds how many there were, and whether the first one to be answered was answered with the same call."""
    errors, repeated = 0, None
    calls: tuple[ToolCall, ...] = ()
    failed: set[ToolCall] = set()
    for turn in turns:
        if turn.is_error:
            errors += 1
            failed.update(call for call in calls if call.name == turn.tool_name)
        elif turn.role == "assistant":
            calls = turn.tool_calls
            if errors and repeated is None:
                repeated = not failed.isdisjoint(calls)
    return replace(run, had_error=bool(errors or run.had_error), tool_errors=errors, repeated_call=repeated)
