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
from typing import IO

from charset_normalizer import from_bytes

from animestudio.files import StorageError
from animestudio.refusals import RefusedError

_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
# The others that Python knows would unpack a whole block before a read's limit could apply.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}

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
            return self._read()
        except (ArchiveError, StorageError):
            raise
        except Exception as error:  # Decompressors report bad data with every kind of exception.
            cause = error.strerror if isinstance(error, OSError) and error.strerror else "it is damaged"
            raise ArchiveError(f"{self.path.name} cannot be read: {cause}.") from error

    @property
    def is_clutter(self) -> bool:
        """Whether it is hidden, or something that a file manager left behind."""
        return any(part.startswith(".") or part.lower() in _CLUTTER for part in self.path.parts)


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
            for member in _members(_tidy(name), file, stack):
                members.append(member)
                total += member.size
                if len(members) > limits.files:
                    raise ArchiveError(f"That is more than {limits.files:,} files.")
                if member.size > limits.file_bytes:
                    raise ArchiveError(f"{member.path.name} is larger than {limits.file_bytes // 2**20:,} MB.")
                if total > limits.total_bytes:
                    raise ArchiveError(f"The files come to more than {limits.total_bytes // 2**20:,} MB.")
        yield sorted(members, key=lambda member: member.path)


def _members(path: PurePosixPath, file: Path | IO[bytes], stack: ExitStack) -> Iterator[Member]:
    try:
        size = file.stat().st_size if isinstance(file, Path) else file.seek(0, os.SEEK_END)
        loose = Member(path, size, partial(_read_loose, file))
        if path.suffix.lower() != ".zip" or loose.is_clutter:
            yield loose
            return
        archive = stack.enter_context(zipfile.ZipFile(file))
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
