import gzip
import io

import pytest
import zstandard

from otel_consistency_collector.files import UserFile, read_text, user_file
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


def test_one_file_is_never_read_in_two_encodings():
    with UserFile("é\n".encode() + "é\n".encode("cp1252")) as file:
        assert file.text().read() == f"é\n{user_file.UNDECODABLE}\n"
        assert "not UTF-8" in file.undecodable and "--encoding" in file.undecodable


def test_windows_1252_is_announced():
    with UserFile(SAVED["windows-1252"]) as file:
        assert file.text().read() == TEXT
        assert "as Windows-1252" in file.notices[0] and "--encoding" in file.notices[0]


@pytest.mark.parametrize("name", ["utf-9", "rot13"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InputError, match="no encoding"):
        UserFile(b"a", name)


def test_bytes_of_no_promised_encoding_are_named_by_line(tmp_path):
    (path := tmp_path / "text").write_bytes(b"a\nb\x81c\n")
    with pytest.raises(InputError, match="line 2"):
        read_text(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32-be"])
@pytest.mark.parametrize("cell", ["✅", "ж", "cafععععع", "§§§¶¶¶×÷", "😀", "日本語"])
def test_a_small_table_of_odd_characters_is_not_taken_for_another_encoding(encoding, cell):
    for text in (f"task,ok\na,{cell}\nb,{cell}\n", "task,ok\n" + f"{cell},1\n" * 9):
        with UserFile(text.encode(encoding)) as file:
            assert (file.text().read(), file.notices) == (text, [])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_encoding_that_shows_only_late_in_a_file(encoding):
    text = "plain\n" * 400_000 + TEXT
    with UserFile(text.encode(encoding)) as file:
        assert file.text().read()[-50:] == text[-50:]


def test_a_given_encoding_is_used():
    with UserFile("задача\n".encode("cp1251"), "cp1251") as file:
        assert (file.text().read(), file.notices) == ("задача\n", [])


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), (".", "directory")])
def test_a_path_that_is_no_file_is_named_with_the_cause(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read_text(tmp_path / name)
    assert str(tmp_path) in str(raised.value)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstandard.compress])
def test_the_size_limit_holds_after_decompression(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(user_file, "MAX_BYTES", 2**20)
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
    with UserFile(path) as file:
        found = file.binary().read()
    assert whole.startswith(found)
    assert len(found) > len(whole) // 2
    with pytest.raises(InputError, match="cut off"):
        read_text(path)
