from pathlib import Path
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def _name_the_surveys(apps: Any, _: Any) -> None:
    """Each project had one survey, in its own folder on the studio's disk."""
    for desk in apps.get_model("tagging", "Desk").objects.all():
        if Path(settings.MEDIA_ROOT, folder := f"tagging/{desk.pk}", "atlas.safetensors").exists():
            desk.survey = folder
            desk.save()


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("tagging", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="desk",
            name="survey",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="dispute",
            name="deletion",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="bin.deletion",
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="deletion",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="bin.deletion",
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="deletion",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="bin.deletion",
            ),
        ),
        migrations.RunPython(_name_the_surveys, migrations.RunPython.noop),
    ]
