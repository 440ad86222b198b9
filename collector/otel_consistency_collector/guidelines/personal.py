"""Ids and personal details, found by their shape. A name in lower case, or in no capitals at all, escapes."""

import re
from collections.abc import Iterable

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_LINK = re.compile(r"https?://[^\s\"'<>]+")
_TOKEN = re.compile(r"\w+(?:[-./]\w+)*")
_WORD = re.compile(r"[^\W\d_]+")
_UNMASKED_WORD = re.compile(r"(?<![^\W_])(?!(?<=\[)(?:id|name|email|link|REDACTED)])[^\W_]+")
_SHORTEST_CODE = 4  # Capitals. A booking reference may have no digit, while "USD" and "JFK" belong to no one.
_LONG_NUMBER = re.compile(r"\d(?:[ ().-]{0,2}\d){6,}")  # A telephone's, a card's or an account's.
# A word that does not open a sentence. After a title's full stop, a sentence goes on.
_INNER_WORD = re.compile(r"(?:(?<=[\w,;] )|(?<=M[rs]\. )|(?<=Dr\. )|(?<=Mrs\. ))[^\W\d_]{2,}\b")
_INTRODUCED = re.compile(r"\b(?:name is|name's|name:) ([^\W\d_]+(?: (?!and\b)[^\W\d_]+)?)", re.IGNORECASE)
_PERSONAL_FIELD = re.compile(
    r"""["'](?:\w*(?:first|last|full|user|sur|customer|given|family)_?name|\w*(?:address|street|city)\d?
    |\w*(?:_id|password|token|secret)|id)["']\s*:\s*["']([^"'\n]{3,80})["']""",
    re.IGNORECASE | re.VERBOSE,
)


def masked(text: str) -> str:
    """For a task that is kept or compared: what kind of task it is stays, and whose it is goes."""
    text = _LINK.sub("[link]", _EMAIL.sub("[email]", text))
    text = _PERSONAL_FIELD.sub(lambda field: field[0].replace(field[1], "[id]"), text)
    text = _INTRODUCED.sub(lambda found: found[0].removesuffix(found[1]) + "[name]", text)
    text = _INNER_WORD.sub(lambda word: "[name]" if word[0].istitle() else word[0], text)
    return _TOKEN.sub(lambda token: "[id]" if _digits(token[0]) else token[0], text)


def leaks(written: str, private: str, public: str, ids: Iterable[str] = ()) -> bool:
    """Whether `written` repeats a detail of `private`.

    `public` is what every run sees, such as the system prompt: its "30 days" or "Economy" belong to no one.
    """
    return bool(
        _EMAIL.search(written) or _LONG_NUMBER.search(written) or _details(written, private, public, ids)
    )


def scrubbed(quoted: str, private: str, public: str, ids: Iterable[str] = ()) -> str:
    """A `masked` text without the details that only its context gives away, such as a name that opens it."""
    words = {word for detail in _details(quoted, private, public, ids) for word in _tokens(detail)}

    def shown(word: str) -> str:
        if word.isupper() and len(word) >= _SHORTEST_CODE and word not in public:
            return "[id]"
        return "[name]" if word.casefold() in words else word

    return _UNMASKED_WORD.sub(lambda word: shown(word[0]), quoted)


def _details(written: str, private: str, public: str, ids: Iterable[str]) -> set[str]:
    known, tokens = _tokens(public), _tokens(written)
    numbers = {token for token in tokens & _tokens(private) if _digits(token) and len(token) > 1} - known
    capitalised = _names(written) & set(_WORD.findall(private)) | _names(private) & set(
        _WORD.findall(written)
    )
    names = {name for name in capitalised if name.casefold() not in known}
    said, common = written.casefold(), public.casefold()
    phrases = [*_LINK.findall(private), *_PERSONAL_FIELD.findall(private), *_INTRODUCED.findall(private)]
    phrases += [word for name in _INTRODUCED.findall(private) for word in name.split()]
    phrases += [id for id in ids if len(id) > 2 and not id.isalpha()]
    repeated = {
        phrase
        for phrase in {phrase.casefold().rstrip(".,)") for phrase in phrases}
        if phrase in said and phrase not in common and re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", said)
    }
    return numbers | names | repeated - {""}


def _names(text: str) -> set[str]:
    return {word for word in _INNER_WORD.findall(text) if word.istitle()}


def _tokens(text: str) -> set[str]:
    """Whole, and in parts: "ORD-4412" also gives "4412"."""
    text = text.casefold()
    return {*_TOKEN.findall(text), *re.findall(r"[^\W_]+", text), *re.findall(r"\d{3,}", text)}


def _digits(token: str) -> bool:
    return any(map(str.isdigit, token))
