"""The `animestudio` command, which `manage.py` also runs."""

import atexit
import gc
import os

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "animestudio.settings")
    # Idle BLAS threads spin for a long while by default, on the cores that the engine needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Loading the libraries makes many objects that live to the end, and looking through them finds no garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    execute_from_command_line()
