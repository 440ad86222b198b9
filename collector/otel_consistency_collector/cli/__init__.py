"""The command line. `root` lists the commands, each a module. They share `options`, `output` and `gate`."""

import sys


def main() -> None:
    try:
        from .root import root

        root()
    except ModuleNotFoundError as error:
        extra = "postgres" if str(error.name).startswith("psycopg") else "collector"
        sys.exit(
            f"This command needs the `{extra}` extra ({error.name} is missing). "
            f'In a clone of the project, run: pip install ".[{extra}]"'
        )
