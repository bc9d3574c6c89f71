"""Adding pictures to a project."""

import hashlib
from typing import IO, Any, BinaryIO, cast

import numpy as np
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from animestudio.files import clean_name
from animestudio.pictures.models import Picture
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from animestudio.projects.models import Project

THUMBNAIL_SIDE = 480


def add_picture(project: Project, file: IO[bytes], name: str) -> Picture:
    """Keep a seekable file in the project, or return the picture that already has its content.

    Raises PictureError, having stored nothing, if the file is not a usable picture.
    """
    name = clean_name(name)
    content: File[Any] = File(file, name)
    digest = hashlib.sha256()
    for chunk in content.chunks():
        digest.update(chunk)
    if existing := project.pictures.filter(sha256=digest.hexdigest()).first():
        return existing

    image = Image.fromarray(read_picture(cast(BinaryIO, file), name))
    details = {"name": name, "width": image.width, "height": image.height}
    picture = Picture(sha256=digest.hexdigest())
    # Files first: a crash may leave a file with no row, but never a row with no file.
    if not default_storage.exists(picture.stored_file):
        default_storage.save(picture.stored_file, content)
    if not default_storage.exists(picture.stored_thumbnail):
        image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.LANCZOS)
        default_storage.save(picture.stored_thumbnail, ContentFile(png_bytes(np.asarray(image))))
    return project.pictures.get_or_create(sha256=picture.sha256, defaults=details)[0]
