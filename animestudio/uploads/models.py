from django.db import models

from animestudio.projects.models import Project


class Parcel(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="parcels")
    name = models.UUIDField()  # Chosen by the sender, so that a piece can be sent twice.
    size = models.PositiveBigIntegerField(default=0)  # of the pieces that have arrived
    changed = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_parcel_of_a_name")]

    def __str__(self) -> str:
        return str(self.name)

    @property
    def stored_folder(self) -> str:
        """Each piece is named by its place in the parcel."""
        return f"uploads/{self.project_id}/{self.name}/"
