"""How studios name their drawings."""

import re
import unicodedata
from typing import NamedTuple

_NUMBERED = re.compile(r"(.*?)[\s._#-]*([0-9]{1,9})([a-z]?)", re.IGNORECASE)
_BACKGROUND = re.compile(r"(.*[\s._-])?(bg|background|haikei|背景)([\s._\d-].*)?", re.IGNORECASE)
_REFERENCE = re.compile(
    r"(?<![a-z])(colou?r.?model|palette|layout|lo|time.?sheet|thumb(nail)?s?|ref(erence)?s?|preview)(?![a-z])"
    r"|色指定|色見本|レイアウト|シート|参考",
    re.IGNORECASE,
)


class Numbered(NamedTuple):
    prefix: str
    number: str  # with no leading zeros, such as "12" or "12a"


def plain(text: str) -> str:
    """Without the full-width letters and digits that a Japanese keyboard types, or a circle around a key's number."""
    return unicodedata.normalize("NFKC", text).strip()


def numbered(stem: str) -> Numbered | None:
    """A0001, A_0001, A.0001 and A1 are all ("A", "1")."""
    match = _NUMBERED.fullmatch(plain(stem))
    return Numbered(match[1], f"{int(match[2])}{match[3].lower()}") if match else None


def in_order(text: str) -> list[int | str]:
    """Sorts 2 before 10, and 1a between 1 and 2."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", text.casefold()))]


def is_cel_letter(text: str) -> bool:
    return re.fullmatch(r"[A-Za-z]", plain(text)) is not None


def is_background(text: str) -> bool:
    return _BACKGROUND.fullmatch(plain(text)) is not None


def is_reference(text: str) -> bool:
    """A colour model, a layout or the like, which travels with a cut and is not part of it."""
    return _REFERENCE.search(plain(text)) is not None


def number_after(number: str, taken: set[str]) -> str:
    """What to call a key that is put in after another: 1a after 1."""
    base = re.sub(r"(?<=\d)[a-z]+$", "", number)[:50]
    suffixes = (
        f"{'z' * rounds}{letter}" for rounds in range(len(taken) + 1) for letter in "abcdefghijklmnopqrstuvwxyz"
    )
    return next(base + suffix for suffix in suffixes if base + suffix not in taken)
