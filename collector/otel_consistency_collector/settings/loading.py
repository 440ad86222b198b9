"""Settings from flags, variables and a config file, which win in that order."""

import difflib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import get_origin

from pydantic import ValidationError

from ..model import InputError
from . import Settings
from .config_file import read_config


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def variable_of(name: str) -> str:
    return "OTEL_CONSISTENCY_" + name.upper()


def load(flags: Mapping[str, object], config: Path | None = None) -> Settings:
    """Raises InputError, naming each bad option as the user spelled it."""
    from_file = read_config(config) if config else {}
    given = {name: (value, f"{name} in {config}") for name, value in from_file.items()}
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
    if field and isinstance(value, bool) and field.annotation in (int, float):
        raise InputError(f"{origin}: write a number, not a yes or no.")  # It would pass for 1 or 0.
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
