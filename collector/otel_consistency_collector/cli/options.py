"""Flags that commands share. Most are generated from the settings model."""

import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, get_origin

import click
from pydantic.fields import FieldInfo

from ..settings import Settings
from ..settings.loading import flag_of, load, variable_of
from ..settings.section import HostPort, Section

Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on stdout.")
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The files' encoding, such as cp1251.  [default: told by content]"
)


def with_settings(*wanted: type[Section] | str) -> Callable[[Command], Command]:
    """Give a command `--config` and a flag for each option wanted, by section or name; pass it `settings`."""
    names = dict.fromkeys(
        name for item in wanted for name in ([item] if isinstance(item, str) else item.model_fields)
    )

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(config: Path | None, **arguments: Any) -> Any:
            flags = {name: arguments.pop(name) for name in names}
            return command(settings=load(flags, config), **arguments)

        decorated: Command = run
        for name in reversed(names):
            decorated = _option(name, Settings.model_fields[name])(decorated)
        return click.option(
            "--config",
            type=click.Path(path_type=Path),
            envvar=variable_of("config"),
            metavar="FILE",
            help="A YAML, TOML or JSON file of options.",
        )(decorated)

    return decorate


def not_nan(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it must be a number.")
    return value


def default_of(field: FieldInfo) -> str:
    """The default as a user would type it, or nothing where there is none worth showing."""
    value = field.default
    if type(value) is tuple:
        return ",".join(map(str, value))
    return "" if value is None or value is False or value == {} else str(value)


def _option(name: str, field: FieldInfo) -> Callable[[Command], Command]:
    flag, default = flag_of(name), default_of(field)
    text = f"{field.description}  [default: {default}]" if default else field.description
    if field.annotation is bool:
        return click.option(f"{flag}/--no-{flag[2:]}", name, default=None, help=text)
    shapes: dict[object, str] = {int: "N", float: "N", HostPort: "HOST:PORT", tuple: "LIST", dict: "JSON"}
    metavar = shapes.get(get_origin(field.annotation) or field.annotation, "TEXT")
    return click.option(flag, name, metavar=metavar, help=text)
