import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("interp", "0002_flows_from"),
    ]

    operations = [
        migrations.AddField(
            model_name="span",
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
    ]
