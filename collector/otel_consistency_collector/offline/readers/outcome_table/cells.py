"""What the names and cells of a table of outcomes mean."""

import math
import re
import unicodedata
from functools import lru_cache

# Each list of names is in order of preference, and spelled as `name_of` gives them.
TASK = """taskid task taskname instanceid problemid problem questionid caseid testcaseid testcase testid
    testname sampleid exampleid itemid promptid scenarioid test case question example item prompt scenario
    sample instance name id""".split()  # noqa: SIM905
VERDICT = """outcome success issuccess successful succeeded passed pass ispass passfail correct iscorrect
    resolved solved verdict result reward ok""".split()  # noqa: SIM905
SCORE = ["status", "score", "grade", "value"]
TRIAL = ["trial", "attempt", "run", "repeat", "repetition", "rep", "epoch", "seed", "try", "iteration"]
TOTAL = ["total", "totals", "grandtotal", "sum", "mean", "average", "avg", "overall", "summary"]

_SUCCESS = """pass passed p success succeeded successful true t yes y ok correct resolved solved win won
    ✓ ✔ ✅ ☑ wahr vrai verdadero verdadeiro vero waar ja oui sí si sim"""
_FAILURE = """fail failed failure f false no n incorrect wrong unresolved unsolved unsuccessful loss lost
    error errored timeout timedout crash crashed ✗ ✘ ❌ ☐ falsch faux falso onwaar nein non nee não"""
_PARTIAL = "partial partially partialsuccess partialpass"
_WORDS = {
    word: score for words, score in ((_SUCCESS, 1), (_FAILURE, 0), (_PARTIAL, 0.5)) for word in words.split()
}
_BLANK = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "\\n"}
_NOT_RUN = {"skip", "skipped", "pending", "unknown", "notrun"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?%?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.']\d{3})+")
_FLOAT = re.compile(r"\d+\.000")  # More likely printed to three places than counted in thousands.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = re.compile(
    rf"""(?:[a-z]{{3,9}},?\ )?(?: \d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{{4}} | \d\d?/\d\d?/\d\d
        | \d\d?\.?[-\ ]{_MONTH}\.?(?:[-\ ]\d{{2,4}})? | {_MONTH}\.?\ \d\d?(?:,?\ \d{{4}})? | \d\d?:\d\d
        | 20\d\d[01]\d[0-3]\d | 1\d{{9}}(?:\d{{3}})?
    )(?:[t\ :.,][-+\d:.\ ]*(?:z|utc|gmt|[ap]m)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_TOLERANCE = 1e-6  # tau-bench's own


def name_of(heading: str) -> str:
    """A heading in its plain spelling: `Task ID`, `task_id` and `taskId (new)` are all `taskid`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", heading.casefold())


def tidy(cell: str) -> str:
    """The cell without padding, or the marks that stop a spreadsheet from reading text as a number."""
    if not cell.isascii():  # So that two tasks that look the same are one.
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    cell = cell.strip().strip("\ufeff\u200b\x00\x1a").strip()
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell.removeprefix("'")


def is_blank(cell: str) -> bool:
    word = _word(cell)
    return word in _BLANK or word in _NOT_RUN


def is_word(cell: str) -> bool:
    return _word(cell) in _WORDS


def is_yes_or_no(cell: str) -> bool:
    word = _word(cell)
    return word in _WORDS and (word in ("yes", "no", "true", "false") or len(word) == 1)


def is_time(cell: str) -> bool:
    """Whether it is a date, a time of day or both."""
    return bool(_TIME.fullmatch(cell))


@lru_cache(maxsize=1024)
def number(cell: str) -> float | None:
    text = _word(cell).replace("−", "-") if len(cell) < 50 else ""
    if not _NUMBER.fullmatch(text):
        return None
    value = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    return value if math.isfinite(value) else None


def count(cell: str) -> float | None:
    """The cell as a count. A count is whole, so the mark in 1,200 or 1.200 parts thousands."""
    return number(
        re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) and not _FLOAT.fullmatch(cell) else cell
    )


def credit(cell: str, success: str | None = None) -> float | None:
    """1 for a success, 0 for a failure, and in between for partial credit. None if the cell is neither.

    `success` is the user's own word for success, or the lowest score that is one. Every score would
    reach 0, so that means 0 alone, as in an exit status.
    """
    value = number(cell)
    if success is not None:
        if (mark := number(success)) is None:
            return float(_word(cell) == _word(success))
        if value is not None:
            return float(value >= mark - _TOLERANCE if mark else value == 0)
    if value is None:
        return _WORDS.get(_word(cell))
    if value > 1 + _TOLERANCE:
        return None  # Out of 5, 10 or 100? Only the user knows.
    return 1.0 if value >= 1 - _TOLERANCE else max(value, 0.0)


@lru_cache(maxsize=1024)
def _word(cell: str) -> str:
    return re.sub(r"[\s_\ufe0f]", "", unicodedata.normalize("NFKC", cell).casefold())
