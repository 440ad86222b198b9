"""All that the released commit offered is still offered. Additions pass, and a removal fails."""

import json

import pytest

from tests.released import surface

RELEASED = json.loads(surface.SNAPSHOT.read_bytes())
COLLECTORS = [*surface.QUICK, *(pytest.param(collect, marks=pytest.mark.slow) for collect in surface.SLOW)]


@pytest.mark.slow
@pytest.mark.parametrize("collect", COLLECTORS)
def test_nothing_that_was_released_is_gone(collect):
    released = RELEASED[collect.__name__]
    assert released
    assert surface.missing(released, collect()) == []


def test_every_part_of_the_snapshot_is_checked():
    assert RELEASED.keys() == {collect.__name__ for collect in (*surface.QUICK, *surface.SLOW)}


def test_a_removed_name_is_noticed(monkeypatch):
    monkeypatch.setattr("otel_consistency.__all__", ["ConsistencyInstrumentor", "Run", "run", "outcome"])
    assert "otel_consistency.decision" in surface.missing(RELEASED["python_names"], surface.python_names())


@pytest.mark.parametrize(
    ("today", "breaks"),
    [
        (lambda name, k=5, *, fresh=False, added=None: None, False),
        (lambda name="", k=5, fresh=False: None, False),
        (lambda name, k=5: None, True),
        (lambda label, k=5, *, fresh=False: None, True),
        (lambda name, *, k=5, fresh=False: None, True),
        (lambda name, added=None, k=5, *, fresh=False: None, True),
        (lambda name, k, *, fresh=False: None, True),
        (lambda name, k=5, *, fresh=False, needed: None, True),
    ],
)
def test_a_signature_may_change_only_so_that_old_calls_still_work(today, breaks):
    released = surface.describe("f", lambda name, k=5, *, fresh=False: None)
    assert bool(surface.missing(released, surface.describe("f", today))) == breaks
