"""Text and tables, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from charset_normalizer import from_bytes

from tagging.engine.basics import TaggingError

_HEADER_WITHIN = 20  # lines
_FORMULA = r"(?='*[=+\-@\t\r])"


def decoded(data: bytes, name: str) -> str:
    # A caption is too short for free guessing: the choice is among what tagging tools write, and UTF-8 wins a tie.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp932", "cp1252"], threshold=100)
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise TaggingError(f"{name} is not text in UTF-8, UTF-16, Shift JIS or Windows-1252.")
    return str(match)


def json_records(text: str, name: str) -> list[dict[str, Any]]:
    """The objects of a JSON array, of one JSON object, or of JSON Lines."""
    text, decoder, space, records, at = text.strip(), json.JSONDecoder(), re.compile(r"\s*"), [], 0
    try:
        while at < len(text):
            value, end = decoder.raw_decode(text, at)
            records += value if isinstance(value, list) else [value]
            at = end + len(space.findall(text, end, end + 1000)[0])
    except json.JSONDecodeError as error:
        raise TaggingError(f"{name} is not valid JSON, at line {error.lineno}.") from None
    except (RecursionError, ValueError):
        raise TaggingError(f"{name} is too deeply nested, or holds a number that is too long.") from None
    return [record if isinstance(record, dict) else {"tags": record} for record in records]


def table(
    text: str, name: str, columns: Mapping[str, Sequence[str]], needed: Collection[str]
) -> list[tuple[int, dict[str, str]]] | None:
    """Each row's line number and cells, by our name for the column, or None if no header has the `needed` columns.

    `columns` gives each one's headings, best first. A title above the header and empty rows are passed over.
    """
    lines = io.StringIO(text, newline="").readlines()
    for start, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in ",;\t|":
            # A spreadsheet pads the header out to its longest row.
            cells = line.rstrip(f"{delimiter} \r\n").split(delimiter)
            headings = [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in cells]
            ours = {next((h for h in known if h in headings), None): column for column, known in columns.items()}
            header = [ours.get(heading, "") for heading in headings]
            if set(needed) <= set(header):
                if twice := [column for column in needed if header.count(column) > 1]:
                    raise TaggingError(f"{name} has more than one “{twice[0]}” column. Put them in one.")
                return list(_rows(lines[start + 1 :], start + 1, delimiter, header, name))
    return None


def _rows(lines: list[str], before: int, delimiter: str, header: list[str], name: str) -> Iterator[Any]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if not any(cell.strip() for cell in cells):
                continue
            if any(cell.strip() for cell in cells[len(header) :]):
                raise csv.Error(f"more cells than the header; put a cell that holds “{delimiter}” in quotes")
            if any("\n" in cell and delimiter in cell for cell in cells):
                raise csv.Error("a quote is opened and never closed")
            row = dict.fromkeys(header, "")
            for column, cell in reversed(list(zip(header, cells, strict=False))):
                row[column] = re.sub(f"^'{_FORMULA}", "", cell.strip())
            yield before + reader.line_num, row
    except csv.Error as error:
        raise TaggingError(f"{name}, line {before + reader.line_num}: {error}.") from None


def write_rows(stream: IO[str], rows: Iterable[Iterable[str]]) -> None:
    """A cell that a spreadsheet would run as a formula, such as the tag =_=, gets an apostrophe. `table` drops it."""
    formula = re.compile(_FORMULA).match
    csv.writer(stream).writerows([f"'{cell}" if formula(cell) else cell for cell in row] for row in rows)
