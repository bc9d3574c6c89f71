"""Keeping a cut's spans as its sheet asks for them."""

from typing import Any

from django.utils import timezone

from animestudio.pictures.models import Picture
from animestudio.refusals import RefusedError
from animestudio.words import counted
from interp.carrying import to_retake
from interp.cuts.document import CutError, Document, Layer, new_id
from interp.cuts.exposure import Pair, drawable, flowing, passages
from interp.cuts.models import Cut, Link
from interp.cuts.shelf import Library
from interp.edits import Edits
from interp.guides import guides_of
from interp.models import Span
from interp.spans import edits_of, save_edit, tell_viewers

MOST_SPANS = 2000
RETAKES_REMEMBERED = 20
_NOT_WORK = {"count", "exposure", "guides"}

Keys = tuple[Picture, Picture]


def pair_of(link: Link) -> Pair:
    return Pair(link.first_key, link.last_key, link.count)


def links_of(cut: Cut) -> list[Link]:
    return list(cut.links.select_related("span__first", "span__last").order_by("-span__changed"))


def links_on_sheet(cut: Cut) -> dict[Pair, Link]:
    return {pair_of(link): link for link in links_of(cut) if link.on_sheet}


def has_work(span: Span) -> bool:
    return edits_of(span).model_dump(exclude=_NOT_WORK) != Edits().model_dump(exclude=_NOT_WORK)


def create_link(cut: Cut, pair: Pair, name: str, keys: Keys, edits: Edits, **more: Any) -> Link:
    edits = edits.model_copy(update={"guides": edits.guides or guides_of(keys)})
    span = cut.project.spans.create(name=name, first=keys[0], last=keys[1], edits=edits.model_dump(mode="json"))
    fields = {"slug": new_id("s"), "first_key": pair.first, "last_key": pair.last, "count": pair.inbetweens} | more
    return cut.links.create(span=span, **fields)


def span_name(layer: Layer, pair: Pair) -> str:
    return f"{layer.label(pair.first)} to {layer.label(pair.last)}"[-100:]


def fit_spans(cut: Cut, document: Document) -> list[str]:
    """Give every passage of the sheet its span, and return what the artist should be told. Needs a transaction."""
    library, links = Library(cut.project, document.pictures), links_of(cut)
    wanted = {pair: layer for _, layer in document.stacked() for pair in drawable(layer)}
    if len(wanted) > MOST_SPANS:
        raise CutError(f"A cut can have {MOST_SPANS:,} spans.")
    chosen, notes = _choose(list(wanted), links), []
    for pair, layer in wanted.items():
        first, last = (library.lined_up(cut, layer, layer.keys[key]) for key in pair[:2])
        name = span_name(layer, pair)
        if pair not in chosen:
            chosen[pair] = create_link(cut, pair, name, (first, last), _first_edits(layer, pair, (first, last), links))
            continue
        try:
            notes += _update(chosen[pair], pair, name, (first, last))
        except RefusedError as error:
            raise CutError(f"{name}: {error}") from None
    used = {link.pk for link in chosen.values()}
    discussed = {drawing.partition(".")[0] for drawing in cut.remarks.values_list("drawing", flat=True)}
    for link in (link for link in links if link.on_sheet and link.pk not in used):
        tell_viewers(link.span_id)
        if has_work(link.span) or link.earlier or link.slug in discussed:
            cut.links.filter(pk=link.pk).update(on_sheet=False)
        else:
            link.span.delete()
    _join(cut, document, chosen)
    return notes


def _choose(pairs: list[Pair], links: list[Link]) -> dict[Pair, Link]:
    """The span that the artist was last looking at comes first, even if its count has to change."""
    free: dict[tuple[str, str], list[Link]] = {}
    for link in links:
        free.setdefault((link.first_key, link.last_key), []).append(link)
    chosen: dict[Pair, Link] = {}
    for on_sheet, same_count in ((True, True), (True, False), (False, True), (False, False)):
        for pair in (pair for pair in pairs if pair not in chosen):
            for link in free.get(pair[:2], []):
                if (link.on_sheet, link.count == pair.inbetweens) == (on_sheet, same_count):
                    chosen[pair] = link
                    free[pair[:2]].remove(link)
                    break
    return chosen


