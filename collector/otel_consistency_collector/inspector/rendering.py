"""From a view to HTML. Everything is escaped, and characters that hide or reorder text are spelled out."""

import re
from base64 import b64encode
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..budget import money_text
from ..estimate import Summary
from ..reports.pass_k_chart import DARK_CSS, pass_k_chart
from ..reports.terminal import counted, day_and_time
from ..store.tables.labels import UNKNOWN
from .arguments import carry
from .links import Place
from .queries import WINDOWS, Query
from .trend_chart import trend_chart

# Controls, direction marks, characters of no width, lone surrogates and tags. The two joiners spell words.
_UNSEEN = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)


def page(template: str, *, query: Query | None = None, place: Place | None = None, **values: object) -> str:
    """`values` may replace `layout` and `link`, and set `live` to False, for a page that no server backs."""
    place = place or Place()
    scope = query.model_dump(exclude={"id", "trace_id", "page"}) if query else {}
    found = _environment().get_template(f"{template}.html")
    links = {"link": place.link, "kept": place.kept}
    html = found.render({"template": template, "query": query, "scope": scope, **links, **values})
    return _UNSEEN.sub(lambda char: f"⟨U+{ord(char[0]):04X}⟩", html)


def as_typed(text: str) -> str:
    """A form's text, with the line ends that a browser changed and the characters that `page` spelled out."""

    def character(spelled: re.Match[str]) -> str:
        code = int(spelled[1], 16)
        return chr(code) if _UNSEEN.match(chr(code)) else spelled[0]

    return re.sub(r"⟨U\+([0-9A-F]{4,5})⟩", character, re.sub(r"\r\n?", "\n", text))


def file(template: str, **values: Any) -> str:
    """A page that stands alone. It holds the stylesheet, and the hash by which its policy allows that."""
    style = asset("style.css")
    style_hash = b64encode(sha256(style.encode()).digest()).decode()
    return page(template, style=Markup(style), style_hash=Markup(style_hash), **values)


@cache
def asset(name: str) -> str:
    text = (files(__package__) / "static" / name).read_text("utf-8")
    return text + DARK_CSS if name.endswith(".css") else text


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(str(__package__)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "percent": _percent,
        "number": "{:,}".format,
        "counted": counted,
        "money": money_text,
        "carry": carry,
        "when": _when,
        "day": day_and_time,
        "duration": _duration,
        "named": lambda name: name or UNKNOWN,
        "clip": lambda text, most: text if len(text) <= most else text[:most] + "…",
        "words": lambda name: name.replace("_", " "),
        "ticks": _ticks,
        "pass_k_chart": _pass_k_chart,
        "trend_chart": trend_chart,
    }
    environment.globals |= {"layout": "layout.html", "live": True, "may_act": True, "windows": list(WINDOWS)}
    return environment


def _percent(ratio: float | None) -> str:
    if ratio is None:
        return "–"
    return "<0.1%" if 0 < ratio < 0.0005 else f"{ratio:.1%}"


def _when(seconds: float | None) -> str:
    return "–" if seconds is None else f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"


def _duration(seconds: float) -> str:
    size, unit = next((u for u in ((86_400, "d"), (3600, "h"), (60, "min")) if seconds >= u[0]), (1, "s"))
    return f"{seconds / size:.3g} {unit}"


def _ticks(advice: str) -> Markup:
    """Shows what is between backticks as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(advice))))


def _pass_k_chart(report: Summary) -> Markup:
    return Markup(pass_k_chart(report, with_style=False))  # It holds no text from the user.
