import pytest

from otel_consistency_collector.store.tables.labels import OTHER, Labels


def test_a_value_that_was_rolled_back_takes_no_place_and_replicas_agree(store):
    one, other = Labels(1), Labels(1)
    with pytest.raises(ZeroDivisionError), store.write() as tx:
        assert [one.value(tx, "model", name) for name in ("lost", "second")] == ["lost", OTHER]
        raise ZeroDivisionError
    for labels in (one, other):
        with store.write() as tx:
            assert [labels.value(tx, "model", name) for name in ("real", "lost")] == ["real", OTHER]
