"""Files in the data folder. `Bucket` keeps the same promises, with this machine's copies in the cache."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from django.conf import settings

from animestudio.files import write_atomically


class Stored(NamedTuple):
    name: str
    size: int
    changed: float  # seconds since 1970


class Workplace(NamedTuple):
    folder: Path
    keep: Callable[[], None]  # Stores what has been written there since last time. Cheap enough to call often.


class Disk:
    def __str__(self) -> str:
        return str(settings.MEDIA_ROOT)

    def path(self, name: str) -> Path:
        """Where this machine has the file, once it has been fetched."""
        return Path(settings.MEDIA_ROOT, name)

    def save(self, name: str, chunks: Iterable[bytes]) -> None:
        """Whole, or not at all."""
        write_atomically(self.path(name), chunks)

    def open(self, name: str) -> BinaryIO:
        """The file as it is now, to read from start to end. Raises FileNotFoundError."""
        return self.path(name).open("rb")

    def fetch(self, name: str) -> Path:
        """A file that never changes, on this machine. Raises FileNotFoundError."""
        (path := self.path(name)).stat()
        return path

    def fetch_folder(self, name: str) -> Path:
        """A folder whose files never change, on this machine."""
        return self.path(name)

    @contextmanager
    def working_in(self, name: str, is_ours: Callable[[], bool] = lambda: True) -> Iterator[Workplace]:
        """A stored folder to read and write, as training does. What is in it at the end is kept, however that comes,
        unless the work has been given to another machine.
        """
        self.path(name).mkdir(parents=True, exist_ok=True)
        yield Workplace(self.path(name), lambda: None)

    def listing(self, prefix: str) -> Iterator[Stored]:
        """The files in a folder, such as `pictures/`, and in all beneath it."""
        for path, status in files_in(self.path(prefix)):
            yield Stored(path.relative_to(self.path("")).as_posix(), status.st_size, status.st_mtime)

    def changed(self, name: str) -> float:
        """Raises FileNotFoundError."""
        return self.path(name).stat().st_mtime

    def delete(self, name: str) -> None:
        with suppress(PermissionError):  # Windows, while it is being read. A later sweep takes it.
            self.path(name).unlink(missing_ok=True)

    def drop_copy(self, name: str) -> None:
        """Free this machine's disk of a file that is stored elsewhere."""

    def serve(self, studio: str) -> None:
        """Forget copies of any other studio's files, which may have the same names."""

    def recall(self, path: Path) -> bool:
        """Whether a file of the cache is there, having taken it from any other machine that has shared it."""
        return note_use(path)

    def share(self, path: Path) -> None:
        """Let other machines recall a file of the cache."""


def note_use(path: Path) -> bool:
    """Whether the file exists. The cache is trimmed by time of access, which most systems keep only roughly."""
    try:
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
    except FileNotFoundError:
        return False
    return True


def files_in(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with suppress(FileNotFoundError):
                yield path, path.stat()
