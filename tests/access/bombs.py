"""Small files that ask for a great deal. Run as a script, it prints how each is refused under a cap on memory."""

import io
import json
import struct
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import django
import numpy as np
import psutil
from PIL import Image

ROOM = 400 * 2**20  # beyond what the program itself takes


def zipped(name, *pieces):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, b"".join(pieces))
    return stream.getvalue()


def zip_declaring(size):
    data = bytearray(zipped("a.png", b"\0" * 2**24))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, size)
    return bytes(data)


def zip_listing(count):
    """Its end says that it has one file."""
    entry = b"PK\1\2" + struct.pack("<24xH16x", 1) + b"a"
    return entry * count + b"PK\5\6" + struct.pack("<4xHHII2x", 1, 1, len(entry) * count, 0)


def saved(kind, **options):
    Image.new("RGB", (16, 16)).save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def psd(channels, side, bits):
    return struct.pack(">4sH6xHIIHH12xH", b"8BPS", 1, channels, side, side, bits, 3, 2)


def pictures():
    from tests.pictures.test_reader import png

    jpeg = saved("JPEG", progressive=True)
    tags = {256: 16, 257: 16, 258: 8, 259: 8, 262: 1, 322: 40_000, 323: 40_000, 324: 8, 325: 1}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    frame = b"\x21\xf9\4\x09\0\0\1\0," + struct.pack("<4xHHB", 65_535, 65_535, 0) + b"\2\2D\1\0;"
    return {
        "wide PNG": png(10_001, 9000, 8, 6, b"").getvalue(),
        "vast PNG": png(60_000, 60_000, 8, 6, b"").getvalue(),
        "GIF with a vast frame": b"GIF89a\1\0\1\0\x80\0\0abcdef" + frame,
        "vast TGA": struct.pack("<2xB9xHHBB", 10, 65_535, 65_535, 32, 8) + bytes(64),
        "TIFF with vast tiles": b"II*\0\x08\0\0\0" + struct.pack("<H", len(tags)) + entries + bytes(4),
        "JPEG of many scans": jpeg[:-2] + jpeg[jpeg.rindex(b"\xff\xda") : -2] * 5000 + jpeg[-2:],
        "PSD of many channels": psd(56, 10_000, 32),
    }


def attempts(folder):
    from animestudio.archives import open_members
    from animestudio.inputs import check_json
    from animestudio.pictures.layers import read_layers
    from animestudio.pictures.reader import read_picture
    from animestudio.uploads.parcels import read_listing
    from interp.cuts.archive import unpack_archive
    from interp.cuts.xdts import read_xdts
    from interp.edits import Edits
    from interp.film import weights
    from interp.film.clips import clips_among
    from posematch.engine.formats import read_poses
    from tagging.engine.files.sidecars import read_sidecar
    from tagging.engine.files.tables import relations, tag_table

    def unpack(data, parse=lambda data, name: None):
        with open_members([("a.zip", io.BytesIO(data))]) as members:
            parse(members[0].read(), members[0].path.name)

    def play(data):
        with open_members([("a.mp4", io.BytesIO(data))]) as members:
            list(clips_among(members)[0].frames())

    def open_cut(index):
        with open_members([("a.json", io.BytesIO(json.dumps(index).encode()))]) as members:
            unpack_archive(None, members[0], members, None)

    def unknown(count):
        return dict.fromkeys(map(str, range(count)), 0)

    (model := folder / "model").write_bytes(struct.pack("<Q", 2**40) + b"{}")
    deep, line = b"[" * 100_000, [(1.0, 2.0)] * 2000
    return {name: partial(read_picture, io.BytesIO(data)) for name, data in pictures().items()} | {
        "layers of a vast PSD": lambda: read_layers(io.BytesIO(psd(3, 30_000, 8)), "a.psd"),
        "ZIP of a vast file": lambda: unpack(zip_declaring(2**32 - 2)),
        "ZIP that understates": lambda: unpack(zip_declaring(100)),
        "ZIP of a million files": lambda: unpack(zip_listing(10**6)),
        "poses of empty lists": lambda: unpack(zipped("a.json", b"[", b"[]," * 10**7, b"[]]"), read_poses),
        "XDTS of wrong entries": lambda: unpack(zipped("a.xdts", b'{"timeTables":[', b"1," * 10**7, b"1]}"), read_xdts),
        "table of short rows": lambda: unpack(
            zipped("a.csv", b"a\n" * 11 * 10**6), lambda data, name: tag_table(data.decode(), name)
        ),
        "deep poses": lambda: read_poses(deep, "a.json"),
        "deep XDTS": lambda: read_xdts(deep, "a.xdts"),
        "deep sidecar": lambda: read_sidecar(deep, "a.json"),
        "deep hierarchy": lambda: relations(deep.decode(), "a.json"),
        "deep request": lambda: check_json(deep),
        "long number in a request": lambda: check_json(b"[" + b"9" * 4000 + b"]"),
        "vast video": lambda: play(
            b"GIF89a" + struct.pack("<HH", 16_000, 16_000) + b"\x80\0\0abcdef,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
        ),
        "XDTS of fewer wrong entries": lambda: read_xdts(b'{"timeTables":[' + b"1," * 900_000 + b"1]}", "a.xdts"),
        "playlist for a video": lambda: play(b"ffconcat version 1.0\nfile a.mp4\n"),
        "model with a vast header": lambda: weights.widths_of(model),
        "cut of unknown fields": lambda: open_cut(unknown(10**6)),
        "cut of wrong marks": lambda: open_cut({"spans": [{"edits": {"pins": unknown(200)}}] * 4000}),
        "cut of wrong points": lambda: open_cut(
            {"spans": [{"edits": {"parts": {"a": {"first": [[0] * 2000] * 200}}}}] * 3}
        ),
        "cut of wrong layers": lambda: open_cut({"name": "a", "document": {"order": [0] * 2 * 10**6}}),
        "upload of wrong entries": lambda: read_listing(b"[" + b"1," * 10**6 + b"1]"),
        "upload of too many entries": lambda: read_listing(b"[" + b"1," * 2 * 10**7 + b"1]"),
        "too many marks": lambda: Edits().patched(
            {"pins": {f"p{n}": {"first": (0, 0), "last": (0, 0)} for n in range(201)}}
        ),
        "too long an outline": lambda: Edits().patched({"masks": {"a": {"outline": line * 2}}}),
        "too many points": lambda: Edits().patched({"parts": {"a": {"first": [line] * 130, "last": [line] * 130}}}),
    }


def cap_memory():
    """Only Linux enforces this cap."""
    if sys.platform != "linux":
        return
    import resource

    most = psutil.Process().memory_info().vms + ROOM
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    try:
        np.empty(2 * ROOM, np.uint8)
    except MemoryError:
        return
    raise SystemExit("The cap does not hold.")


def outcome_of(attempt):
    from animestudio.refusals import RefusedError

    try:
        attempt()
    except RefusedError as error:
        return str(error)
    return "It was accepted."


if __name__ == "__main__":
    import av  # noqa: F401 (its libraries take their room before the cap)

    django.setup()
    with tempfile.TemporaryDirectory() as folder:
        waiting = attempts(Path(folder))
        cap_memory()
        print(json.dumps({name: outcome_of(attempt) for name, attempt in waiting.items()}))  # noqa: T201
