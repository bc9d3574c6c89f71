"""Files in an S3 bucket.

This uses boto3's client, which threads can share. django-storages builds a session for each thread, and under ASGI
every request is a new thread.
"""

import io
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings

from animestudio.files import StorageError, chunks_of, write_atomically
from animestudio.storage.disk import Disk, Stored, Workplace, files_in, note_use

_KEEPING_S = 5
_ONE_REQUEST_BYTES = 64 * 2**20


@cache
def _client() -> Any:
    """Its endpoint, region and keys come from the AWS_ variables."""
    config = Config(
        connect_timeout=5,
        read_timeout=60,
        retries={"mode": "standard"},
        max_pool_connections=32,
        # Many S3 servers do not know the newer checksums. The signature covers the content.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    return boto3.session.Session().client("s3", config=config)


@contextmanager
def _asking(name: str) -> Iterator[Any]:
    try:
        yield _client()
    except ClientError as error:
        if (code := error.response["Error"]["Code"]) in ("NoSuchKey", "404"):
            raise FileNotFoundError(2, "No such file", name) from None
        raise StorageError(f"The file store refused ({code}).") from error
    except BotoCoreError as error:
        raise StorageError(f"The file store did not answer ({type(error).__name__}).") from error


class _Download(io.RawIOBase):
    def __init__(self, name: str, body: Any) -> None:
        self._name, self._body = name, body

    def read(self, size: int = -1) -> bytes:
        with _asking(self._name):
            return bytes(self._body.read(None if size < 0 else size))

    def close(self) -> None:
        self._body.close()


class Bucket(Disk):
    def __init__(self, url: str) -> None:
        self._url, parts = url, urlsplit(url)
        self._bucket, self._prefix = parts.netloc, f"{parts.path.strip('/')}/".lstrip("/")

    def __str__(self) -> str:
        return self._url

    def path(self, name: str) -> Path:
        return Path(settings.CACHE_DIR, "copies", name)

    def save(self, name: str, chunks: Iterable[bytes]) -> None:
        super().save(name, chunks)
        self._upload(self.path(name), name)

    def open(self, name: str) -> BinaryIO:
        with _asking(name) as s3:
            stream: Any = _Download(name, s3.get_object(**self._key(name))["Body"])
        return stream  # type: ignore[no-any-return]

    def fetch(self, name: str) -> Path:
        if not note_use(path := self.path(name)):
            self._download(name, path)
        return path

    def fetch_folder(self, name: str) -> Path:
        for file in self.listing(f"{name}/"):
            self.fetch(file.name)
        return self.path(name)

    @contextmanager
    def working_in(self, name: str, is_ours: Callable[[], bool] = lambda: True) -> Iterator[Workplace]:
        (scratch := settings.CACHE_DIR / "jobs").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as temporary:
            folder, due = Path(temporary), 0.0
            for file in self.listing(f"{name}/"):
                self._download(file.name, folder / file.name.removeprefix(f"{name}/"))
            kept = {path: status.st_mtime_ns for path, status in files_in(folder)}

            def keep(*, now: bool = False) -> None:
                nonlocal due
                if not now and time.monotonic() < due:
                    return
                # In the order of writing, so that an index never arrives before what it lists.
                for written, path in sorted((status.st_mtime_ns, path) for path, status in files_in(folder)):
                    if kept.get(path) != written and path.name != "lock":  # Windows cannot read a held lock.
                        self._upload(path, f"{name}/{path.relative_to(folder).as_posix()}")
                        kept[path] = written
                due = time.monotonic() + _KEEPING_S

            try:
                yield Workplace(folder, keep)
            finally:
                if is_ours():
                    keep(now=True)

    def listing(self, prefix: str) -> Iterator[Stored]:
        with _asking(prefix) as s3:
            pages = s3.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=self._prefix + prefix)
            for entry in (entry for page in pages for entry in page.get("Contents", ())):
                yield Stored(entry["Key"].removeprefix(self._prefix), entry["Size"], entry["LastModified"].timestamp())

    def changed(self, name: str) -> float:
        with _asking(name) as s3:
            return float(s3.head_object(**self._key(name))["LastModified"].timestamp())

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), _asking(name) as s3:
            s3.delete_object(**self._key(name))
        self.drop_copy(name)

    def drop_copy(self, name: str) -> None:
        super().delete(name)

    def serve(self, studio: str) -> None:
        mark = settings.HOME / "copies-of"
        if not mark.exists() or mark.read_text() != studio:
            shutil.rmtree(self.path(""), ignore_errors=True)
            mark.write_text(studio)

    def recall(self, path: Path) -> bool:
        if not note_use(path):
            with suppress(FileNotFoundError):
                self._download(_shared_name(path), path)
        return path.exists()

    def share(self, path: Path) -> None:
        self._upload(path, _shared_name(path))

    def _key(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + name}

    def _download(self, name: str, path: Path) -> None:
        with closing(self.open(name)) as stream:
            write_atomically(path, chunks_of(stream))

    def _upload(self, path: Path, name: str) -> None:
        with path.open("rb") as stream, _asking(name) as s3:
            if path.stat().st_size <= _ONE_REQUEST_BYTES:
                s3.put_object(Body=stream.read(), **self._key(name))
            else:
                s3.upload_fileobj(stream, **self._key(name))


def _shared_name(path: Path) -> str:
    return f"cache/{path.relative_to(settings.CACHE_DIR).as_posix()}"
