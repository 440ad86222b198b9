"""The command line. `root` lists the commands, each a module. They share `options`, `output` and `gate`.

Where a command imports its work only when it runs, that is so that its help and usage errors come at once.
"""

import gc
import sys


def main() -> None:
    gc.set_threshold(20_000)  # Imports and parsing make many objects, and each collection walks the modules.
    try:
        from .root import root

        root()
    except ModuleNotFoundError as error:
        extra = "postgres" if str(error.name).startswith("psycopg") else "collector"
        sys.exit(
            f"This command needs the `{extra}` extra ({error.name} is missing). "
            f'In a clone of the project, run: pip install ".[{extra}]"'
        )
