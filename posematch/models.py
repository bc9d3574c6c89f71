from django.db import models

from animestudio.bin.models import Binnable, in_bin_index
from animestudio.database import PlainJSONField
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project

VERSION = 1


class OwnSkeleton(Binnable):
    """A skeleton that a project has defined or imported. Its points never change once a figure uses it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="skeletons")
    version = models.PositiveSmallIntegerField(default=VERSION)
    name = models.CharField(max_length=100)
    points = PlainJSONField()  # names, in the order of clicking
    bones = PlainJSONField()  # pairs of places in `points`
    guide = PlainJSONField()  # [x, y] for each point
    # Until a whole figure has been landmarked, the guide is only a diagram of the bones.
    guide_is_drawn = models.BooleanField(default=False)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def key(self) -> str:
        return f"own{self.pk}"


class Figure(Binnable):
    """The landmarks of one figure. Those imported without their picture keep its name and size until it comes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="figures")
    key = models.CharField(max_length=40)  # Chosen by whoever makes it, so that a save can be sent twice.
    version = models.PositiveSmallIntegerField(default=VERSION)
    picture = models.ForeignKey(Picture, models.CASCADE, null=True, related_name="figures")
    name = models.CharField(max_length=200)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    skeleton = models.CharField(max_length=30)
    points = PlainJSONField()  # [x, y, flag] for each, as in `engine/skeletons.py`
    crop = PlainJSONField(null=True)  # left, top, right, bottom
    character = models.CharField(max_length=100, blank=True)
    proposed = models.BooleanField(default=False)

    # Each process's index catches up from the last revision that it saw, so a removed figure leaves its row.
    revision = models.BigIntegerField()
    removed = models.BooleanField(default=False)

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_figure_for_a_key")]
        indexes = [
            models.Index(fields=["project", "revision"]),
            models.Index(fields=["project", "name"]),
            in_bin_index(),
        ]

    def __str__(self) -> str:
        return self.name
