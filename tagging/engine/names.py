"""One spelling for each tag, however a file or a person wrote it."""

import re
import unicodedata
from enum import StrEnum

from tagging.engine.basics import TaggingError

LONGEST = 150


class Category(StrEnum):
    GENERAL = "general"
    CHARACTER = "character"
    COPYRIGHT = "copyright"
    ARTIST = "artist"
    META = "meta"


# Hydrus writes a category before a colon. Any other colon is part of the tag, as in ":d".
_NAMESPACES = {
    "character": Category.CHARACTER,
    "person": Category.CHARACTER,
    "series": Category.COPYRIGHT,
    "copyright": Category.COPYRIGHT,
    "creator": Category.ARTIST,
    "artist": Category.ARTIST,
    "studio": Category.ARTIST,
    **dict.fromkeys(["meta", "rating", "title", "page", "source", "medium"], Category.META),
}
_SEPARATORS = re.compile(r"[,、\r\n\t]")

Tags = dict[str, Category]


def tidy(text: str) -> str:
    """Lower case, with underscores for spaces and no hidden characters. It may come out empty."""
    text = unicodedata.normalize("NFKC", text).lower().replace("\\(", "(").replace("\\)", ")")
    words = ("".join(filter(str.isprintable, word)) for word in _SEPARATORS.sub(" ", text).split())
    return "_".join(filter(None, words))


def checked(text: str) -> str:
    if not (name := tidy(text)):
        raise TaggingError("A tag needs a name.")
    if len(name) > LONGEST:
        raise TaggingError(f"“{name[:30]}…” is too long for a tag: the limit is {LONGEST} characters.")
    return name


def category_of(name: str) -> Category:
    namespace, _, rest = name.partition(":")
    return _NAMESPACES.get(namespace, Category.GENERAL) if rest else Category.GENERAL


def named(words: list[str], category: Category | None = None) -> Tags:
    return {name: category or category_of(name) for name in (checked(word) for word in words if tidy(word))}


def split_tags(text: str) -> list[str]:
    """Split at commas and line ends. Text with neither is a booru's list if it has both spaces and underscores."""
    parts = _SEPARATORS.split(unicodedata.normalize("NFKC", text).strip())
    return parts[0].split() if len(parts) == 1 and "_" in parts[0] else parts


def spaced(name: str) -> str:
    """As captions write it. A face such as ^_^ or o_o keeps its underscore."""
    return name.replace("_", " ") if re.search(r"[^\W_]{2}", name) and all(name.split("_")) else name
