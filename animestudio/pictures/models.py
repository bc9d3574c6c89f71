from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from animestudio.bin.models import Binnable, in_bin_index
from animestudio.projects.models import Project
from animestudio.storage import storage

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Picture(Binnable):
    """An uploaded file, never changed. Projects that hold the same file share one copy of it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pictures")
    name = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="one_copy_in_a_project")]
        # The first lists and counts those outside the bin without reading their rows.
        indexes = [models.Index(fields=["project", "id", "deletion"], name="pictures_in_order"), in_bin_index()]

    def __str__(self) -> str:
        return self.name

    def pixels(self) -> "NDArray[np.uint8]":
        """Decode the file to (height, width, 4) straight-alpha RGBA."""
        from animestudio.pictures.reader import read_picture  # Every command imports the models; few need NumPy.

        with storage().fetch(self.stored_file).open("rb") as stream:
            return read_picture(stream, self.name)

    @property
    def stored_file(self) -> str:
        return f"pictures/{self.sha256[:2]}/{self.sha256}"

    @property
    def stored_thumbnail(self) -> str:
        return f"thumbnails/{self.sha256[:2]}/{self.sha256}.png"

    @property
    def file_url(self) -> str:
        """The file as it was uploaded, as a download."""
        return reverse("pictures:file", args=[self.project_id, self.sha256])

    @property
    def image_url(self) -> str:
        """`pixels()` as a PNG with no colour profile, which any browser shows exactly."""
        return reverse("pictures:image", args=[self.project_id, self.sha256])

    @property
    def thumbnail_url(self) -> str:
        return reverse("pictures:thumbnail", args=[self.project_id, self.sha256])
