"""The `animestudio` command, which `manage.py` also runs."""

import os

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "animestudio.settings")
    execute_from_command_line()
