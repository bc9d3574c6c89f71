from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bin", "0001_initial"),
        ("pictures", "0002_bin"),
        ("projects", "0004_resets_and_guesses"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="picture",
            index=models.Index(fields=["project", "id", "deletion"], name="pictures_in_order"),
        ),
    ]
