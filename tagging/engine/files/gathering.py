"""Sorting a folder's files into pictures and their tags. A bad file is reported and stops nothing."""

import hashlib
import io
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Generic

from animestudio import archives
from animestudio.archives import ArchiveError, Limits, Member
from animestudio.pictures.reader import read_picture
from tagging.engine.basics import TaggingError
from tagging.engine.features import Source
from tagging.engine.files import sidecars, tables
from tagging.engine.files.tables import Relations, TagRow
from tagging.engine.files.text import decoded
from tagging.engine.hierarchy import T
from tagging.engine.lesson import UNSPLIT
from tagging.engine.names import Tags
from tagging.engine.squares import Pixels

LIMITS = Limits(files=500_000, file_bytes=2**28, total_bytes=2**39)
PICTURES = {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".tga", ".psd", ".psb"}
_RELATION_WORDS = ("hierarchy", "implication", "aliases")


@dataclass
class Found:
    member: Member
    tags: Tags = field(default_factory=dict)
    split: int = UNSPLIT

    def source(self) -> Source:
        """Reads the file, to name it by its content. Raises ArchiveError."""
        return Source(hashlib.sha256(self.member.read()).hexdigest(), self.pixels)

    def pixels(self) -> Pixels:
        return read_picture(io.BytesIO(self.member.read()), self.member.path.name)


@dataclass
class Gathered:
    pictures: list[Found]
    relations: Relations = field(default_factory=Relations)
    strays: list[TagRow] = field(default_factory=list)  # tags for pictures that are not among these files
    problems: list[str] = field(default_factory=list)

    def add_rows(self, rows: Iterable[TagRow]) -> None:
        finder = Finder((found.member.path, place) for place, found in enumerate(self.pictures))
        matched = [(row, finder.find(row.file)) for row in rows]

        def agreement(row: TagRow, place: int) -> tuple[int, bool]:
            """For how many folders the two paths agree, and whether they then differ."""
            own, given = (_folded(path).parts[-2::-1] for path in (str(self.pictures[place].member.path), row.file))
            same = [a == b for a, b in zip(own, given, strict=False)]
            return [*same, False].index(False), not all(same)

        deepest: defaultdict[int, int] = defaultdict(int)
        for row, places in matched:
            for place in places:
                deepest[place] = max(deepest[place], agreement(row, place)[0])
        for row, places in matched:
            if len(places) == 1 and (found := agreement(row, places[0]))[1] and found[0] < deepest[places[0]]:
                self.problems.append(f"{row.file} is not among these pictures, though another folder has that name.")
            elif len(places) > 1:
                self.problems.append(f"{row.file} could be any of {len(places)} pictures. Give its folder too.")
            elif not places:
                self.strays.append(row)
            else:
                self.pictures[places[0]].tags |= row.tags
                self.pictures[places[0]].split = row.split or self.pictures[places[0]].split


class Finder(Generic[T]):
    """Finds things by the end of their path, in any letter case, with or without the extension."""

    def __init__(self, paths: Iterable[tuple[PurePosixPath, T]]) -> None:
        self._by_name: defaultdict[str, list[tuple[tuple[str, ...], T]]] = defaultdict(list)
        self._by_stem: defaultdict[str, list[tuple[tuple[str, ...], T]]] = defaultdict(list)
        for path, thing in paths:
            folded = _folded(str(path))
            self._by_name[folded.name].append((folded.parts[:-1], thing))
            self._by_stem[folded.stem].append((folded.parts[:-1], thing))

    def find(self, file: str) -> list[T]:
        """Those of that name whose folders agree with it furthest back."""
        path = _folded(file)
        named = self._by_name.get(path.name) or self._by_stem.get(path.name, [])
        agreements = [list(zip(folders[::-1], path.parts[-2::-1], strict=False)) for folders, _ in named]
        depths = [next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs)) for pairs in agreements]
        best = [each for each, depth in zip(named, depths, strict=True) if depth == max(depths)]
        # "a.png" means the one at the top, if there is just one there.
        top = min((len(folders) for folders, _ in best), default=0)
        return [thing for folders, thing in best if len(folders) == top]


@contextmanager
def open_dropped(files: Iterable[archives.Source]) -> Iterator[tuple[list[Member], list[str]]]:
    """The files, with ZIPs opened, and why any ZIP was not. Raises ArchiveError past the limits.

    A ZIP inside a folder is usually a backup of that folder, so it is only named.
    """
    usable, problems = [], []
    for name, file in files:
        if name.lower().endswith(".zip"):
            try:
                if "/" in name:
                    raise ArchiveError(f"{name} is a ZIP inside the folder. Give it by itself to have it read.")
                with archives.open_members([(name, file)], LIMITS):
                    pass
            except ArchiveError as error:
                problems.append(str(error))
                continue
        usable.append((name, file))
    with archives.open_members(usable, LIMITS) as members:
        yield members, problems


def pictures_among(members: Sequence[Member]) -> list[Found]:
    return [Found(member) for member in members if member.path.suffix.lower() in PICTURES and not member.is_clutter]


def gather(members: Sequence[Member]) -> Gathered:
    gathered = Gathered(pictures_among(members))
    beside = defaultdict(list)
    for found in gathered.pictures:
        path = _folded(str(found.member.path))
        beside[path].append(found)  # pic.png.txt
        beside[path.with_suffix("")].append(found)  # pic.txt, which pic.png and pic.jpg share
    for member in _others(members):
        name, kind = member.path.name, member.path.suffix.lower()
        owners = beside.get(_folded(str(member.path)).with_suffix(""), [])
        try:
            if not owners and kind in archives.MOST_MARKS and any(word in name.lower() for word in _RELATION_WORDS):
                read = tables.relations(decoded(member.read(), name), name)
                gathered.relations.links += read.links
                gathered.relations.aliases |= read.aliases
            elif kind in (".csv", ".tsv"):
                gathered.add_rows(tables.tag_table(decoded(member.read(), name), name))
            elif kind not in (".txt", ".json"):
                raise TaggingError(f"{name} is not a picture or a file of tags.")
            elif member.size > sidecars.MOST_BYTES:
                raise TaggingError(f"{name} is over 1 MB, which is too large for one picture’s tags.")
            else:
                tags = sidecars.read_sidecar(member.read(), name)
                for found in owners:
                    found.tags |= tags
                if not owners:
                    gathered.strays.append(TagRow(member.path.stem, tags, UNSPLIT))
        except (TaggingError, ArchiveError) as error:
            gathered.problems.append(str(error))
    return gathered


def _others(members: Sequence[Member]) -> Iterator[Member]:
    return (member for member in members if member.path.suffix.lower() not in PICTURES and not member.is_clutter)


def _folded(path: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", path).replace("\\", "/").casefold())
