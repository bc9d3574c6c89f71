"""Files that no row needs are deleted, so a database must never be run with another studio's files."""

from contextlib import closing

from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from animestudio.refusals import RefusedError
from animestudio.storage import storage
from animestudio.upkeep.models import Identity
from animestudio.upkeep.registry import stored_files

MARK = "studio-id"


def identity() -> Identity:
    return Identity.objects.get_or_create(pk=1)[0]


def mark() -> str | None:
    try:
        with closing(storage().open(MARK)) as stream:
            return stream.read().decode()
    except FileNotFoundError:
        return None


def pair() -> None:
    """Mark new storage as this database's, or check that it is. Raises RefusedError."""
    ours, theirs = identity(), mark()
    if theirs is None and not ours.paired and _could_belong():
        storage().save(MARK, [str(ours).encode()])
    elif theirs != str(ours):
        raise RefusedError(
            f"The files in {storage()} are not this database’s. Check ANIMESTUDIO_HOME, ANIMESTUDIO_DATABASE_URL and "
            "ANIMESTUDIO_S3_URL. A new studio needs an empty folder. To move one, use the commands backup and restore."
        )
    if not ours.paired:
        Identity.objects.update(paired=True)
    storage().serve(str(ours))


def _could_belong() -> bool:
    """Storage with no mark is either empty, or that of a release which made no marks."""
    if picture := Picture.everything.first():
        return any(file.name == picture.stored_file for file in storage().listing("pictures/"))
    return not any(storage().listing("pictures/")) if Project.objects.exists() else is_storage_empty()


def is_storage_empty() -> bool:
    return not any(stored_files()) and not any(storage().listing("cache/"))
