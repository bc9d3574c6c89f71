"""XDTS, the exposure sheet that Clip Studio, Toei's timesheet and OpenToonz exchange."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, FailFast, Field, ValidationError

from interp.cuts.document import BACK, BLANK, MOST_FRAMES, TICK, CutError, Paperwork, Track
from interp.cuts.names import plain

SIGNATURE = "exchangeDigitalTimeSheet Save Data"
MOST_BYTES = 32 * 2**20
_CELS = 0
_SYMBOLS = {TICK: "SYMBOL_TICK_1", BACK: "SYMBOL_TICK_2", BLANK: "SYMBOL_NULL_CELL"}
# People also type the marks that they would write on paper.
_MARKS = {symbol: mark for mark, symbol in _SYMBOLS.items()} | dict.fromkeys("○・•", TICK) | {"●": BACK, "×": BLANK}
_HOLDS = ("SYMBOL_HYPHEN", "", "-", "|")


class Cel(NamedTuple):
    written: str


Column = Mapping[int, Cel | str]  # by frame: a cel, or TICK, BACK or BLANK


class Timesheet(NamedTuple):
    length: int
    columns: Sequence[tuple[str, Column]]  # from the bottom up
    paperwork: Paperwork
    other_tables: int = 0


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Datum(_Part):
    values: Annotated[list[str], FailFast()] = []


class _Frame(_Part):
    frame: int
    data: Annotated[list[_Datum], FailFast()] = []


class _Track(_Part):
    number: Annotated[int, Field(alias="trackNo", ge=0)]
    frames: Annotated[list[_Frame], FailFast()] = []


class _Field(_Part):
    field: Annotated[int, Field(alias="fieldId")]
    tracks: Annotated[list[_Track], FailFast()] = []
    names: Annotated[list[str], FailFast()] = []


class _Table(_Part):
    name: str = ""
    duration: Annotated[int, Field(ge=1, le=MOST_FRAMES)]
    headers: Annotated[list[_Field], FailFast(), Field(alias="timeTableHeaders")] = []
    fields: Annotated[list[_Field], FailFast()] = []


class _File(_Part):
    header: Annotated[dict[str, str], FailFast()] = {}
    tables: Annotated[list[_Table], FailFast(), Field(alias="timeTables", min_length=1)]


def read_xdts(data: bytes, name: str) -> Timesheet:
    """The file's first table. Raises CutError."""
    if len(data) > MOST_BYTES:
        raise CutError(f"{name} is larger than {MOST_BYTES // 2**20} MB.")
    try:
        file = _File.model_validate_json(data.decode("utf-8-sig").lstrip().removeprefix(SIGNATURE))
        return _timesheet(file)
    except UnicodeDecodeError:
        raise CutError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = f"{problem['loc'][-1]}: " if problem["loc"] else ""
        raise CutError(f"{name} is not a usable XDTS sheet ({where}{problem['msg']}).") from None


def _timesheet(file: _File) -> Timesheet:
    table = file.tables[0]
    names = {(header.field, n): name for header in table.headers for n, name in enumerate(header.names)}
    entries = {
        (field.field, track.number): sorted(
            ((each.frame, tuple(each.data[0].values)) for each in track.frames if each.data), key=lambda each: each[0]
        )
        for field in table.fields
        for track in field.tracks
    }
    columns, tracks = [], []
    for place in sorted(names.keys() | entries.keys()):
        name, found = names.get(place, ""), entries.get(place, [])
        if place[0] == _CELS:
            columns.append((plain(name) or f"Layer {place[1] + 1}", _column(found)))
        else:
            tracks.append(Track(field=place[0], name=name, entries=tuple(found)))
    paperwork = Paperwork(title=table.name, header=file.header, tracks=tuple(tracks))
    return Timesheet(table.duration, columns, paperwork, len(file.tables) - 1)


def _column(entries: Sequence[tuple[int, tuple[str, ...]]]) -> Column:
    column: dict[int, Cel | str] = {}
    for frame, values in entries:
        value = values[0].strip() if values else ""
        if value in _HOLDS or frame >= MOST_FRAMES:
            continue
        cell = _MARKS.get(plain(value).upper(), Cel(value))
        # Clip Studio writes frames before the start. The last cel among them is still showing at the first frame.
        if frame >= 0 or cell not in (TICK, BACK):
            column[max(frame, 0)] = cell
    return column


def xdts_bytes(sheet: Timesheet) -> bytes:
    cels = [
        Track(
            field=_CELS,
            name=name,
            entries=tuple(
                (frame, (cell.written if isinstance(cell, Cel) else _SYMBOLS[cell],))
                for frame, cell in sorted({0: BLANK, **column}.items())
            ),
        )
        for name, column in sheet.columns
    ]
    fields: dict[int, list[Track]] = {_CELS: cels}
    for track in sheet.paperwork.tracks:
        fields.setdefault(track.field, []).append(track)

    def frames(track: Track) -> list[object]:
        return [{"data": [{"id": 0, "values": values}], "frame": frame} for frame, values in track.entries]

    table = {
        "duration": sheet.length,
        "name": sheet.paperwork.title,
        "timeTableHeaders": [{"fieldId": n, "names": [track.name for track in tracks]} for n, tracks in fields.items()],
        "fields": [
            {"fieldId": n, "tracks": [{"frames": frames(track), "trackNo": k} for k, track in enumerate(tracks)]}
            for n, tracks in fields.items()
        ],
    }
    header = {"header": sheet.paperwork.header} if sheet.paperwork.header else {}
    return f"{SIGNATURE}\n{json.dumps({**header, 'timeTables': [table], 'version': 5}, ensure_ascii=False)}\n".encode()
