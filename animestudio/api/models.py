from typing import Any

from django.conf import settings
from django.db import models
from django.dispatch import receiver

from animestudio.projects.models import Project
from animestudio.projects.signals import password_was_reset


class Token(models.Model):
    """Lets a program act as one person."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    # Only the hash is kept, so that a copy of the database holds no working tokens.
    secret_hash = models.CharField(max_length=64, unique=True)
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="+")  # None is all theirs.
    read_only = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    used = models.DateTimeField(null=True)  # to the minute

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


@receiver(password_was_reset)
def revoke_all(**sent: Any) -> None:
    """Whoever had the old password may have made them."""
    Token.objects.filter(user=sent["user"]).delete()
