import hashlib
import io
import re
from argparse import ArgumentParser
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from animestudio.archives import ArchiveError, files_under, open_members
from animestudio.pictures.reader import PictureError, read_picture
from interp.cuts.assembling import USUAL_COUNT, USUAL_STEP, Kept, Progress, assemble, keep_files
from interp.cuts.delivery import CelFormat, Source, cel_files, layer_stems
from interp.cuts.document import ARCHIVE_INDEX, CutError, Document, Layer
from interp.cuts.exposure import Drawing, Inbetween
from interp.cuts.gathering import File, gather
from interp.cuts.lining import placed
from interp.engine.arrays import Pixels
from interp.engine.drawing import KeysError
from interp.engine.keys import make_sheets
from interp.engine.motion import Motion
from interp.engine.timing import MOST_INBETWEENS, Spacing, chart


class Files:
    """A shelf that leaves the pictures where they are."""

    def __init__(self) -> None:
        self.files: dict[str, File] = {}

    def keep(self, file: File) -> Kept:
        data = file.read()
        height, width, _ = read_picture(io.BytesIO(data), file.path.name).shape
        picture = hashlib.sha256(data).hexdigest()
        self.files[picture] = file
        return Kept(picture, (width, height), file.path.name)

    def pixels(self, picture: str) -> Pixels:
        return read_picture(io.BytesIO(self.files[picture].read()), self.files[picture].path.name)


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
        if not 0 <= (USUAL_COUNT if options["count"] is None else options["count"]) <= MOST_INBETWEENS:
            raise CommandError(f"Ask for 0 to {MOST_INBETWEENS} in-betweens.")
        if folder.resolve() == out.resolve():
            raise CommandError("The cels would be mixed with the keys. Choose another folder for --out.")
        hidden = True if options["verbosity"] == 0 else None  # None shows it on a terminal only.
        try:
            with tqdm(unit=" drawings", disable=hidden, leave=False) as bar:

                def progress(done: float, total: float, note: str) -> None:
                    bar.total, bar.desc = total, note
                    bar.update(done - bar.n)

                cels, notes = _run(folder, out, options, progress)
        except (ArchiveError, CutError, KeysError, PictureError) as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"Cannot write to {out}: {error.strerror}.") from None
        for note in notes:
            self.stderr.write(note, style_func=str)
        if options["verbosity"]:
            self.stdout.write(f"Wrote {cels} cel{'s' * (cels != 1)} and their sheet to {out}")


def _run(folder: Path, out: Path, options: dict[str, Any], progress: Progress) -> tuple[int, list[str]]:
    # An earlier run's output inside the cut's folder is not more keys.
    ours = out.resolve() if out.resolve().is_relative_to(folder.resolve()) else None
    sources = (
        (name, file)
        for name, file in files_under(folder)
        if not (ours and isinstance(file, Path) and file.resolve().is_relative_to(ours))
    )
    with open_members(sources) as members:
        if any(member.path.name == ARCHIVE_INDEX for member in members):
            raise CutError("That is a cut’s archive, with edits. Drop it on the studio’s list of cuts.")
        found, shelf = gather(members), Files()
        kept = keep_files(found, shelf, progress)
        if not kept:
            raise CutError(" ".join([f"{folder} has a sheet but no drawings.", *found.notes[:3]]))
        count = USUAL_COUNT if options["count"] is None else options["count"]
        document = assemble(Document(), found, kept, shelf, count, options["on"])
        if found.sheet and options["count"] is not None:
            found.notes.append("The sheet gives the timing, so --count applies only to layers that it leaves out.")
        tga = any(layer.clear_white for layer in document.layers.values())
        kind = CelFormat(options["format"] or ("tga" if tga else "png"))
        earlier = _earlier_run(document, folder, out)
        if earlier and not options["overwrite"]:
            raise CommandError(f"{out} already holds cels or a sheet. Choose another folder, or pass --overwrite.")
        cels = 0
        for file in cel_files(
            document, found.name or "cut", _source(shelf, Spacing(options["spacing"])), kind, progress
        ):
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
            raise CommandError("The cels would be mixed with the keys. Choose another folder for --out.")
        earlier |= {path for path in out.glob(f"{stem}/*") if re.fullmatch(rf"{stem}_?\d{{4}}\.(png|tga)", path.name)}
    return earlier


def _source(shelf: Files, spacing: Spacing) -> Source:
    layers: dict[str, Layer] = {}

    @lru_cache(3)
    def key(key_id: str) -> Pixels | None:
        layer = layers[key_id]
        found = layer.keys[key_id]
        return placed(shelf.pixels(found.picture), layer.size, found.offset) if found.picture and layer.size else None

    @lru_cache(1)
    def motion(first: str, last: str) -> Motion | None:
        one, other = key(first), key(last)
        names = [layers[first].label(each) for each in (first, last)]
        return None if one is None or other is None else Motion(make_sheets((one, other), names))

    def source(layer: Layer, drawing: Drawing) -> Pixels | None:
        layers.update(dict.fromkeys(layer.keys, layer))
        if not isinstance(drawing, Inbetween):
            return key(drawing)
        moving, t = motion(*drawing.pair[:2]), chart(drawing.pair.inbetweens, spacing)[drawing.number - 1]
        return moving.draw(moving.pose(t)) if moving else None

    return source
