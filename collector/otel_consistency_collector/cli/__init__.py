"""The command line: one module for each command."""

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
