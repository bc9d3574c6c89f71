"""Which picture a pose file means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from animestudio.pictures.models import Picture
from animestudio.pictures.reader import SUFFIXES

_ENDING = re.compile(rf"((_keypoints)?\.(json|pts)|{'|'.join(map(re.escape, SUFFIXES))})$")

Size = tuple[int, int] | None
Likeness = tuple[int, bool, bool]


def words(path: str) -> tuple[str, ...]:
    """A path's folders and stem, without what OpenPose adds to a picture's name."""
    parts = path.replace("\\", "/").lower().split("/")
    return (*parts[:-1], _ENDING.sub("", parts[-1]))


def _likeness(path: str, size: Size, other: str, picture: Picture) -> Likeness:
    """How many folders agree, and then whether the size and the ending do."""
    agree = [a == b for a, b in zip(reversed(words(path)), reversed(words(other)), strict=False)]
    return (
        [*agree, False].index(False),
        size == (picture.width, picture.height),
        path.lower()[-4:] == other.lower()[-4:],
    )


class Pairing:
    def __init__(self, *shelves: Iterable[tuple[str, Picture]]) -> None:
        """Pictures by path. A later shelf is looked at only for names that the earlier ones lack."""
        self._by_stem: dict[str, list[tuple[str, Picture]]] = {}
        for shelf in reversed(shelves):
            stems = defaultdict(list)
            for path, picture in shelf:
                stems[words(path)[-1]].append((path, picture))
            self._by_stem |= stems

    def pair(self, wanted: Mapping[str, Size]) -> dict[str, set[Picture]]:
        """The likeliest pictures for each path. Of a/idle.png and b/idle.png, only one can mean a given picture."""
        found: dict[str, set[Picture]] = {}
        claims: dict[Picture, list[tuple[Likeness, str]]] = defaultdict(list)
        for path, size in wanted.items():
            scored = [(_likeness(path, size, *each), each[1]) for each in self._by_stem.get(words(path)[-1], ())]
            best = max((score for score, _ in scored), default=(0, False, False))
            found[path] = {picture for score, picture in scored if score == best}
            if len(found[path]) == 1:
                claims[next(iter(found[path]))].append((best, path))
        for rivals in claims.values():
            for score, path in rivals:
                # Two paths that agree with it equally are its own only if they are right, as for identical files.
                if any(
                    other > score or (other == score and score[0] == 1 and words(by) != words(path))
                    for other, by in rivals
                ):
                    found[path] = set()
        return found
