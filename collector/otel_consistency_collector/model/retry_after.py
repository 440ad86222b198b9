"""How long an HTTP server asks to be left alone."""

from collections.abc import Mapping
from email.utils import parsedate_to_datetime


def retry_after(headers: Mapping[str, str], now: float) -> float:
    """In seconds, or 0 where it doesn't say. The headers' names are in lower case."""
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif (given := headers.get("retry-after", "0"))[:1].isalpha():
            seconds = parsedate_to_datetime(given).timestamp() - now
        else:
            seconds = float(given)
    except (ValueError, OverflowError):
        return 0
    return seconds if seconds > 0 else 0
