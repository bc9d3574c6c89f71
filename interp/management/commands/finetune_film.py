from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from animestudio.archives import files_under
from animestudio.management.bars import progress_bar
from animestudio.refusals import RefusedError
from interp.film import weights
from interp.film.dataset import Dataset
from interp.film.report import Report, sample_path
from interp.pretrained import judge_folder


class Command(BaseCommand):
    help = "Fine-tune FILM on your own footage. Stop it with Ctrl+C, and give --resume to go on."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("footage", type=Path, nargs="*", help="videos, and folders or ZIPs of numbered frames")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the model and its samples")
        parser.add_argument("--start", type=Path, default=weights.BUNDLED, metavar="FILE", help="the model to train on")
        parser.add_argument("--minutes", type=float, default=20, help="the longest to train for (default: 20)")
        parser.add_argument("--steps", type=int, help="the most steps (default: 50 for each triplet)")
        parser.add_argument("--l1-only", action="store_true", help="without the losses that need ResNet-50")
        parser.add_argument("--resume", action="store_true", help="go on with the run in DIR")

    def handle(self, *, footage: list[Path], out: Path, start: Path, minutes: float, **options: Any) -> None:
        if not minutes > 0 or (options["steps"] is not None and options["steps"] < 1):
            raise CommandError("--minutes and --steps must be above 0.")
        if Dataset.load(out) and not options["resume"]:
            raise CommandError(f"{out} already holds a run. Choose another folder, or pass --resume.")
        if not Dataset.load(out) and not footage:
            raise CommandError("Name the footage: videos, and folders or ZIPs of numbered frames.")

        from interp.film.tuning import fine_tune

        sources = (source for path in footage for source in files_under(path))
        try:
            judge = None if options["l1_only"] else judge_folder()
            with progress_bar(options["verbosity"], "%") as bar:

                def progress(share: float, stage: str) -> None:
                    bar(round(100 * share), 100, stage)

                model = fine_tune(sources, out, start, progress, minutes=minutes, steps=options["steps"], judge=judge)
        except RefusedError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot write to {out}: {error.strerror}.") from None
        except KeyboardInterrupt:
            raise CommandError("Stopped. Add --resume to go on.") from None
        if options["verbosity"]:
            report = Report.load(out)
            counts, before, after = report.counts, report.checks[0], report.checks[-1]
            self.stdout.write(
                f"{counts['triplets']} triplets from {counts['shots']} shots, {counts['held_shots']} held aside. "
                f"Left out: {counts['holds']} holds, {counts['cuts']} cuts, {counts['uneven']} unevenly timed.\n"
                f"On the held shots, before and after {after['step']} steps: lines {before['line']:.2f} and "
                f"{after['line']:.2f} px from the true ones, L1 {before['l1']:.4f} and {after['l1']:.4f}.\n"
                f"Wrote {model}, and samples in {sample_path(out, 0, '').parent}"
            )
