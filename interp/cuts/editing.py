"""Making and changing cuts. Every change goes through `save`, which keeps the spans in step with the sheet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.contrib.auth.models import User

from animestudio.bin.moving import put_in_bin
from animestudio.live import tell_on_commit
from animestudio.pictures.library import add_pixels
from animestudio.projects.turns import turn_in
from interp.carrying import to_halves
from interp.cuts import lining
from interp.cuts.assembling import offset_for
from interp.cuts.document import Change, ConflictError, CutError, Document, Layer, changes_between, checked, new_id
from interp.cuts.exposure import Pair, passages, with_count
from interp.cuts.links import create_link, fit_spans, links_of, pair_of, span_name
from interp.cuts.models import Cut, Link
from interp.cuts.names import number_after
from interp.cuts.shelf import Library
from interp.cuts.store import Store
from interp.edits import EditError, Edits
from interp.models import Span
from interp.recipe import recipe_of
from interp.spans import edits_of, tell_viewers


class Outcome(NamedTuple):
    changes: Sequence[Change] = ()  # for the browser's undo
    notes: Sequence[str] = ()


def document_of(cut: Cut) -> Document:
    return Document.model_validate(cut.document)


def group_of(cut_id: int) -> str:
    return f"cut-{cut_id}"


def announce(cut_id: int) -> None:
    """Make every open page of the cut look at it again. They notice a worker's changes for themselves."""
    tell_on_commit(group_of(cut_id), {"type": "cut.changed"})


@contextmanager
def locked(cut_id: int) -> Iterator[tuple[Cut, Document]]:
    """The cut as it is now, for nobody else to change meanwhile. An exception leaves it as it was."""
    with turn_in(Cut.objects.values_list("project_id", flat=True).get(pk=cut_id)):
        cut = Cut.objects.get(pk=cut_id)
        yield cut, document_of(cut)


def save(cut: Cut, document: Document) -> Outcome:
    changes = changes_between(document_of(cut), document)
    cut.document = document.plain()
    notes = fit_spans(cut, document)
    cut.revision += 1
    cut.save(update_fields=["document", "placed", "revision", "changed"])  # A rename does not wait for its turn.
    announce(cut.pk)
    return Outcome(changes, notes)


def change(cut_id: int, changes: Sequence[Change]) -> Outcome:
    with locked(cut_id) as (cut, document):
        return save(cut, document.changed(changes))


def set_count(cut_id: int, slug: str, was: int, count: int) -> Outcome:
    with locked(cut_id) as (cut, document):
        pair = pair_of(_link(cut, slug))
        if pair.inbetweens not in (was, count):
            raise ConflictError
        return save(cut, with_count(document, pair, count))


def follow_count(span: Span) -> None:
    """Put a count that was changed in the span editor on the sheet. Raises EditError if it cannot be."""
    link = Link.objects.filter(span=span).first()
    if link is None or link.count == (count := edits_of(span).count):
        return
    with locked(link.cut_id) as (cut, document):
        pair = pair_of(link)
        # Another span between these keys may have that count already. The one being worked on wins.
        cut.links.filter(first_key=pair.first, last_key=pair.last, count=count).update(on_sheet=False)
        cut.links.filter(pk=link.pk).update(count=count)
        try:
            save(cut, with_count(document, pair, count) if link.on_sheet else document)
        except CutError as error:
            raise EditError(str(error)) from None


def retake(cut_id: int, key_id: str, was: str | None, picture: str) -> Outcome:
    """Give a key another drawing, or its first."""
    with locked(cut_id) as (cut, document):
        layer_id, layer = _layer_with(document, key_id)
        if layer.keys[key_id].picture not in (was, picture):
            raise ConflictError
        library, fields = Library(cut.project), document.plain()
        new = library[picture]
        size = new.width, new.height
        fields.setdefault("size", size)
        if not any(key.picture for other, key in layer.keys.items() if other != key_id):
            fits = lining.is_near(size, fields["size"]) and not layer.background
            clear_white = new.name.lower().endswith(".tga") and not layer.background
            fields["layers"][layer_id].update(size=fields["size"] if fits else size, clear_white=clear_white)
        within = tuple(fields["layers"][layer_id]["size"])
        if not lining.is_near(size, within) and not layer.background:
            sizes = f"{new.name} is {size[0]} × {size[1]}, and layer {layer.name} is {within[0]} × {within[1]}"
            raise CutError(f"{sizes}. A key can differ from its layer by {lining.MOST_DIFFERENCE:.0%} at most.")
        found = offset_for(picture, size, layer, library, skip=key_id) if size != within else None
        fields["layers"][layer_id]["keys"][key_id].update(picture=picture, offset=found or lining.centred(size, within))
        return save(cut, checked(fields))


