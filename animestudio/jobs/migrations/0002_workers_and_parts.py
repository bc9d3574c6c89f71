import django.db.models.deletion
import django.db.models.manager
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("crew", models.CharField(max_length=16)),
                ("place", models.PositiveSmallIntegerField()),
                ("name", models.CharField(max_length=40)),
                ("machine", models.CharField(max_length=255)),
                ("queue", models.CharField(max_length=10)),
                ("device", models.CharField(blank=True, max_length=100)),
                ("seen", models.DateTimeField()),
            ],
            options={
                "ordering": ["machine", "queue", "pk"],
            },
        ),
        migrations.AlterModelManagers(
            name="job",
            managers=[
                ("listed", django.db.models.manager.Manager()),
            ],
        ),
        migrations.RemoveField(
            model_name="job",
            name="lease_ends",
        ),
        migrations.AddField(
            model_name="job",
            name="whole",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.job"
            ),
        ),
    ]
