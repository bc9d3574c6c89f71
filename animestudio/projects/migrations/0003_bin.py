from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0002_reviewer"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="bin_moves",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="project",
            name="deleted",
            field=models.DateTimeField(null=True),
        ),
    ]
