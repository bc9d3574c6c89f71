from argparse import ArgumentParser
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Any

from django.core.management import BaseCommand, CommandError

from interp.film import weights
from interp.pretrained import judge_folder

REPORT_EVERY = 50  # steps


class Command(BaseCommand):
    help = "Train FILM on generated drawings, as the bundled model was. Run it again to go on after a stop."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the model and its checkpoint")
        parser.add_argument("--start", type=Path, default=weights.BUNDLED, metavar="FILE", help="the model to train on")
        parser.add_argument("--art", type=Path, metavar="DIR", help="clip art to cut puppets from")
        parser.add_argument("--steps", type=int, default=20_000)
        parser.add_argument("--minutes", type=float, default=float("inf"), help="end by then, with the rate decayed")
        parser.add_argument("--rate", type=float, default=2e-3)
        parser.add_argument("--batch", type=int, default=6)
        parser.add_argument("--crop", type=int, default=128, choices=range(64, 449, 64))
        parser.add_argument("--parts", type=int, default=1000, help="how many parts to invent for the puppets")
        parser.add_argument("--l1-only", action="store_true", help="without the losses that need ResNet-50")
        parser.add_argument("--seed", type=int, default=0)

    def handle(self, *, out: Path, start: Path, art: Path | None, **options: Any) -> None:
        if not all(options[name] > 0 for name in ("steps", "minutes", "rate", "parts")) or options["batch"] < 2:
            raise CommandError("--steps, --minutes, --rate and --parts must be above 0, and --batch at least 2.")
        if art and not art.is_dir():
            raise CommandError(f"{art} is not a folder.")

        from interp.film.generated import Generated
        from interp.film.training import MODEL, Plan, Trainer

        settings = {name: options[name] for name in ("steps", "minutes", "rate", "batch", "crop", "seed")}
        plan = Plan(**settings, judge=None if options["l1_only"] else judge_folder())
        try:
            trainer = Trainer(weights.load(start), plan, out)
            recent = defaultdict(list)
            with closing(trainer.run(Generated(out / "examples", art, options["parts"], plan.seed))) as steps:
                for losses in steps:
                    for name, loss in losses.items():
                        recent[name].append(loss)
                    if trainer.step % REPORT_EVERY == 0 or trainer.progress == 1:
                        means = ", ".join(f"{name} {fmean(values):.4f}" for name, values in recent.items())
                        self.stdout.write(f"Step {trainer.step}, {trainer.progress:.0%}: {means}")
                        self.stdout.flush()
                        recent.clear()
        except weights.ModelError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot write to {out}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {out / MODEL}")
