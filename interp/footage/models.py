from django.db import models

from animestudio.bin.models import Binnable
from animestudio.jobs.models import Job
from animestudio.projects.models import Project


class Origin(models.TextChoices):
    PUBLIC = "public", "Public"
    FILE = "file", "From a file"
    TUNED = "tuned", "Fine-tuned"


class FilmModel(Binnable):
    """A model that a project has added. The bundled one has no row, and is the project's while none is chosen."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="film_models")
    name = models.CharField(max_length=100)
    origin = models.CharField(max_length=10, choices=Origin)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    chosen = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "sha256"], name="a_film_model_once_in_a_project"),
            models.UniqueConstraint(fields=["project"], condition=models.Q(chosen=True), name="one_chosen_film_model"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def stored_file(self) -> str:
        return f"film/models/{self.project_id}/{self.sha256}.safetensors"


class FootageFile(Binnable):
    """A video, a ZIP, or one frame of a folder."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="footage")
    group = models.CharField(max_length=300)  # what was dropped: its top folder, or the file itself
    name = models.CharField(max_length=1000)  # its path from there
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=models.Q(deletion=None), name="one_footage_file_of_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def stored_file(self) -> str:
        return f"film/footage/{self.project_id}/{self.sha256}"


class Tuning(Binnable):
    """One run of fine-tuning. Its triplets, checkpoint, curves and samples are in its folder."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tunings")
    name = models.CharField(max_length=100)
    start_name = models.CharField(max_length=100)
    minutes = models.FloatField()
    perceptual = models.BooleanField()
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    result = models.ForeignKey(FilmModel, models.SET_NULL, null=True, related_name="tunings")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def stored_folder(self) -> str:
        return f"film/tunings/{self.pk}"

    @property
    def stored_start(self) -> str:
        """Its own copy of the model that it began with, so that removing that one does not stop it."""
        return f"{self.stored_folder}/start.safetensors"
