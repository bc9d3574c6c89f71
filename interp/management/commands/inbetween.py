from argparse import ArgumentParser, ArgumentTypeError
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from animestudio.management.bars import progress_bar
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from animestudio.refusals import RefusedError
from animestudio.words import counted
from interp.engine.arrays import both_keys
from interp.engine.keys import make_sheets
from interp.engine.matching import Matcher
from interp.engine.motion import Motion
from interp.engine.timing import MOST_INBETWEENS, OVERSHOOT, Spacing, chart
from interp.film import frames, weights
from interp.film.methods import Method, method_for

PATTERN = "inbetween_[0-9][0-9][0-9][0-9].png"


def _time(text: str) -> float:
    """A share of the way, as 0.25, 1/4 or 25%."""
    above, _, below = text.replace(",", ".").replace("%", "/100").partition("/")
    try:
        share = float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        share = -1
    if not -OVERSHOOT <= share <= 1 + OVERSHOOT:
        raise ArgumentTypeError(f"“{text}” is not a number from {-OVERSHOOT} to {1 + OVERSHOOT}, such as 0.25 or 1/4")
    return share


class Command(BaseCommand):
    help = "Draw the in-betweens of two keys and write them as numbered PNG files."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("first", type=Path, help="the first key")
        parser.add_argument("last", type=Path, help="the last key")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
        when = parser.add_mutually_exclusive_group()
        when.add_argument("--count", type=int, help="how many in-betweens (default: 5)")
        when.add_argument("--at", type=_time, nargs="+", metavar="T", help="their times, from 0 (first key) to 1")
        parser.add_argument("--spacing", type=str.lower, choices=list(map(str, Spacing)), help="for --count")
        parser.add_argument("--matcher", type=str.lower, choices=list(map(str, Matcher)), default=Matcher.CONTOURS)
        parser.add_argument("--method", type=str.lower, choices=list(map(str, Method)), default=Method.AUTO)
        parser.add_argument("--model", type=Path, metavar="FILE", help="FILM's model (default: the bundled one)")
        parser.add_argument("--overwrite", action="store_true", help="replace the in-betweens of an earlier run")

    def handle(self, *, first: Path, last: Path, out: Path, **options: Any) -> None:
        times, paths = _times(options["count"], options["at"], options["spacing"]), (first, last)
        earlier = set(out.glob(PATTERN))
        if any(path.resolve() == key.resolve() for path in earlier for key in paths):
            raise CommandError(f"A key is one of the in-betweens in {out}. Choose another folder.")
        if earlier and not options["overwrite"]:
            raise CommandError(f"{out} already holds in-betweens. Choose another folder, or pass --overwrite.")
        asked, model = Method(options["method"]), _model(options["model"], options["method"])

        try:
            with progress_bar(options["verbosity"], " frames") as progress:
                progress(0, len(times), "Matching")
                sheets = make_sheets(both_keys(lambda side: read_picture(paths[side])), [path.name for path in paths])
                motion = Motion(sheets, Matcher(options["matcher"]))
                method = method_for(motion, asked)
                out.mkdir(parents=True, exist_ok=True)

                def write(number: int) -> Path:
                    path = out / f"inbetween_{number + 1:04}.png"
                    path.write_bytes(png_bytes(frames.draw_at(motion, times[number], method, model)))
                    return path

                with ThreadPoolExecutor(2) as pool:
                    for done, path in enumerate(pool.map(write, range(len(times))), 1):
                        earlier.discard(path)
                        progress(done, len(times), "Drawing")
            # What is left of a longer run would be taken for part of this one.
            for path in earlier:
                path.unlink()
        except RefusedError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot write to {out}: {error.strerror}.") from None
        if options["verbosity"]:
            drawer = "FILM" if method == Method.FILM else "the mesh"
            self.stdout.write(f"Wrote {counted(len(times), 'in-between')} to {out}, drawn by {drawer}")


def _model(named: Path | None, method: str) -> Path:
    if named is None:
        return weights.BUNDLED
    if method == Method.MESH:
        raise CommandError("--model is for FILM, so it cannot go with --method mesh.")
    try:
        weights.widths_of(named)
    except weights.ModelError as error:
        raise CommandError(error) from None
    return named


def _times(count: int | None, at: list[float] | None, spacing: str | None) -> list[float]:
    if at and spacing:
        raise CommandError("--at gives the times themselves, so it takes no --spacing.")
    count = len(at) if at else 5 if count is None else count
    if not 1 <= count <= MOST_INBETWEENS:
        raise CommandError(f"Ask for 1 to {MOST_INBETWEENS} in-betweens.")
    return sorted(at) if at else chart(count, Spacing(spacing or Spacing.EVEN))
