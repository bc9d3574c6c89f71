from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("pictures", "0003_covering_indexes"),
        ("projects", "0004_resets_and_guesses"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="picture",
            index=models.Index(
                condition=models.Q(("deletion__isnull", False)), fields=["deletion"], name="picture_in_bin"
            ),
        ),
    ]
