from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from animestudio.management.bars import progress_bar
from animestudio.upkeep.backups import back_up
from animestudio.upkeep.opening import explained


class Command(BaseCommand):
    help = "Write the whole studio to one file. It can go on running meanwhile."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("to", type=Path, help="a new .zip file, or a folder in which to make one named by the time")

    def handle(self, *, to: Path, verbosity: int, **options: Any) -> None:
        # Only the last folder is made, so that a disk which is not mounted is noticed.
        if not to.parent.is_dir():
            raise CommandError(f"There is no folder {to.parent}.")
        if to.is_dir() or not (to.exists() or to.suffix.lower() == ".zip"):
            to /= f"studio-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}.zip"
        if to.exists():
            raise CommandError(f"{to} exists already. Choose another name.")
        with explained(), progress_bar(verbosity, "B") as progress:
            written = back_up(to, progress)
        if verbosity:
            self.stdout.write(f"Wrote the database and {written.files:,} files to {to}")
        if missing := written.missing:
            raise CommandError(f"The studio has lost {len(missing):,} of its files, such as {missing[0]}.")
