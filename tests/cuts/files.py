"""Small keys, and the files that carry them."""

import io
import json
import zipfile
from pathlib import PurePosixPath

import cv2
import numpy as np
from PIL import Image

from animestudio.archives import Member
from animestudio.pictures.reader import read_picture
from interp.cuts.document import Layer
from interp.cuts.xdts import SIGNATURE
from tests.interp.drawings import INK, RED, ball, paper

SIZE = (160, 120)
SIGNS = {"o": "tick", "r": "back", "x": "blank"}


def cel(x, y=60, colour=RED, *, clear=True, size=SIZE):
    return ball(paper(size, clear=clear), (x, y), 18, colour)


def scan(x, size=(400, 300), corner=(0, 0)):
    """A ball on punched paper, whose `corner` is where the scanner happened to start."""
    sheet = np.full((340, 440, 4), (244, 241, 232, 255), np.uint8)
    for hole in (90, 220, 350):
        cv2.circle(sheet, (hole, 42), 7, (90, 90, 90, 255), -1)
    cv2.rectangle(sheet, (55, 65), (385, 290), INK)
    return ball(sheet, (x, 170), 25)[20 + corner[1] :, 20 + corner[0] :][: size[1], : size[0]].copy()


def encoded(name, content):
    if isinstance(content, bytes):
        return content
    stream, kind = io.BytesIO(), name.rpartition(".")[2].upper()
    Image.fromarray(content if content[..., 3].min() < 255 else content[..., :3]).save(stream, kind)
    return stream.getvalue()


def members(files):
    datas = {name: encoded(name, content) for name, content in files.items()}
    return [Member(PurePosixPath(name), len(data), lambda data=data: data) for name, data in datas.items()]


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encoded(name, content))
    return folder


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def decoded(data):
    return read_picture(io.BytesIO(data))


def xdts(length, fields=None, **columns):
    """A column is {frame: value}. `fields` adds others than the cels', as {field: {name: column}}."""

    def track(number, column):
        frames = [{"frame": frame, "data": [{"id": 0, "values": [value]}]} for frame, value in column.items()]
        return {"trackNo": number, "frames": frames}

    fields = {0: columns} | (fields or {})
    table = {
        "name": "KD",
        "duration": length,
        "timeTableHeaders": [{"fieldId": n, "names": list(each)} for n, each in fields.items()],
        "fields": [
            {"fieldId": n, "tracks": [track(*x) for x in enumerate(each.values())]} for n, each in fields.items()
        ],
    }
    file = {"header": {"cut": "12", "scene": "1"}, "timeTables": [table], "version": 5}
    return f"{SIGNATURE}\n{json.dumps(file, ensure_ascii=False)}".encode()


def layer_of(column):
    """A layer from a sign for each frame: a key's number, o for an in-between, r for a reused one, x, or -."""
    keys = {f"k{sign}": {"number": sign} for sign in column if sign.isdigit()}
    cells = {frame: SIGNS.get(sign, f"k{sign}") for frame, sign in enumerate(column) if sign != "-"}
    return Layer(name="A", keys=keys, order=tuple(keys), cells=cells)


def column_of(document, name="A"):
    layer = next(layer for layer in document.layers.values() if layer.name == name)
    signs = {cell: sign for sign, cell in SIGNS.items()} | {key_id: key.number for key_id, key in layer.keys.items()}
    return "".join(signs.get(layer.cells.get(frame), "-") for frame in range(document.length))