def _first_edits(layer: Layer, pair: Pair, keys: Keys, links: list[Link]) -> Edits:
    """Where the sheet passes between the same keys with another count, that span's corrections are a good start."""
    frames = next(passage.frames for passage in passages(layer) if passage.pair == pair)
    timing = {"count": pair.inbetweens, "exposure": min(frames[-1] - frames[-2], 3)}
    for link in links:
        if pair_of(link)[:2] == pair[:2] and link.span.keys == keys:
            return Edits.model_validate(link.span.edits | timing | {"retouches": {}, "strokes": {}})
    return Edits.model_validate(timing)


def _update(link: Link, pair: Pair, name: str, keys: Keys) -> list[str]:
    span = link.span
    if (link.on_sheet, link.count, span.name, span.keys) == (True, pair.inbetweens, name, keys):
        return []
    before = edits_of(span)
    edits, dropped = (before, 0) if span.keys == keys else _after_retake(link, keys)
    link.on_sheet, link.count = True, pair.inbetweens
    link.save()
    Span.objects.filter(pk=span.pk).update(name=name, first=keys[0], last=keys[1])
    save_edit(span.pk, _patch(before, edits) | {"count": pair.inbetweens})
    tell_viewers(span.pk)
    notes = []
    if dropped:
        notes.append(f"dropped {counted(dropped, 'correction')} with no place on the new key. Undo restores all.")
    if edits.retouches and span.keys != keys:
        notes.append("its retouched in-betweens still show the key as it was. Open the span to revert them.")
    return [f"{name}: {note}" for note in notes]


def _after_retake(link: Link, keys: Keys) -> tuple[Edits, int]:
    """Going back to a key with no work done since, as undo does, brings back the edits exactly as they were."""

    def name(pictures: Keys) -> str:
        return " ".join(picture.sha256 for picture in pictures)

    def digest(edits: Edits) -> str:
        return edits.digest(*Edits.model_fields.keys() - _NOT_WORK)

    span, dropped = link.span, 0
    edits = edits_of(span)
    earlier = link.earlier if digest(edits) == link.carried else {}
    if has_work(span) or earlier:
        link.earlier = dict([*earlier.items(), (name(span.keys), span.edits)][-RETAKES_REMEMBERED:])
    if name(keys) in earlier:
        edits = Edits.model_validate(earlier[name(keys)])
    elif has_work(span):
        for side, (old, new) in enumerate(zip(span.keys, keys, strict=True)):
            if old != new:
                edits, lost = to_retake(edits, side, old.pixels(), new.pixels())
                dropped += lost
    link.carried = digest(edits)
    return edits, dropped


def _patch(before: Edits, after: Edits) -> dict[str, Any]:
    """A patch replaces marks one by one, so it has to name those that go."""
    old, new = before.model_dump(mode="json"), after.model_dump(mode="json")
    return {
        name: dict.fromkeys(old[name]) | value if isinstance(value, dict) and isinstance(old[name], dict) else value
        for name, value in new.items()
    }


def _join(cut: Cut, document: Document, chosen: dict[Pair, Link]) -> None:
    wanted = {
        chosen[later].span_id: chosen[earlier].span_id
        for layer in document.layers.values()
        for later, earlier in flowing(layer).items()
        if later in chosen and earlier in chosen
    }
    spans = Span.objects.filter(link__cut=cut)
    joined = dict(spans.exclude(flows_from=None).values_list("pk", "flows_from"))
    if joined != wanted:
        spans.update(flows_from=None)
        for later, earlier in wanted.items():
            spans.filter(pk=later).update(flows_from=earlier)
        for span_id in {span_id for join in joined.items() ^ wanted.items() for span_id in join}:
            spans.filter(pk=span_id).update(changed=timezone.now())
            tell_viewers(span_id)
