"""In-betweening a whole cut, and reading its drawings back."""

from django.contrib.auth.models import User

from animestudio.jobs import Run, start_job
from animestudio.jobs.models import UNFINISHED, Job
from animestudio.jobs.sharing import share
from interp.cuts.delivery import Source
from interp.cuts.document import CutError, Document, Layer
from interp.cuts.editing import announce, document_of, locked, save
from interp.cuts.exposure import Drawing, Inbetween, Pair, drawable
from interp.cuts.lining import placed
from interp.cuts.links import links_on_sheet
from interp.cuts.models import Cut, Link
from interp.cuts.shelf import Library
from interp.cuts.store import Store, usual_shrink
from interp.engine.arrays import Pixels

DRAW_SPAN = "cuts.span"


def load(cut_id: int) -> tuple[Cut, Document, dict[Pair, Link]]:
    """A cut and the spans of its sheet, in the sheet's order. One that is missing starts afresh."""

    def read(cut: Cut) -> tuple[Document, list[Pair], dict[Pair, Link]]:
        document = document_of(cut)
        return document, [pair for _, layer in document.stacked() for pair in drawable(layer)], links_on_sheet(cut)

    cut = Cut.objects.get(pk=cut_id)
    document, pairs, links = read(cut)
    if links.keys() != {*pairs}:
        with locked(cut_id) as (cut, latest):
            save(cut, latest)
            document, pairs, links = read(cut)
    return cut, document, {pair: links[pair] for pair in pairs}


def start_drawing(cut_id: int, user: User) -> Job:
    """One job at a time serves everyone in the cut."""
    with locked(cut_id) as (cut, _):
        if cut.drawing and cut.drawing.state in UNFINISHED:
            return cut.drawing
        job = start_job(cut.project, user, "cuts.draw", f"In-between {cut.name}", {"cut": cut.pk})
        Cut.objects.filter(pk=cut.pk).update(drawing=job)
        announce(cut.pk)
        return job


def draw_cut(cut_id: int, run: Run) -> int:
    """Draw the spans that have changed, and those that change meanwhile. Returns how many that was."""
    drawn = 0
    while True:
        cut, document, links = load(cut_id)
        if not (more := draw_spans(cut, links, run)):
            break
        drawn += more
    store, library = Store(cut), Library(cut.project, document.pictures)
    for layer in document.layers.values():
        for key in (library[key.picture] for key in layer.keys.values() if key.picture):
            shrink = usual_shrink((document.size or (0, 0))[0])
            store.for_browser(key.sha256, shrink, key.pixels, background=layer.background)
    store.forget_old([link.span for link in links.values()])
    return drawn


def draw_spans(cut: Cut, links: dict[Pair, Link], run: Run) -> int:
    """Spread over the workers. One span that fails does not keep the others from being drawn."""
    store = Store(cut)
    if not (waiting := [link.span for link in links.values() if not store.record_of(link.span)]):
        return 0
    parts = share(run, DRAW_SPAN, [{"cut": cut.pk, "span": span.pk} for span in waiting], "Drawing in-betweens")
    if failed := [(span.name, part.error) for span, part in zip(waiting, parts, strict=True) if part.error]:
        raise CutError(f"{', '.join(name for name, _ in failed[:5])} could not be drawn. {failed[0][1]}")
    return len(waiting)


def source_of(cut: Cut, links: dict[Pair, Link]) -> tuple[Source, list[str]]:
    """For spans that have been through `draw_spans`. Also gives the names of those that could not be drawn."""
    store, library = Store(cut), Library(cut.project)
    drawn = {pair: cels for pair, link in links.items() if (cels := store.cels_of(link.span))}

    def source(layer: Layer, drawing: Drawing) -> Pixels | None:
        if isinstance(drawing, Inbetween):
            return store.pixels(drawn[drawing.pair][drawing.number - 1]) if drawing.pair in drawn else None
        key = layer.keys[drawing]
        return placed(library.pixels(key.picture), layer.size, key.offset) if key.picture and layer.size else None

    return source, [link.span.name for pair, link in links.items() if pair not in drawn]
