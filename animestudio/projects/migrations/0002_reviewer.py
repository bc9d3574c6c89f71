"""The reviewer goes between the viewer and the editor, so stored editors and owners move up by one."""

from typing import Any

from django.db import migrations, models

_ROLES = [(1, "Viewer"), (2, "Reviewer"), (3, "Editor"), (4, "Owner")]


def _shift(by: int) -> Any:
    def shift(apps: Any, _: Any) -> None:
        for name in ("Membership", "Invitation"):
            apps.get_model("projects", name).objects.filter(role__gte=2).update(role=models.F("role") + by)

    return shift


class Migration(migrations.Migration):
    dependencies = [("projects", "0001_initial")]

    operations = [
        migrations.AlterField("invitation", "role", models.PositiveSmallIntegerField(choices=_ROLES)),
        migrations.AlterField("membership", "role", models.PositiveSmallIntegerField(choices=_ROLES)),
        migrations.RunPython(_shift(1), _shift(-1)),
    ]
