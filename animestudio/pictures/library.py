"""Adding pictures to a project, and deleting them."""

import hashlib
import io
from collections.abc import Sequence
from typing import IO, Any, BinaryIO, cast

import numpy as np
from django.contrib.auth.models import User
from numpy.typing import NDArray
from PIL import Image

from animestudio.bin.moving import BinError, put_in_bin, restore
from animestudio.files import chunks_of, clean_name
from animestudio.pictures.models import Picture
from animestudio.pictures.reader import read_picture
from animestudio.pictures.signals import asking_for_uses
from animestudio.pictures.writer import png_bytes
from animestudio.projects.models import Project
from animestudio.projects.turns import turn_in
from animestudio.storage import storage
from animestudio.words import counted

THUMBNAIL_SIDE = 480


def add_picture(project: Project, file: IO[bytes], name: str) -> Picture:
    """Keep a seekable file in the project, or return the picture that already has its content.

    Raises PictureError, having stored nothing, if the file is not a usable picture.
    """
    name = clean_name(name)
    file.seek(0)
    picture = Picture(project=project, sha256=hashlib.file_digest(cast(Any, file), "sha256").hexdigest())
    same = Picture.everything.filter(project=project, sha256=picture.sha256)
    if existing := same.filter(deletion=None).first():
        return existing

    image = Image.fromarray(read_picture(cast(BinaryIO, file), name))
    picture.name, picture.width, picture.height = name, image.width, image.height
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.LANCZOS)
    file.seek(0)
    # Even if they are there already, since a file that no row has needed may be about to be swept away.
    storage().save(picture.stored_file, chunks_of(file))
    storage().save(picture.stored_thumbnail, [png_bytes(np.asarray(image))])
    with turn_in(project.pk):
        if not (existing := same.first()):
            picture.save()
        elif existing.deletion:
            restore(project, existing.deletion)
    return same.get() if existing else picture


def add_pixels(project: Project, pixels: NDArray[np.uint8], name: str) -> Picture:
    """Keep what the studio itself has drawn, as a PNG."""
    return add_picture(project, io.BytesIO(png_bytes(pixels)), name)


def delete_pictures(project: Project, user: User | None, pictures: Sequence[Picture]) -> None:
    """Each goes to the bin with its tags and landmarks. Any that something needs stay, and BinError then says so."""
    with turn_in(project.pk):
        answers: Any = asking_for_uses.send(Project, project=project)
        uses = {sha256: use for _, found in answers for sha256, use in found}
        for picture in (picture for picture in pictures if picture.sha256 not in uses):
            put_in_bin(project, user, "Picture", picture.name, project.pictures.filter(pk=picture.pk))
    if kept := [picture for picture in pictures if picture.sha256 in uses]:
        said = [f"{kept[0].name} was not deleted, since {uses[kept[0].sha256]} needs it."]
        if others := len(kept) - 1:
            said.append(f"Kept {counted(others, 'other')} in use too.")
        if moved := len(pictures) - len(kept):
            said.append(f"Moved {counted(moved, 'picture')} to the bin.")
        raise BinError(" ".join(said))
