"""What a cut's page is told. The types are in static/cuts/types.js."""

import time
from typing import Any

from django.db.models import Count, Max, Sum

from interp.cuts.delivery import describe
from interp.cuts.document import Layer
from interp.cuts.drawing import load
from interp.cuts.exposure import Drawing, Inbetween, exposed
from interp.cuts.links import has_work
from interp.cuts.models import Cut, Drawn
from interp.cuts.shelf import Library
from interp.cuts.store import Store


def fingerprint(cut_id: int) -> object:
    """Cheap to ask for, and different whenever a worker or a span's editor has changed what the page shows."""
    last_drawn = Drawn.objects.filter(cut_id=cut_id).aggregate(Max("pk"), Count("pk"))
    cuts = Cut.objects.filter(pk=cut_id).annotate(edits=Sum("links__span__revision"), spans=Count("links"))
    return cuts.values_list("revision", "edits", "spans", "drawing__changed").get(), last_drawn


def cut_state(cut_id: int) -> dict[str, Any]:
    stamp = time.time()
    cut, document, links = load(cut_id)
    # The job first: once it says that it is done, everything that it drew must be there.
    job = cut.drawing.snapshot() if cut.drawing else None
    store, library = Store(cut), Library(cut.project, document.pictures)
    records = dict(zip(links, store.records_of([link.span for link in links.values()]), strict=True))
    drawings: dict[str, dict[str, Any]] = {}

    def entered(layer_id: str, layer: Layer, drawing: Drawing) -> str:
        if isinstance(drawing, Inbetween):
            link, record = links.get(drawing.pair), records.get(drawing.pair)
            name = f"{link.slug if link else '-'.join(map(str, drawing.pair))}.{drawing.number}"
            cel = record.cels[drawing.number - 1] if record and record.cels else None
            more = {"span": link and link.slug, "number": drawing.number, "cel": cel, "seen": cel}
        else:
            name, key = drawing, layer.keys[drawing]
            more = {"cel": key.picture, "seen": key.picture and "{} {} {}".format(key.picture, *key.offset)}
        drawings[name] = {"layer": layer_id, "label": describe(layer, drawing)} | more
        return name

    columns = {}
    for layer_id, layer in document.stacked():
        for key_id in layer.order:
            entered(layer_id, layer, key_id)
        columns[layer_id] = {frame: each and entered(layer_id, layer, each) for frame, each in exposed(layer).items()}
    pictures = map(library.__getitem__, document.pictures)
    return {
        "type": "state",
        "stamp": stamp,
        "name": cut.name,
        "document": document.model_dump(mode="json", exclude_none=True, exclude={"paperwork"}),
        "notes": cut.notes,
        "pictures": {each.sha256: {"name": each.name, "size": [each.width, each.height]} for each in pictures},
        "exposed": columns,
        "drawings": drawings,
        "spans": {
            link.slug: {
                "name": link.span.name,
                "url": link.span.get_absolute_url(),
                "count": link.count,
                "edited": has_work(link.span),
                "waiting": not records[pair],
                "problem": getattr(records[pair], "problem", ""),
            }
            for pair, link in links.items()
        },
        "remarks": [
            remark | {"created": remark["created"].isoformat()}
            for remark in cut.remarks.values(
                "id", "drawing", "label", "seen", "kind", "text", "user", "author", "created"
            )
        ],
        "job": job,
    }
