import gzip
import io

import pytest
import zstandard

from otel_consistency_collector.files import contents, read_contents, read_text
from otel_consistency_collector.model import InputError

TEXT = "task,note\ncafé,“5 €”\n"
SAVED = {
    "utf-8": TEXT.encode(),
    "utf-8 with a mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + TEXT).encode("utf-16-be"),
    "utf-16 with no mark": TEXT.encode("utf-16-le"),
    "utf-16 big-endian with no mark": TEXT.encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "windows-1252": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "gzip": gzip.compress(TEXT.encode("utf-16")),
    "two gzip members": gzip.compress(TEXT[:7].encode()) + gzip.compress(TEXT[7:].encode()),
    "two zstd frames": zstandard.compress(TEXT[:7].encode()) + zstandard.compress(TEXT[7:].encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_reads_like_the_clean_file_whatever_its_name(tmp_path, form):
    (path := tmp_path / "table.gz").write_bytes(SAVED[form])
    assert read_text(path) == TEXT


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SAVED["gzip"])))
    assert read_text("-") == TEXT


def test_one_line_in_another_encoding_does_not_garble_the_rest(tmp_path):
    (path := tmp_path / "mixed").write_bytes("é\n".encode() + "é\n".encode("cp1252"))
    assert read_text(path) == "é\né\n"


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), (".", "directory")])
def test_a_path_that_is_no_file_is_named_with_the_cause(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read_text(tmp_path / name)
    assert str(tmp_path) in str(raised.value)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstandard.compress])
def test_the_size_limit_holds_after_decompression(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(contents, "MAX_BYTES", 2**20)
    (path := tmp_path / "large").write_bytes(pack(b" " * 2**20))
    assert len(read_text(path)) == 2**20
    path.write_bytes(pack(b" " * (2**20 + 1)))
    with pytest.raises(InputError, match="over 1 MiB"):
        read_text(path)


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
def test_what_comes_before_a_cut_survives_but_is_not_passed_off_as_whole(tmp_path, pack):
    whole = b"".join(b"%d\n" % number**3 for number in range(50_000))
    packed = pack(whole)
    (path := tmp_path / "cut").write_bytes(packed[: len(packed) * 3 // 4])
    found = read_contents(path)
    assert whole.startswith(found.data)
    assert len(found.data) > len(whole) // 2
    with pytest.raises(InputError, match="cut off"):
        read_text(path)
