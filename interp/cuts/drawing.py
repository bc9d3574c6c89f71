"""In-betweening a whole cut, and reading its drawings back."""

import logging
from itertools import count

from django.contrib.auth.models import User

from animestudio.jobs import start_job
from animestudio.jobs.models import UNFINISHED, Job
from interp.cuts.assembling import Progress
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

logger = logging.getLogger(__name__)


def load(cut_id: int) -> tuple[Cut, Document, dict[Pair, Link]]:
    """A cut and the spans of its sheet, in the sheet's order. One that was deleted in its editor starts afresh."""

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


def draw_cut(cut_id: int, progress: Progress) -> int:
    """Draw the spans that have changed, and those that change meanwhile. Returns how many that was."""
    drawn = 0
    while True:
        cut, document, links = load(cut_id)
        if not (more := draw_spans(cut, links, progress)):
            break
        drawn += more
    store, library = Store(cut), Library(cut.project, document.pictures)
    for layer in document.layers.values():
        for key in (library[key.picture] for key in layer.keys.values() if key.picture):
            shrink = usual_shrink((document.size or (0, 0))[0])
            store.for_browser(key.sha256, shrink, key.pixels, background=layer.background)
    store.sweep([link.span for link in links.values()], document.pictures)
    return drawn


def draw_spans(cut: Cut, links: dict[Pair, Link], progress: Progress) -> int:
    store, done = Store(cut), count(1)
    waiting = [link for link in links.values() if not store.record_of(link.span)]
    total = sum(link.count for link in waiting)
    if waiting:
        progress(0, total, "Drawing in-betweens")
    failed = []
    for link in waiting:
        try:
            store.draw_span(link.span, lambda: progress(next(done), total, "Drawing in-betweens"))
        except (MemoryError, OSError):
            raise
        except Exception:  # One span must not keep the others from being drawn.
            logger.exception("Span %s could not be drawn", link.span_id)
            failed.append(link.span.name)
    if failed:
        raise CutError(f"Something went wrong in {', '.join(failed[:5])}. The studio’s log has the details.")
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
