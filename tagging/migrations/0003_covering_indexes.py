from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("pictures", "0003_covering_indexes"),
        ("projects", "0004_resets_and_guesses"),
        ("tagging", "0002_bin_and_survey"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="entry",
            name="tag_queue",
        ),
        migrations.RemoveIndex(
            model_name="entry",
            name="tag_progress",
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("waiting", True)),
                fields=["project", "-priority", "picture", "deletion"],
                name="tag_queue",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["project", "reviews", "waiting", "tagged", "deletion"], name="tag_progress"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["project", "picture", "deletion"], name="tag_entries"),
        ),
    ]
