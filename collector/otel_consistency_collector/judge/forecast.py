"""What judging will cost. Whether a pair will be unsure can't be known, so it errs on the high side."""

import re

from .. import providers
from ..model import Decision, Request, Usage
from ..providers.turn import question
from ..replay.prompt_size import BYTES_PER_TOKEN
from ..settings import Settings
from .exam import ITEMS
from .prompt import INSTRUCTIONS, MAX_ANSWER_CHARACTERS, MAX_QUESTION_CHARACTERS

_FRAME_TOKENS = len(INSTRUCTIONS) // BYTES_PER_TOKEN + 40  # With the control answers.
_REPLY_TOKENS = 80
# Four words in a row, or a run of a script that has no spaces. Neither crosses the quotes of JSON.
_FREE_TEXT = re.compile(r'(?: [^\s"]{1,40}){3}|[^\x00-\x7f]{6}')

EXAM = Usage(
    sum(len(INSTRUCTIONS + item.prompt.text) for item in ITEMS) // BYTES_PER_TOKEN, len(ITEMS) * _REPLY_TOKENS
)


def expected_call(
    settings: Settings, request: Request, live: Decision | None, output_tokens: int
) -> tuple[str, Usage] | None:
    """Return the model and the tokens of a step's call. One is expected where its answer has free text."""
    if not settings.judge or (live and not _has_free_text(live)):
        return None
    asked = question(providers.turns(request)) if settings.judge_gets_question else ""
    answers = min(settings.k * (output_tokens or _REPLY_TOKENS), MAX_ANSWER_CHARACTERS // BYTES_PER_TOKEN)
    tokens = _FRAME_TOKENS + min(len(asked), MAX_QUESTION_CHARACTERS) // BYTES_PER_TOKEN + answers
    return settings.judge_model or request.model, Usage(tokens, _REPLY_TOKENS)


def _has_free_text(answer: Decision) -> bool:
    return any(map(_FREE_TEXT.search, [call.arguments for call in answer.tool_calls] or [answer.text]))
