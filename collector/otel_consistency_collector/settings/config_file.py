"""The options in a YAML, TOML or JSON file."""

import json
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from ..files import read_text
from ..model import InputError

MAX_CONFIG_BYTES = 2**20
_UNSEEN = {"\t": "a tab", "\xa0": "a no-break space"}


def read_config(path: Path) -> dict[str, Any]:
    """The file's options by name. Raises InputError, which never quotes a value: it may be a key."""
    text = read_text(path, MAX_CONFIG_BYTES)
    style = {".toml": "TOML", ".json": "JSON"}.get(path.suffix.lower(), "YAML")
    try:
        options = _parsed(text, style) if text.strip() else None
        if not isinstance(options, dict | None):
            raise InputError("it must map option names to values, such as `sample_rate: 0.1`")
        given = [(str(name).replace("-", "_"), value) for name, value in (options or {}).items()]
        return {name: value for name, value in _table(given).items() if value is not None}
    except yaml.MarkedYAMLError as error:  # Its own text quotes the line.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: {error.problem}. Correct the YAML.{_hint(text)}") from None
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"{path} can't be read: {error}. Correct the {style}.{_hint(text)}") from None


def _parsed(text: str, style: str) -> object:
    if style == "TOML":
        return tomllib.loads(text)
    return json.loads(text, object_pairs_hook=_table) if style == "JSON" else yaml.load(text, _Loader)


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _refuse_repeats(name for name, _ in pairs)
    return dict(pairs)


def _refuse_repeats(names: Iterable[str]) -> None:
    """YAML and JSON parsers let the last one win, which silently drops a list of endpoints or of patterns."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{name!r} is given twice")


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        _refuse_repeats(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        return node


def _hint(text: str) -> str:
    """Names a character that looks like a space in an editor."""
    for character, name in _UNSEEN.items():
        if character in text:
            line = text.count("\n", 0, text.index(character)) + 1
            return f" Line {line} holds {name}: use plain spaces."
    return ""
