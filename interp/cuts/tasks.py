import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Any

from animestudio.archives import ArchiveError, open_members
from animestudio.jobs import JobError, Run, task
from interp.cuts.archive import write_archive
from interp.cuts.delivery import CelFormat, cel_files, key_sheet
from interp.cuts.document import CutError
from interp.cuts.drawing import draw_cut, draw_spans, load, source_of
from interp.cuts.importing import add_files, batch_folder, import_cut
from interp.cuts.models import Cut
from interp.cuts.previews import write_gif, write_mp4
from interp.export import file_stem


class Export(StrEnum):
    PNG = "png"
    TGA = "tga"
    MP4 = "mp4"
    GIF = "gif"
    XDTS = "xdts"
    ARCHIVE = "archive"

    @property
    def label(self) -> str:
        return {"png": "PNG cels", "tga": "TGA cels", "archive": "an archive"}.get(self, self.upper())


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (CutError, ArchiveError) as error:
        raise JobError(str(error)) from None
    except Cut.DoesNotExist:
        raise JobError("The cut has been deleted.") from None


@task("cuts.import")
def import_files(run: Run) -> dict[str, Any]:
    project, params = run.job.project, run.job.params
    folder, timing = batch_folder(project.pk, params["batch"]), (params["count"], params["step"])
    if not folder.exists():
        raise JobError("The files are no longer here. Drop them again.")
    try:
        with _explained(), open_members((path, folder / str(n)) for n, path in enumerate(params["paths"])) as members:
            if params["cut"] is None:
                return {"url": import_cut(project, members, *timing, run.progress).get_absolute_url()}
            return {"changes": add_files(project.cuts.get(pk=params["cut"]), members, *timing, run.progress).changes}
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@task("cuts.draw")
def draw(run: Run) -> dict[str, Any]:
    with _explained():
        return {"spans": draw_cut(run.job.params["cut"], run.progress)}


@task("cuts.export")
def export(run: Run) -> dict[str, Any]:
    kind = Export(run.job.params["format"])
    with _explained():
        cut, document, links = load(run.job.params["cut"])
        stem = file_stem(cut.name, "cut")
        if kind == Export.ARCHIVE:
            write_archive(run.output_path(f"{stem}.cut.zip"), cut.pk, run.progress)
            return {"missing": []}
        if kind == Export.XDTS:
            run.output_path(f"{stem}.xdts").write_bytes(key_sheet(document, cut.name))
            return {"missing": []}
        draw_spans(cut, links, run.progress)
        source, undrawn = source_of(cut, links)
        if kind in (Export.MP4, Export.GIF):
            write = write_mp4 if kind == Export.MP4 else write_gif
            write(run.output_path(f"{stem}.{kind}"), document, source, run.progress)
        else:
            with zipfile.ZipFile(run.output_path(f"{stem}_{kind}.zip"), "w") as archive:
                for file in cel_files(document, cut.name, source, CelFormat(kind), run.progress):
                    archive.writestr(*file)
    return {"missing": [label for _, layer in document.stacked() for label in layer.missing] + undrawn}
