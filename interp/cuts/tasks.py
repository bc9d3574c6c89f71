import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Any

from animestudio.archives import open_members
from animestudio.jobs import JobError, Run, task
from animestudio.projects.turns import turn_in
from animestudio.refusals import RefusedError
from animestudio.uploads.parcels import discard_parcel, files_of
from interp.cuts.archive import write_archive
from interp.cuts.delivery import CelFormat, cel_files, key_sheet
from interp.cuts.drawing import DRAW_SPAN, draw_cut, draw_spans, load, source_of
from interp.cuts.importing import prepare_cut, prepare_files
from interp.cuts.models import Cut
from interp.cuts.previews import write_gif, write_mp4
from interp.cuts.store import Store
from interp.export import file_stem
from interp.spans import spans_of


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
def _while_it_exists() -> Iterator[None]:
    try:
        yield
    except Cut.DoesNotExist:
        raise JobError("The cut has been deleted.") from None


@task("cuts.import")
@_while_it_exists()
def import_files(run: Run) -> dict[str, Any]:
    project, params = run.job.project, run.job.params
    timing = params["count"], params["step"]
    try:
        with open_members(files_of(project, params["parcel"])) as members:
            if params["cut"] is None:
                make = prepare_cut(project, members, *timing, run.progress)
            else:
                make = prepare_files(project.cuts.get(pk=params["cut"]), members, *timing, run.progress)
        # Together, or a crash between them would import the cut twice.
        with turn_in(project.pk):
            cut, changes = make()
            result = run.conclude({"cut": cut.pk, "url": cut.get_absolute_url(), "changes": changes})
    except RefusedError:
        discard_parcel(project, params["parcel"])
        raise
    discard_parcel(project, params["parcel"])
    return result


@task("cuts.draw")
@_while_it_exists()
def draw(run: Run) -> dict[str, Any]:
    return {"spans": draw_cut(run.job.params["cut"], run)}


@task(DRAW_SPAN)
@_while_it_exists()
def draw_span(run: Run) -> dict[str, Any]:
    if span := spans_of(run.job.project_id).filter(pk=run.job.params["span"]).first():
        Store(Cut.objects.get(pk=run.job.params["cut"])).draw_span(span, run.progress)
    return {}


@task("cuts.export")
def export(run: Run) -> dict[str, Any]:
    kind = Export(run.job.params["format"])
    with _while_it_exists():
        cut, document, links = load(run.job.params["cut"])
        stem = file_stem(cut.name, "cut")
        if kind == Export.ARCHIVE:
            write_archive(run.output_path(f"{stem}.cut.zip"), cut.pk, run.progress)
            return {"missing": []}
        if kind == Export.XDTS:
            run.output_path(f"{stem}.xdts").write_bytes(key_sheet(document, cut.name))
            return {"missing": []}
        draw_spans(cut, links, run)
        source, undrawn = source_of(cut, links)
        if kind in (Export.MP4, Export.GIF):
            write = write_mp4 if kind == Export.MP4 else write_gif
            write(run.output_path(f"{stem}.{kind}"), document, source, run.progress)
        else:
            with zipfile.ZipFile(run.output_path(f"{stem}_{kind}.zip"), "w") as archive:
                for file in cel_files(document, cut.name, source, CelFormat(kind), run.progress):
                    archive.writestr(*file)
    return {"missing": [label for _, layer in document.stacked() for label in layer.missing] + undrawn}
