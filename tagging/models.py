"""People's decisions live here. A model's suggestions never do: they are files beside the model."""

import secrets

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from animestudio.bin.models import Binnable, in_bin_index
from animestudio.database import PlainJSONField
from animestudio.jobs.models import Job
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from tagging.engine.names import LONGEST, Category

# In a survey's stored folder, and in a model's.
ATLAS, SUGGESTIONS = "atlas.safetensors", "suggestions.safetensors"
LESSON, SEEN = "lesson.safetensors", "seen.safetensors"


def stamp() -> int:
    """A number that is new each time, by which caches know that something has changed."""
    return secrets.randbits(62)  # Not the time, which on Windows stands still for 16 ms.


class Desk(models.Model):
    """A project's tagging settings."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="tag_desk")
    vocabulary = models.BigIntegerField(default=stamp)
    version = models.ForeignKey("Version", models.SET_NULL, null=True, related_name="+")  # the one in use
    second_opinions = models.PositiveSmallIntegerField(default=0)  # percent of reviewed pictures
    offers_sample = models.BooleanField(default=False)
    survey = models.CharField(max_length=100, blank=True)  # the stored folder of the latest suggestions and atlas

    def __str__(self) -> str:
        return f"Tags of {self.project}"


class Tag(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=LONGEST)
    category = models.CharField(max_length=10, default=Category.GENERAL.value)
    created = models.DateTimeField(default=timezone.now)
    retired = models.BooleanField(default=False)  # merged away or deleted, but kept so that this can be reverted
    count = models.PositiveIntegerField(default=0)  # pictures that have it directly
    decided = models.BigIntegerField(default=stamp)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=models.Q(retired=False), name="one_tag_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name


class Link(models.Model):
    child = models.ForeignKey(Tag, models.CASCADE, related_name="+", db_index=False)
    parent = models.ForeignKey(Tag, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["child", "parent"], name="one_link_a_pair")]

    def __str__(self) -> str:
        return f"{self.child} → {self.parent}"


class Alias(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=LONGEST)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_alias_a_name")]

    def __str__(self) -> str:
        return self.name


class Dismissal(models.Model):
    """A tag for which no parent is to be proposed again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=LONGEST)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_dismissal_a_name")]

    def __str__(self) -> str:
        return self.name


class Entry(Binnable):
    """A picture's place in the review queue."""

    picture = models.OneToOneField(Picture, models.CASCADE, primary_key=True, related_name="tag_entry")
    project = models.ForeignKey(Project, models.CASCADE, related_name="tag_entries")
    tagged = models.DateTimeField(null=True)  # when someone last gave it all its tags, by review or import
    reviews = models.PositiveSmallIntegerField(default=0)
    reviewer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)  # the latest
    waiting = models.BooleanField(default=True)
    priority = models.FloatField(default=0)
    holder = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    held_until = models.DateTimeField(null=True)
    split = models.PositiveSmallIntegerField(default=0)  # Set once, so that no model trains on another's test.

    class Meta:
        # Each ends with the bin's column, so that it answers a count alone.
        indexes = [
            models.Index(
                fields=["project", "-priority", "picture", "deletion"],
                condition=models.Q(waiting=True),
                name="tag_queue",
            ),
            models.Index(fields=["project", "reviews", "waiting", "tagged", "deletion"], name="tag_progress"),
            models.Index(fields=["project", "picture", "deletion"], name="tag_entries"),
            in_bin_index(),
        ]

    def __str__(self) -> str:
        return str(self.picture)


class Decision(models.Model):
    """The team's present word on whether a picture has a tag. Ancestors are implied, never stored for it."""

    picture = models.ForeignKey(Picture, models.CASCADE, related_name="+", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+", db_index=False)
    verdict = models.SmallIntegerField()  # 1 or -1

    class Meta:
        constraints = [models.UniqueConstraint(fields=["picture", "tag"], name="one_decision_a_pair")]
        indexes = [models.Index(fields=["tag", "verdict", "picture"], name="tag_pictures")]

    def __str__(self) -> str:
        return f"{self.tag} on {self.picture}"


class Kind(models.TextChoices):
    REVIEW = "review"
    GRID = "grid"
    CHECK = "check"
    IMPORT = "import"
    HIERARCHY = "hierarchy"
    REVERT = "revert"


class Change(models.Model):
    """One act in the history."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tag_changes")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    summary = models.CharField(max_length=400)
    created = models.DateTimeField(default=timezone.now)
    undo = PlainJSONField(default=dict)  # what reverting must put back, besides the steps
    reverted = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.summary


class Step(models.Model):
    """What a change did to one decision. 0 is undecided."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="steps")
    picture = models.ForeignKey(Picture, models.CASCADE, related_name="+")
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+", db_index=False)
    before = models.SmallIntegerField()
    after = models.SmallIntegerField()

    def __str__(self) -> str:
        return f"{self.tag} on {self.picture}"


class Review(models.Model):
    """The tallies of one person's look at one picture."""

    change = models.OneToOneField(Change, models.CASCADE, primary_key=True, related_name="review")
    project = models.ForeignKey(Project, models.CASCADE, related_name="tag_reviews", db_index=False)
    picture = models.ForeignKey(Picture, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    day = models.DateField()
    seconds = models.FloatField()
    suggested = models.PositiveIntegerField()
    accepted = models.PositiveIntegerField()
    # For a second opinion: the tags that both gave, and those that only one gave.
    agreed = models.PositiveIntegerField(default=0)
    differed = models.PositiveIntegerField(default=0)

    class Meta:
        # It covers the dashboard's sums, which then need no sort.
        indexes = [
            models.Index(
                fields=["project", "user", "day", "seconds", "suggested", "accepted", "agreed", "differed"],
                name="tag_tallies",
            )
        ]

    def __str__(self) -> str:
        return f"Review of {self.picture}"


class Dispute(Binnable):
    """A second opinion that differs. The decision stands, but is not trained on, until someone settles it."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="disputes")
    project = models.ForeignKey(Project, models.CASCADE, related_name="tag_disputes")
    picture = models.ForeignKey(Picture, models.CASCADE, related_name="+")
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+")
    first = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    second_says = models.BooleanField()
    settled_by = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="settled")

    def __str__(self) -> str:
        return f"{self.tag} on {self.picture}"


class Doubt(models.Model):
    """A tag that the model in use thinks is wrong or missing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tag_doubts")
    picture = models.ForeignKey(Picture, models.CASCADE, related_name="+")
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+")
    missing = models.BooleanField()
    probability = models.FloatField()
    weight = models.FloatField()  # how sure the model is
    settled_by = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="checked")

    def __str__(self) -> str:
        return f"{self.tag} on {self.picture}"


class Version(Binnable):
    """One of a project's taggers: trained here, or a WD tagger."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="taggers")
    number = models.PositiveIntegerField()
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    created = models.DateTimeField(auto_now_add=True)
    wd = models.CharField(max_length=500, blank=True)  # a hub name or folder
    options = PlainJSONField(default=dict)  # `TrainingForm`
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    curve = PlainJSONField(default=list)
    report = PlainJSONField(null=True)  # None until it is trained
    taught = models.PositiveIntegerField(default=0)  # pictures
    overall = PlainJSONField(default=dict)  # the report's headline, for lists

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_tagger_a_number")]

    def __str__(self) -> str:
        return f"Model {self.number}"

    @property
    def stored_folder(self) -> str:
        return f"tagging/{self.project_id}/{self.pk}"

    @property
    def ready(self) -> bool:
        return bool(self.wd or self.taught)
