import re
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from animestudio.archives import files_under, open_members
from animestudio.management.bars import progress_bar
from animestudio.refusals import RefusedError
from animestudio.words import counted
from interp.cuts.assembling import USUAL_COUNT, USUAL_STEP, Progress, assemble, keep_files
from interp.cuts.delivery import CelFormat, cel_files, layer_stems
from interp.cuts.document import ARCHIVE_INDEX, CutError, Document
from interp.cuts.gathering import gather
from interp.cuts.loose import LooseFiles
from interp.engine.timing import MOST_INBETWEENS, Spacing

MIXED = "The cels would be mixed with the keys. Choose another folder for --out."


class Command(BaseCommand):
    help = "In-between a whole cut, and write each layer's cels with a sheet that exposes them."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="the keys and any XDTS sheet: a folder, a ZIP or a layered PSD")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
        untimed = parser.add_argument_group("for layers that no sheet times")
        untimed.add_argument("--count", type=int, help=f"in-betweens in each span (default: {USUAL_COUNT})")
        untimed.add_argument("--on", type=int, choices=(1, 2, 3), default=USUAL_STEP, help="frames for each drawing")
        parser.add_argument("--spacing", type=str.lower, choices=list(map(str, Spacing)), default=Spacing.EVEN)
        formats = list(map(str, CelFormat))
        parser.add_argument("--format", type=str.lower, choices=formats, help="default: TGA for TGA keys, else PNG")
        parser.add_argument("--overwrite", action="store_true", help="replace the cels of an earlier run")

    def handle(self, *, folder: Path, out: Path, **options: Any) -> None:
        if not 0 <= (options["count"] or 0) <= MOST_INBETWEENS:
            raise CommandError(f"Ask for 0 to {MOST_INBETWEENS} in-betweens.")
        if folder.resolve() == out.resolve():
            raise CommandError(MIXED)
        files = LooseFiles(Spacing(options["spacing"]))
        try:
            with progress_bar(options["verbosity"], " drawings") as progress:
                cels, notes = _run(folder, out, files, options, progress)
        except RefusedError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot write to {out}: {error.strerror}.") from None
        for note in notes:
            self.stderr.write(note, style_func=str)
        if options["verbosity"]:
            self.stdout.write(f"Wrote {counted(cels, 'cel')} and their sheet to {out}")
        if files.problems:
            raise CommandError("\n".join(files.problems))


def _run(
    folder: Path, out: Path, files: LooseFiles, options: dict[str, Any], progress: Progress
) -> tuple[int, list[str]]:
    # An earlier run's output inside the cut's folder is not more keys.
    ours = out.resolve() if out.resolve().is_relative_to(folder.resolve()) else None
    sources = ((name, file) for name, file in files_under(folder) if not (ours and file.resolve().is_relative_to(ours)))
    with open_members(sources) as members:
        if any(member.path.name == ARCHIVE_INDEX for member in members):
            raise CutError("That is a cut’s archive, with edits. Drop it on the studio’s list of cuts.")
        found = gather(members)
        if not (kept := keep_files(found, files, progress)):
            raise CutError(" ".join([f"{folder} has a sheet but no drawings.", *found.notes[:3]]))
        count = USUAL_COUNT if options["count"] is None else options["count"]
        document = assemble(Document(), found, kept, files, count, options["on"])
        if found.sheet and options["count"] is not None:
            found.notes.append("The sheet gives the timing, so --count applies only to layers that it leaves out.")
        tga = all(layer.clear_white for layer in document.layers.values() if layer.size and not layer.background)
        kind = CelFormat(options["format"] or ("tga" if tga else "png"))
        earlier = _earlier_run(document, folder, out)
        if earlier and not options["overwrite"]:
            raise CommandError(f"{out} already holds cels or a sheet. Choose another folder, or pass --overwrite.")
        cels = 0
        for file in cel_files(document, found.name or "cut", files.drawing, kind, progress):
            path = out / file.path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
            earlier.discard(path)
            cels += path.parent != out
    # What is left of a longer run would be taken for part of this one.
    for path in earlier:
        if path.parent != out:
            path.unlink()
    return cels, found.notes


def _earlier_run(document: Document, folder: Path, out: Path) -> set[Path]:
    earlier = {*out.glob("*.xdts"), *out.glob("drawings.txt")}
    for stem in layer_stems(document).values():
        if (out / stem).resolve() == folder.resolve():
            raise CommandError(MIXED)
        earlier |= {path for path in out.glob(f"{stem}/*") if re.fullmatch(rf"{stem}_?\d{{4}}\.(png|tga)", path.name)}
    return earlier
