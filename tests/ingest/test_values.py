import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentelemetry.proto.common.v1.common_pb2 import AnyValue

from otel_consistency_collector.ingest.values import decode
from otel_consistency_collector.model import IncompleteRequestError


@given(st.text(max_size=5), st.sampled_from([0, 1, 127, 128, 16_383, 16_384, 2**21]))
def test_text_of_any_length_decodes_as_protobuf_wrote_it(start, length):
    text = start + "a" * length
    assert decode(AnyValue(string_value=text).SerializeToString()) == text


@pytest.mark.parametrize("raw", [b"\n", b"\n\x80", b"\n\x05cut", b"\n\x01\xff", b"\n\x03\xed\xa0\xbe"])
def test_a_string_that_is_cut_or_not_utf8_is_a_hole(raw):
    with pytest.raises(IncompleteRequestError):
        decode(raw)


def test_of_two_values_the_last_wins_as_in_protobuf():
    assert decode(b"\n\x01a\n\x01b") == "b"
