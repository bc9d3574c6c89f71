from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("pictures", "0004_in_bin_index"),
        ("projects", "0004_resets_and_guesses"),
        ("tagging", "0003_covering_indexes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("deletion__isnull", False)), fields=["deletion"], name="entry_in_bin"
            ),
        ),
    ]