def line_up(cut_id: int, key_id: str) -> Outcome:
    with locked(cut_id) as (cut, document):
        layer_id, layer = _layer_with(document, key_id)
        key, library = layer.keys[key_id], Library(cut.project)
        picture = library[key.picture or ""]
        offset = offset_for(picture.sha256, (picture.width, picture.height), layer, library, skip=key_id)
        if offset is None:
            raise CutError("This key shares no peg holes or frame lines with the layer’s first key. Drag it instead.")
        path = ("layers", layer_id, "keys", key_id, "offset")
        return save(cut, document.changed([(path, [*key.offset], [*offset])]))


def promote(cut: Cut, slug: str, number: int, seen: str) -> Outcome:
    """Make an in-between a breakdown key. `seen` names the drawing that the artist chose."""
    link, store = _link(cut, slug), Store(cut)
    span, pair = link.span, pair_of(link)
    if store.cels_of(span)[number - 1 : number] != [seen]:
        raise CutError("That in-between has just changed. Look at it again before making it a key.")
    halves = to_halves(recipe_of(span), number)  # Matches the keys, so it is done before the cut is locked.
    with locked(cut.pk) as (cut, document):
        if (now := _link(cut, slug)).span.revision != span.revision or pair_of(now) != pair:
            raise ConflictError
        layer_id, layer = _layer_with(document, pair.first)
        key_id, fields = new_id("k"), document.plain()
        name = number_after(layer.keys[pair.first].number, {key.number for key in layer.keys.values()})
        picture = add_pixels(cut.project, store.pixels(seen), f"{layer.name}{name} breakdown.png")
        entry = fields["layers"][layer_id]
        entry["keys"][key_id] = {"number": name, "picture": picture.sha256}
        entry["order"].insert(layer.order.index(pair.first) + 1, key_id)
        for passage in (passage for passage in passages(layer) if passage.pair == pair):
            entry["cells"] |= {str(frame): key_id for frame, each in passage.inbetweens() if each.number == number}
        after = checked(fields)
        pairs = Pair(pair.first, key_id, number - 1), Pair(key_id, pair.last, pair.inbetweens - number)
        kept = []
        for half, keys, edits in zip(pairs, ((span.first, picture), (picture, span.last)), halves, strict=True):
            if half.inbetweens:
                create_link(cut, half, span_name(after.layers[layer_id], half), keys, edits)
                kept.append(edits)
        return Outcome(save(cut, after).changes, _left_behind(edits_of(span), kept))


def delete_cut(cut: Cut, user: User) -> None:
    put_in_bin(cut.project, user, "Cut", cut.name, Cut.objects.filter(pk=cut.pk), Span.objects.filter(link__cut=cut))
    announce(cut.pk)
    for link in links_of(cut):
        tell_viewers(link.span_id)


def _left_behind(whole: Edits, halves: list[Edits]) -> list[str]:
    def marks(edits: Edits) -> set[tuple[str, Any]]:
        return {(kind, name) for kind, each in edits if isinstance(each, dict) for name in each}

    count = len(marks(whole).difference(*map(marks, halves)))
    gone = f"{count} corrections are" if count > 1 else "1 correction is"
    return [f"{gone} now part of the key, or had no place on either side of it. Undo restores all."] * bool(count)


def _link(cut: Cut, slug: str) -> Link:
    if link := cut.links.filter(slug=slug, on_sheet=True).select_related("span__first", "span__last").first():
        return link
    raise ConflictError


def _layer_with(document: Document, key_id: str) -> tuple[str, Layer]:
    for layer_id, layer in document.stacked():
        if key_id in layer.keys:
            return layer_id, layer
    raise ConflictError
