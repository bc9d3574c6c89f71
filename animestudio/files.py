"""Writing and naming files."""

import filecmp
import os
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: Path, mode: int = 0o666, *, sync: bool = True) -> Iterator[IO[bytes]]:
    """A stream that becomes `path` if the block ends well, so that a crash leaves either all of the file or none.

    Without `sync` it does not wait for the disk, and a power cut may leave the file empty.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{secrets.token_hex(8)}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            yield stream
            if sync:
                stream.flush()
                os.fsync(stream.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(new: Path, old: Path) -> None:
    """Windows refuses while the old file is being read, which a page does only for a moment."""
    for _ in range(40):
        try:
            new.replace(old)
        except PermissionError:
            if old.exists() and filecmp.cmp(new, old, shallow=False):
                return
            time.sleep(0.05)
        else:
            return
    new.replace(old)


def write_whole(path: Path, content: bytes, *, sync: bool = True) -> None:
    with replacing(path, sync=sync) as stream:
        stream.write(content)


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Write one of the studio's own files, which only this user can read."""
    with replacing(path, 0o600) as stream:
        stream.writelines(chunks)


def chunks_of(source: IO[bytes] | Path) -> Iterator[bytes]:
    if isinstance(source, Path):
        with source.open("rb") as stream:
            yield from chunks_of(stream)
    else:
        yield from iter(lambda: source.read(2**20), b"")


def clean_name(name: str, limit: int = 200) -> str:
    """Make a user's text safe to show and to offer as a file name, keeping its end, where the frame number is."""
    visible = "".join(letter if letter.isprintable() else " " for letter in name)
    return visible.replace("/", "_").replace("\\", "_").strip()[-limit:] or "untitled"


class StorageError(Exception):
    """The file store failed. Not an OSError, which callers take to be the fault of one file."""
