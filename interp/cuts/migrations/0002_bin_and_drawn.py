from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import animestudio.database


def _rename_batches(apps: Any, _: Any) -> None:
    """Their files were in the cache, so an import that had not finished now asks for them to be dropped again."""
    for job in apps.get_model("jobs", "Job")._base_manager.filter(kind="cuts.import"):
        job.params["parcel"] = job.params.pop("batch", None)
        job.save(update_fields=["params"])


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("cuts", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="cut",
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
        migrations.CreateModel(
            name="Drawn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=16)),
                ("cels", animestudio.database.PlainJSONField(default=list)),
                ("problem", models.TextField(blank=True)),
                ("used", models.DateTimeField(auto_now_add=True)),
                (
                    "cut",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="drawn", to="cuts.cut"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("cut", "digest"), name="a_span_is_drawn_once")],
            },
        ),
        migrations.RunPython(_rename_batches, migrations.RunPython.noop),
    ]
