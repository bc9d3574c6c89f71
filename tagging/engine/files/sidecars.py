"""The tags in a file beside a picture: kohya's and Hydrus's text, gallery-dl's JSON, and XMP for photo tools."""

from collections.abc import Iterable
from typing import Any
from xml.sax.saxutils import escape

from tagging.engine.basics import TaggingError
from tagging.engine.files.text import decoded, json_records
from tagging.engine.names import Category, Tags, named, spaced, split_tags

MOST_BYTES = 2**20


def read_sidecar(data: bytes, name: str) -> Tags:
    text = decoded(data, name)
    records = json_records(text, name) if name.lower().endswith(".json") else None
    try:
        if records is None:
            return named(split_tags(text))
        return {tag: category for record in records for tag, category in _post(record).items()}
    except TaggingError as error:
        raise TaggingError(f"{name}: {error}") from None


def _post(post: dict[str, Any]) -> Tags:
    fields = {"tag_string": None, "tags": None}
    kinds = {f"{stem}_{kind}": kind for kind in Category for stem in ("tag_string", "tags")}
    if not (present := {field: kind for field, kind in (fields | kinds).items() if field in post}):
        raise TaggingError("It has no “tags” or “tag_string”.")
    found: Tags = {}
    for field, kind in present.items():
        value = post[field]
        if isinstance(value, str):
            # A site's own string is split by spaces. A bare string in an array, as Hydrus writes, is one tag.
            value = [value] if len(post) == 1 and "_" not in value and "," not in value else _words(value)
        elif isinstance(value, dict):  # By category, as on e621.
            found |= _post({"tags": [], **{f"tags_{key}": each for key, each in value.items()}})
            value = [word for key, each in value.items() if key not in set(Category) for word in _listed(each)]
        found |= named(_listed(value), kind)
    return found


def _words(text: str) -> list[str]:
    return text.split(",") if "," in text else text.split()


def _listed(value: Any) -> list[str]:
    items = value if isinstance(value, list) else []
    words = (item.get("name") or item.get("tag") if isinstance(item, dict) else item for item in items)
    return [str(word) for word in words if isinstance(word, str | int)]


def caption(tags: Iterable[str]) -> str:
    """For kohya and TagGUI."""
    return ", ".join(map(spaced, tags)) + "\n"


def lines(tags: Iterable[str]) -> str:
    """For Hydrus."""
    return "".join(f"{spaced(tag)}\n" for tag in tags)


def xmp(tags: Iterable[str], paths: list[list[str]]) -> str:
    """Flat keywords, and each path from a root as Lightroom and digiKam write it."""

    def bag(element: str, items: Iterable[str], kind: str = "Bag") -> str:
        listed = "".join(f"     <rdf:li>{escape(item)}</rdf:li>\n" for item in items)
        return f"   <{element}>\n    <rdf:{kind}>\n{listed}    </rdf:{kind}>\n   </{element}>\n"

    def joined(mark: str, stand_in: str) -> list[str]:
        return [mark.join(spaced(tag).replace(mark, stand_in) for tag in path) for path in paths]

    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n<x:xmpmeta xmlns:x="adobe:ns:meta/">\n'
        ' <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n'
        '  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"\n'
        '    xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/">\n'
        + bag("dc:subject", map(spaced, tags))
        # Neither format can escape its separator, so one inside a tag becomes its full-width twin.
        + bag("lr:hierarchicalSubject", joined("|", "\uff5c"))
        + bag("digiKam:TagsList", joined("/", "\uff0f"), "Seq")
        + '  </rdf:Description>\n </rdf:RDF>\n</x:xmpmeta>\n<?xpacket end="w"?>\n'
    )
