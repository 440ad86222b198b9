"""What a run's messages show of failed tool calls."""

from collections.abc import Sequence
from dataclasses import replace

from ...model import RunRecord, ToolCall, repeats_failed_call
from ...providers import Turn


def with_tool_errors(run: RunRecord, turns: Sequence[Turn]) -> RunRecord:
    """The run with its count of tool errors, and whether the reply to the first repeated the call."""
    errors, repeated = 0, None
    calls: tuple[ToolCall, ...] = ()
    failed: set[str] = set()
    for turn in turns:
        if turn.is_error:
            errors += 1
            failed.add(turn.tool_name)
        elif turn.role == "assistant":
            if errors and repeated is None:
                repeated = repeats_failed_call(calls, failed, turn.tool_calls)
            calls = turn.tool_calls
    return replace(run, had_error=bool(errors or run.had_error), tool_errors=errors, repeated_call=repeated)
