"""Writing and naming files."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Write a file that only this user can read, so that a crash leaves either all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(dir=path.parent, suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(handle)
        try:
            Path(partial).replace(path)
        except PermissionError:
            # Windows cannot replace a file that is being read. Those that are written twice are named by their content.
            if not path.exists():
                raise
    finally:
        Path(partial).unlink(missing_ok=True)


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
