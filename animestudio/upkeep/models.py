import uuid

from django.db import models


class Identity(models.Model):
    """The one row that says which studio this database is. Its files say the same; see `pairing.py`."""

    name = models.UUIDField(default=uuid.uuid4)
    paired = models.BooleanField(default=False)
    swept = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.name)


class Hold(models.Model):
    """A backup under way. No stored file is deleted until it ends."""

    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Until {self.until}"
