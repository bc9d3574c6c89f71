from collections.abc import Iterator

from animestudio.pictures.models import Picture
from animestudio.upkeep import keeps


@keeps("pictures/", "thumbnails/")
def pictures() -> Iterator[str]:
    for picture in Picture.everything.order_by().only("sha256").iterator():
        yield from (picture.stored_file, picture.stored_thumbnail)
