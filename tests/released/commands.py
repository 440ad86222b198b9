"""The installed command, run in this process."""

import json
import signal
import sys
from importlib.metadata import entry_points
from typing import NamedTuple
from unittest import mock

from click.testing import CliRunner

from tests.support.service import flags


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


def command(*arguments, **options):
    main = entry_points(group="console_scripts")["otel-consistency"].load()
    words = ["otel-consistency", *map(str, arguments), *flags(options)]
    on_term, status = signal.getsignal(signal.SIGTERM), 0
    with CliRunner().isolation() as (stdout, stderr, _), mock.patch.object(sys, "argv", words):
        try:
            main()
        except SystemExit as exit:
            status = exit.code or 0
        finally:
            signal.signal(signal.SIGTERM, on_term)
        sys.stdout.flush()
        sys.stderr.flush()
        return Result(status, stdout.getvalue().decode(), stderr.getvalue().decode())
