"""What the two commands share. Neither needs a server or a database."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from animestudio.archives import Member, files_under
from animestudio.management.bars import progress_bar
from animestudio.refusals import RefusedError
from tagging.engine.basics import Progress
from tagging.engine.files.gathering import open_dropped


class PicturesCommand(BaseCommand):
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("images", type=Path, help="a folder or ZIP of pictures")
        parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the pictures’ features here for next time")

    def work(self, members: list[Member], progress: Progress, **options: Any) -> str:
        """Do the command's work, and return a line that sums it up."""
        raise NotImplementedError

    def handle(self, **options: Any) -> None:
        images = options["images"]
        if not images.exists():
            raise CommandError(f"{images} does not exist.")
        try:
            with (
                open_dropped(files_under(images)) as (members, problems),
                progress_bar(options["verbosity"], "") as progress,
            ):
                for problem in problems:
                    self.skipped(problem)
                summary = self.work(members, lambda done, *rest: progress(round(done), *rest), **options)
        except RefusedError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot use {error.filename or options['out']}: {error.strerror}.") from None
        if options["verbosity"]:
            self.stdout.write(summary)

    def skipped(self, why: str) -> None:
        self.stderr.write(f"Skipped: {why}")
