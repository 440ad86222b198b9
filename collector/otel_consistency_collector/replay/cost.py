"""What a reply is taken to have cost, where its usage says too little."""

from dataclasses import replace

from ..model import Decision, Usage
from .prompt_size import BYTES_PER_TOKEN, text_bound
from .reply import Answer


def cost_of(answer: Answer, most_input: int, cap: int) -> Usage:
    """The reported usage, with a cautious figure for whatever that leaves out."""
    said = b"".join(map(_said, filter(None, answer.choices)))
    output, choices = answer.usage.output_tokens, len(answer.choices)
    if not answer.usage.total:
        output = min(text_bound(said), cap * choices) + cap * answer.choices.count(None)
    elif choices > 1 and ("timings" in answer.body or len(said) > max(400, 12 * output)):
        # llama.cpp, known by its timings or by a count that no tokenizer could give, reports one choice.
        output = min(max(output * choices, len(said) // BYTES_PER_TOKEN), max(output, cap * choices))
    return replace(answer.usage, input_tokens=answer.usage.input_tokens or most_input, output_tokens=output)


def _said(decision: Decision) -> bytes:
    calls = "".join(call.name + call.arguments for call in decision.tool_calls)
    return (decision.text + calls).encode(errors="replace")
