"""When a live decision counts as having diverged from its replays."""

from .request import Fidelity, Mode


def can_diverge(mode: str, fidelity: str | None) -> bool:
    """Return whether such a replay is the request as sent. No other says anything of the live answer."""
    return mode == Mode.FAITHFUL and fidelity == Fidelity.EXACT


def diverged(mode: str, fidelity: str | None, live_matches: int | None) -> bool | None:
    """Return whether the live decision is none of the candidates, or None where that is undefined.

    `live_matches` is the number of candidates that are the live decision, and None where that is unknown.
    """
    if live_matches is None or not can_diverge(mode, fidelity):
        return None
    return live_matches == 0
