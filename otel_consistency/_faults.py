"""Logs our own faults, so that they never reach the agent."""

import json
import logging
from types import TracebackType

log = logging.getLogger("otel_consistency")

_reported: set[str] = set()
_file: logging.Handler | None = None


def warn_once(message: str) -> None:
    if message not in _reported:
        _reported.add(message)
        log.warning("otel-consistency: %s", message)


def log_to_file(path: str) -> None:
    """Copies our log to a file, if one is named, as lines of JSON. The first says that we are running."""
    global _file
    if path and not _file:
        with suppress_and_log("open the log for `doctor`"):
            _file = _JsonLines(path, encoding="utf-8")
            log.addHandler(_file)
            log.setLevel(logging.INFO)
            log.info("otel-consistency: recording.")


class _JsonLines(logging.FileHandler):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage().removeprefix("otel-consistency: ")
        entry = {"time": record.created, "level": record.levelname, "message": message}
        return json.dumps(entry | {"missed": getattr(record, "missed", None)})


class suppress_and_log:
    """Swallows an exception and logs it once. Only its type is logged: the text may quote a prompt."""

    def __init__(self, work: str) -> None:
        self._work = work

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if not isinstance(error, Exception):
            return False
        while traceback and traceback.tb_next:
            traceback = traceback.tb_next
        place = f"{traceback.tb_frame.f_code.co_filename}:{traceback.tb_lineno}" if traceback else "?"
        warn_once(f"could not {self._work} ({type(error).__name__} at {place}). The agent is not affected.")
        return True
