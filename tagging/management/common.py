"""What the two commands share. Neither needs a server or a database."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from animestudio.archives import ArchiveError, Member, files_under
from tagging.engine.basics import Progress, TaggingError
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
            with open_dropped(files_under(images)) as (members, problems), _bar(options["verbosity"]) as progress:
                for problem in problems:
                    self.skipped(problem)
                summary = self.work(members, progress, **options)
        except (TaggingError, ArchiveError) as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot use {error.filename or options['out']}: {error.strerror}.") from None
        if options["verbosity"]:
            self.stdout.write(summary)

    def skipped(self, why: str) -> None:
        self.stderr.write(f"Skipped: {why}")


@contextmanager
def _bar(verbosity: int) -> Iterator[Progress]:
    shape = "{desc} {percentage:3.0f}% {bar} {remaining}"
    with tqdm(disable=not verbosity or None, leave=False, bar_format=shape) as bar:  # None shows it on a terminal only.
        stage = ""

        def show(done: float, total: float, note: str) -> None:
            nonlocal stage
            if note != stage:
                stage = note
                bar.set_description_str(note, refresh=False)
                bar.reset(total or 1)
            bar.update(done - bar.n)

        yield show
