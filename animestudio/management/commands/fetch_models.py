from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from animestudio.hub import USUAL, VARIABLE, BackboneError, copy_model


class Command(BaseCommand):
    help = "Fetch the pretrained models into a folder, for machines that have no internet."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="the folder to fill")
        parser.add_argument("--only", nargs="+", type=str.lower, choices=list(USUAL), help="default: all")
        parser.add_argument("--backbone", metavar="NAME", help=f"in place of {USUAL['backbone'].name}")
        parser.add_argument("--wd", metavar="NAME", help=f"in place of {USUAL['wd'].name}")

    def handle(self, *, folder: Path, only: list[str] | None, **options: Any) -> None:
        failed = []
        for use in [use for use in USUAL if not only or use in only or options.get(use)]:
            try:
                self.stdout.write(f"{use}: {copy_model(options.get(use) or USUAL[use].name, USUAL[use].files, folder)}")
            except BackboneError as error:
                self.stderr.write(f"{use}: {error}")
                failed.append(use)
            except OSError as error:
                raise CommandError(f"Cannot write to {folder}: {error.strerror}.") from None
        if failed:
            raise CommandError(f"Not fetched: {', '.join(failed)}. Run this again for them; the rest are kept.")
        self.stdout.write(f"Copy {folder} to each machine, and name it in {VARIABLE}.")
