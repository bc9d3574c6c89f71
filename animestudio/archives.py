"""The one reader of many files at once: a folder, a ZIP, or loose files with ZIPs among them.

Nothing is ever unpacked to disk, so a member's path is only a name. Limits are checked before anything is read.
"""

import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from charset_normalizer import from_bytes

from animestudio.files import StorageError, chunks_of
from animestudio.refusals import RefusedError

_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
# The others that Python knows would unpack a whole block before a read's limit could apply.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_ENTRY, _ENTRY_BYTES = b"PK\1\2", 1024  # how each begins in a ZIP's list, and more than any needs on average

# Parsed, a mark like these takes fifty times its size or more. COCO's largest file of poses is within the limits.
_JSON = {b"[{:": 6_000_000, b",": 40_000_000}
_TABLE = {b"\r\n": 10_000_000, b",;|\t": 40_000_000}
MOST_MARKS = {".json": _JSON, ".jsonl": _JSON, ".csv": _TABLE, ".tsv": _TABLE, ".xdts": {b"[{:,": 1_000_000}}

Source = tuple[str, Path | IO[bytes]]


class ArchiveError(RefusedError):
    """Files that cannot be read. The message names the file and the cause."""


@dataclass(frozen=True)
class Limits:
    files: int = 5000
    file_bytes: int = 2**29
    total_bytes: int = 2**34


@dataclass(frozen=True)
class Member:
    path: PurePosixPath  # relative, with no ".."
    size: int
    _read: Callable[[], bytes]

    def read(self) -> bytes:
        try:
            data = self._read()
        except (ArchiveError, StorageError):
            raise
        except Exception as error:  # Decompressors report bad data with every kind of exception.
            cause = error.strerror if isinstance(error, OSError) and error.strerror else "it is damaged"
            raise ArchiveError(f"{self.path.name} cannot be read: {cause}.") from error
        check_marks(data, self.path.name)
        return data

    @property
    def is_clutter(self) -> bool:
        """Whether it is hidden, or something that a file manager left behind."""
        return any(part.startswith(".") or part.lower() in _CLUTTER for part in self.path.parts)


def check_marks(data: bytes, name: str) -> None:
    """Refuse text that would fill the memory once it is parsed. Raises ArchiveError."""
    for marks, most in MOST_MARKS.get(PurePosixPath(name).suffix.lower(), {}).items():
        if len(data) > most and sum(map(data.count, marks)) > most:
            raise ArchiveError(f"{name} has too many entries to read at once. Split it into smaller files.")


def files_under(path: Path) -> Iterator[tuple[str, Path]]:
    """A folder's files, named from the folder down, or else the one file. Links to folders are not followed."""
    if not path.is_dir():
        yield path.name, path
        return
    top = path.resolve().name
    for folder, _, names in os.walk(path):
        for file in (Path(folder, name) for name in names):
            if file.is_file():
                yield str(top / file.relative_to(path)), file


@contextmanager
def open_members(sources: Iterable[Source], limits: Limits | None = None) -> Iterator[list[Member]]:
    """The files among (name, path or seekable stream) pairs, by path. Raises ArchiveError.

    A ZIP counts as a folder of its own name. One inside another is left closed.
    """
    limits = limits or Limits()
    members: list[Member] = []
    total = 0
    with ExitStack() as stack:
        for name, file in sources:
            for member in _members(_tidy(name), file, stack, limits):
                members.append(member)
                total += member.size
                if len(members) > limits.files:
                    raise ArchiveError(f"That is more than {limits.files:,} files.")
                if member.size > limits.file_bytes:
                    raise ArchiveError(f"{member.path.name} is larger than {limits.file_bytes // 2**20:,} MB.")
                if total > limits.total_bytes:
                    raise ArchiveError(f"The files come to more than {limits.total_bytes // 2**20:,} MB.")
        yield sorted(members, key=lambda member: member.path)


def _members(path: PurePosixPath, file: Path | IO[bytes], stack: ExitStack, limits: Limits) -> Iterator[Member]:
    try:
        size = file.stat().st_size if isinstance(file, Path) else file.seek(0, os.SEEK_END)
        loose = Member(path, size, partial(_read_loose, file))
        if path.suffix.lower() != ".zip" or loose.is_clutter:
            yield loose
            return
        stream = stack.enter_context(file.open("rb")) if isinstance(file, Path) else file
        _check_list(stream, size, limits)
        archive = stack.enter_context(zipfile.ZipFile(stream))
    except ArchiveError:
        raise
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise ArchiveError(f"{path.name} is not a whole ZIP file.") from error
    except OSError as error:
        raise ArchiveError(f"{path.name} cannot be opened: {error.strerror}.") from error
    unmarked = [entry for entry in archive.infolist() if not entry.flag_bits & _UTF8_FLAG]
    names = iter(_decoded([entry.orig_filename.encode("cp437").replace(b"\n", b" ") for entry in unmarked]))
    for entry in archive.infolist():
        name = entry.filename if entry.flag_bits & _UTF8_FLAG else next(names)
        if name.endswith(("/", "\\")):
            continue
        if entry.flag_bits & _ENCRYPTED_FLAG:
            raise ArchiveError(f"{path.name} has a password. Unpack it, and use the folder.")
        if entry.compress_type not in _METHODS:
            raise ArchiveError(f"{path.name} is packed by an unusual method. Unpack it, and use the folder.")
        yield Member(path.parent / path.stem / _tidy(name), entry.file_size, partial(_read_packed, archive, entry))


def _check_list(stream: IO[bytes], size: int, limits: Limits) -> None:
    """Python makes an object of every entry in a ZIP's list before it can be asked how many there are."""
    module: Any = zipfile
    listed = end[module._ECD_SIZE] if (end := module._EndRecData(stream)) else 0
    most = 2 * limits.files + 3000  # Folders are entries too, and the last file may be a ZIP with a list of its own.
    stream.seek(max(0, size - listed - 2**17))
    if listed > most * _ENTRY_BYTES or sum(chunk.count(_ENTRY) for chunk in chunks_of(stream)) > most:
        raise ArchiveError(f"That is more than {limits.files:,} files.")


def _read_loose(file: Path | IO[bytes]) -> bytes:
    if isinstance(file, Path):
        return file.read_bytes()
    file.seek(0)
    return file.read()


def _read_packed(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)  # Never more than it declared, and its checksum is still tested.


def _decoded(names: list[bytes]) -> list[str]:
    """Unmarked names are UTF-8 from macOS and Linux, Shift JIS from Japanese Windows, or in ZIP's own code page."""
    return str(from_bytes(b"\n".join(names), cp_isolation=["utf_8", "cp932", "cp437"], threshold=1).best()).split("\n")


def _tidy(name: str) -> PurePosixPath:
    # macOS stores が as か and a separate mark.
    visible = "".join(letter if letter.isprintable() else " " for letter in unicodedata.normalize("NFC", name))
    parts = [part for part in visible.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return PurePosixPath(*parts or ["untitled"])
