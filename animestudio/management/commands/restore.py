from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from animestudio.management.bars import progress_bar
from animestudio.upkeep.backups import restore
from animestudio.upkeep.opening import explained, sole_use


class Command(BaseCommand):
    help = "Put a backup into an empty studio, of either kind. Nothing that exists is overwritten."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("backup", type=Path, help="a file that the command backup wrote")

    def handle(self, *, backup: Path, verbosity: int, **options: Any) -> None:
        with explained(), sole_use(), progress_bar(verbosity, "B") as progress:
            restore(backup, progress)
        if verbosity:
            self.stdout.write("Restored. Start the studio, and sign in again.")
