"""The entry point: compares a step's candidates under the user's settings."""

from collections.abc import Mapping, Sequence

from ..model import Comparison, Decision, Json
from .answers import Answers
from .plugins import comparator
from .reading import Reader
from .roles import Rules, RuleSettings


class Comparer:
    """Compares candidates by the rules alone. It holds only settings, so one serves every thread.

    Raises InputError for a rule that it doesn't know.
    """

    def __init__(self, settings: RuleSettings) -> None:
        self._rules = Rules(settings)
        self._comparator = comparator(settings.reply_comparator) if settings.reply_comparator else None

    def compare(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
        question: str = "",
    ) -> Comparison:
        """`tools` maps names to argument schemas, and `question` is the user's last message."""
        return self.answers(candidates, tools=tools, live=live, question=question).comparison()

    def answers(
        self,
        candidates: Sequence[Decision],
        *,
        tools: Mapping[str, Json] | None = None,
        live: Decision | None = None,
        question: str = "",
    ) -> Answers:
        """Reads the candidates, for a caller that may ask a judge before it takes the comparison."""
        return Answers(candidates, live, Reader(self._rules, tools or {}, self._comparator, question))
