"""Settings from flags, variables and a config file, which win in that order."""

import difflib
import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_origin

import yaml
from pydantic import ValidationError

from ..model import InputError
from . import Settings

MAX_CONFIG_BYTES = 2**20


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def variable_of(name: str) -> str:
    return "OTEL_CONSISTENCY_" + name.upper()


def load(flags: Mapping[str, object], config: Path | None = None) -> Settings:
    """Raises InputError, naming each bad option as the user spelled it."""
    given = {name: (value, f"{name} in {config}") for name, value in _read_config(config).items()}
    for name in Settings.model_fields:
        if flags.get(name) is not None:
            given[name] = flags[name], flag_of(name)
        elif text := os.environ.get(variable_of(name), "").strip():
            given[name] = text, variable_of(name)
    try:
        return Settings.model_validate({name: _parse(name, *entry) for name, entry in given.items()})
    except ValidationError as error:
        origins = {name: origin for name, (_, origin) in given.items()}
        problems = [_explain(problem["loc"], problem["msg"], origins) for problem in error.errors()]
        raise InputError("\n".join(problems)) from None  # The original would show secrets.


def _parse(name: str, value: object, origin: str) -> object:
    """Lists and tables are written as JSON in a flag or variable. A plain list may use commas."""
    field = Settings.model_fields.get(name)
    shape = field and get_origin(field.annotation)
    if not isinstance(value, str) or shape not in (tuple, dict):
        return value
    if shape is tuple and not value.lstrip().startswith("["):
        return [item.strip() for item in value.split(",") if item.strip()]
    try:
        return json.loads(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin}: write it as JSON ({error}).") from None


def _explain(location: tuple[int | str, ...], message: str, origins: Mapping[str, str]) -> str:
    message = message.removeprefix("Value error, ").rstrip(".")
    if not location:
        return message + "."
    name, *within = map(str, location)
    origin = origins.get(name, flag_of(name))
    if name not in Settings.model_fields:
        close = difflib.get_close_matches(name, Settings.model_fields, 1)
        fix = f"Did you mean {close[0]}?" if close else "See `otel-consistency serve --help`."
        return f"{origin}: there is no such option. {fix}"
    return f"{origin}{', at ' + '.'.join(within) if within else ''}: {message}."


def _read_config(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_CONFIG_BYTES + 1)
        if len(raw) > MAX_CONFIG_BYTES:
            raise InputError(f"it is over {MAX_CONFIG_BYTES} bytes")
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        parse: Any = {".toml": tomllib.loads, ".json": json.loads}.get(path.suffix.lower(), yaml.safe_load)
        options = parse(text) or {}
    except yaml.MarkedYAMLError as error:
        # Its own text quotes the line, which may hold a key.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}: {error.problem}. Correct the YAML.") from None
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"{path} can't be read: {error}. Give a YAML, TOML or JSON file in UTF-8.") from None
    if not isinstance(options, dict):
        raise InputError(f"{path} must map option names to values, such as `sample_rate: 0.1`.")
    return {str(name).replace("-", "_"): value for name, value in options.items() if value is not None}
