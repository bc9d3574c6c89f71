from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("pictures", "0004_in_bin_index"),
        ("posematch", "0002_bin"),
        ("projects", "0004_resets_and_guesses"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="figure",
            index=models.Index(
                condition=models.Q(("deletion__isnull", False)), fields=["deletion"], name="figure_in_bin"
            ),
        ),
    ]
