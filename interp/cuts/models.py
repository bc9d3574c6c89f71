from django.conf import settings
from django.db import models
from django.urls import reverse

from animestudio.bin.models import Binnable
from animestudio.database import PlainJSONField
from animestudio.jobs.models import Job
from animestudio.projects.models import Project
from interp.models import Span


class Cut(Binnable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="cuts")
    name = models.CharField(max_length=100)
    document = PlainJSONField(default=dict)  # `Document` in interp/cuts/document.py
    # The picture made for each key that is lined up, by the original, the layer's size and the offset.
    placed = PlainJSONField(default=dict)
    notes = PlainJSONField(default=list)  # what the last import skipped or adjusted
    drawing = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the latest in-betweening
    revision = models.PositiveIntegerField(default=0)
    changed = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-changed", "-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.url("cut")

    def url(self, route: str, *more: object) -> str:
        return reverse(f"cuts:{route}", args=[self.project_id, self.pk, *more])


class Drawn(models.Model):
    """A span's in-betweens as they were drawn. Approvals name these pixels, which another machine might not repeat."""

    cut = models.ForeignKey(Cut, models.CASCADE, related_name="drawn", db_index=False)
    digest = models.CharField(max_length=16)  # `Recipe.digest`
    cels = PlainJSONField(default=list)  # each named by its pixels
    problem = models.TextField(blank=True)  # what kept them from being drawn
    used = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cut", "digest"], name="a_span_is_drawn_once")]

    def __str__(self) -> str:
        return self.digest


def stored_cel(cut_id: int, cel: str) -> str:
    return f"cuts/{cut_id}/{cel}.png"


class Link(models.Model):
    """A span's place in a cut. It outlasts its time on the sheet, so that undo brings its edits back."""

    cut = models.ForeignKey(Cut, models.CASCADE, related_name="links")
    span = models.OneToOneField(Span, models.CASCADE, related_name="link")
    slug = models.CharField(max_length=24)  # the same in every studio that the cut is imported into
    first_key = models.CharField(max_length=24)
    last_key = models.CharField(max_length=24)
    count = models.PositiveSmallIntegerField()  # of in-between marks on the sheet
    on_sheet = models.BooleanField(default=True)
    # The edits as they were before each retake, by the two pictures, and a digest of what the last retake left.
    earlier = PlainJSONField(default=dict)
    carried = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"{self.span} in {self.cut}"


class Kind(models.TextChoices):
    COMMENT = "comment"
    APPROVED = "approved"
    RETAKE = "retake"
    CLEARED = "cleared"


class Remark(models.Model):
    """A comment or a verdict on a drawing. A later verdict stands, and the earlier one stays in the thread."""

    cut = models.ForeignKey(Cut, models.CASCADE, related_name="remarks")
    drawing = models.CharField(max_length=40)  # a key's id, or a link's slug and an in-between's number
    label = models.CharField(max_length=300)  # what the drawing was called then
    seen = models.CharField(max_length=100, blank=True)  # names the pixels that the author was looking at
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField(blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    author = models.CharField(max_length=150)
    created = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.author} on {self.label}"
