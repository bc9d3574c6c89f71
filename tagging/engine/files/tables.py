"""Tables of pictures' tags, and files of parents and aliases."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from tagging.engine.basics import TaggingError
from tagging.engine.files.text import json_records, table
from tagging.engine.lesson import TEST, TRAIN, UNSPLIT, VAL
from tagging.engine.names import Tags, checked, named, tidy

_TAG_COLUMNS = {
    "file": ("file", "filename", "file_name", "image", "picture", "path", "file_path"),
    "tags": ("tags", "tag", "tag_string", "labels", "label", "keywords"),
    "split": ("split",),
}
_SPLITS = {"": UNSPLIT, "train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
_SPLITS |= dict.fromkeys(["val", "valid", "validation", "dev"], VAL)
_PAIRS = [("child", "parent"), ("alias", "tag"), ("antecedent_name", "consequent_name")]
_RELATION_COLUMNS = {name: [name] for pair in _PAIRS for name in (*pair, "status")}


class TagRow(NamedTuple):
    file: str
    tags: Tags
    split: int


@dataclass
class Relations:
    links: list[tuple[str, str]] = field(default_factory=list)  # (child, parent)
    aliases: dict[str, str] = field(default_factory=dict)  # alias → tag


def tag_table(text: str, name: str) -> list[TagRow]:
    """Rows of `file,tags[,split]`. A picture may have several."""
    rows = table(text, name, _TAG_COLUMNS, ("file", "tags"))
    if rows is None:
        raise TaggingError(f"{name} needs a header row with the columns “file” and “tags”.")
    cells = [unicodedata.normalize("NFKC", row["tags"]) for _, row in rows]
    separator, found = _separator(cells, [row["file"] for _, row in rows]), []
    for (line, row), cell in zip(rows, cells, strict=True):
        try:
            if not row["file"]:
                raise TaggingError("There is no file name.")
            if (split := _SPLITS.get(row.get("split", "").lower())) is None:
                raise TaggingError(f"The split “{row['split'][:30]}” is not train, val or test.")
            found.append(TagRow(row["file"], named(re.split(separator, cell)), split))
        except TaggingError as error:
            raise TaggingError(f"{name}, line {line}: {error}") from None
    return found


def _separator(cells: list[str], files: list[str]) -> str:
    """One for the whole column, since "long hair" alone could be one tag or two."""
    # A few tags hold one of these themselves, as ";d" and "steins;gate" do, so the cells vote.
    for mark in ";|":
        marked = [bool(re.search(rf"\w ?[{mark}] ?\w", re.sub(r" [;|]\S", "", cell))) for cell in cells]
        against = sum(bool(re.search("[ ,]", cell)) for cell, has in zip(cells, marked, strict=True) if not has)
        # One bare mark among several rows is a tag's own.
        lone = len(cells) > 2 and sum(cell.count(mark) for cell in cells) == 1
        plainly = any(
            f"{mark} " in cell and re.fullmatch(rf"[\w {mark}]+", cell) and f" {mark}" not in cell for cell in cells
        )
        if plainly or (sum(marked) > against and not lone):
            return rf"[{mark},\r\n]"
    commas = sum("," in cell or "、" in cell for cell in cells)
    spaced = [cell for cell in cells if " " in cell and "," not in cell and "、" not in cell]
    boorus = sum("_" in cell for cell in spaced)
    one_a_row = len(files) > 1.2 * len(set(files)) and not boorus
    # One stray comma must not fuse the tags of every other row.
    return r"[,、\r\n]" if one_a_row or commas > max(boorus, len(spaced) / 20) else r"[,、\s]"


def relations(text: str, name: str, *, aliases: bool | None = None) -> Relations:
    """From `child,parent` or `alias,tag` CSV, or Danbooru's JSON or CSV.

    Danbooru's two files have the same fields, so `aliases` says which this is. With None, its name must.
    """
    is_json = text.lstrip().startswith(("[", "{"))
    records = json_records(text, name) if is_json else []
    for columns in _PAIRS:
        rows = list(enumerate(records, 1)) if is_json else table(text, name, _RELATION_COLUMNS, columns)
        if rows is not None and (not rows or columns[0] in rows[0][1]):
            break
    else:
        raise TaggingError(f"{name} needs a header row of “child,parent” or “alias,tag”, or must be Danbooru’s.")
    if columns[0] != "antecedent_name":
        aliases = columns[0] == "alias"
    elif aliases is None and (aliases := "alias" in name.lower()) == ("implication" in name.lower()):
        raise TaggingError(f"{name} could hold implications or aliases. Put one of those words in its name.")
    found = Relations()
    for number, row in rows:
        first, second = (tidy(str(row.get(column) or "")) for column in columns)
        status = row.get("status") if columns[0] == "antecedent_name" else None
        if str(status or "active").lower() != "active" or not second:  # A root may be listed alone.
            continue
        try:
            if not is_json and any(", " in row[column] for column in columns):
                raise TaggingError("A cell holds several tags. Give each a row of its own.")
            pair = checked(first), checked(second)
        except TaggingError as error:
            raise TaggingError(f"{name}, {'record' if is_json else 'line'} {number}: {error}") from None
        if not aliases:
            found.links.append(pair)
        elif first != second:
            found.aliases[first] = second
    return found
