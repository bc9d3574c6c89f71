import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("footage", "0001_initial"),
        ("projects", "0003_bin"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="footagefile",
            name="one_footage_file_of_a_name",
        ),
        migrations.AddField(
            model_name="filmmodel",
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
            model_name="footagefile",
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
            model_name="tuning",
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
        migrations.AddConstraint(
            model_name="footagefile",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deletion", None)), fields=("project", "name"), name="one_footage_file_of_a_name"
            ),
        ),
    ]
