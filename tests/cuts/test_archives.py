import io
import random
import unicodedata
import zipfile
from contextlib import suppress

import pytest

from animestudio.archives import ArchiveError, Limits, files_under, open_members


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream


def contents(sources, limits=None):
    with open_members(sources, limits) as members:
        return {str(member.path): member.read() for member in members}


def test_a_folder_its_zip_and_its_loose_files_read_alike(tmp_path):
    files = {"A/A0001.tga": b"one", "背景.png": b"two"}
    for name, data in files.items():
        (tmp_path / "c12" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "c12" / name).write_bytes(data)
    expected = {f"c12/{name}": data for name, data in files.items()}
    assert contents(files_under(tmp_path / "c12")) == expected
    assert contents([("c12.ZIP", zipped(files | {"A/": b""}))]) == expected
    assert contents((name, io.BytesIO(data)) for name, data in expected.items()) == expected


@pytest.mark.parametrize(("encoding", "form"), [("cp932", "NFC"), ("utf-8", "NFD")])
def test_japanese_names_from_windows_and_macos(encoding, form):
    # In Shift JIS, the second byte of 表 is a backslash.
    raw = unicodedata.normalize(form, "表が/原画1.png").encode(encoding)
    data = zipped({"x" * len(raw): b"key"}).getvalue().replace(b"x" * len(raw), raw)
    assert contents([("c.zip", io.BytesIO(data))]) == {"c/表が/原画1.png": b"key"}


def test_paths_stay_inside_and_clutter_is_marked():
    names = ["../../up.png", "/root.png", "A\\1.png", "__MACOSX/._1.png", "A/Thumbs.db", "inner.zip"]
    with open_members([("c.zip", zipped(dict.fromkeys(names, b"")))]) as members:
        kept = [str(member.path) for member in members if not member.is_clutter]
    assert kept == ["c/A/1.png", "c/inner.zip", "c/root.png", "c/up.png"]


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (Limits(files=2), "more than 2 files"),
        (Limits(file_bytes=99), "larger than"),
        (Limits(total_bytes=299), "come to"),
    ],
)
def test_limits(limits, message):
    with pytest.raises(ArchiveError, match=message):
        contents([("c.zip", zipped(dict.fromkeys("abc", bytes(100))))], limits)


def test_what_cannot_be_read_is_named(tmp_path):
    with pytest.raises(ArchiveError, match=r"c\.zip is not a whole ZIP"):
        contents([("c.zip", io.BytesIO(zipped({"a": b"a"}).getvalue()[:-30]))])
    with pytest.raises(ArchiveError, match="unusual method"):
        contents([("c.zip", zipped({"a": b"a"}, zipfile.ZIP_BZIP2))])
    with pytest.raises(ArchiveError, match="gone cannot be opened"):
        contents(files_under(tmp_path / "gone"))


def test_a_damaged_zip_never_gives_wrong_bytes():
    chance, text = random.Random(1), b"a line of a drawing " * 20
    whole = zipped({"a.txt": text}).getvalue()
    for _ in range(500):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        with suppress(ArchiveError):
            assert set(contents([("c.zip", io.BytesIO(data))]).values()) <= {text}
