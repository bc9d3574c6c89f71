"""What a model is to learn: some pictures, some tags, and what is known of each pair."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagging.engine.basics import Flags, Floats, Ints, TaggingError, load_arrays, save_arrays
from tagging.engine.hierarchy import Hierarchy, T
from tagging.engine.names import Category, Tags

# ABSENT: the picture was tagged, but not with this. UNKNOWN: nobody has had the chance.
YES, UNKNOWN, ABSENT, NO = 1, 0, -1, -2
UNSPLIT, TRAIN, VAL, TEST = 0, 1, 2, 3

USUAL_TAGS = 500
MOST_TAGS = 1000  # The dynamic GCN holds a tags × tags matrix for each picture.
USUAL_FEWEST = 3
FEWEST_PICTURES = 8


@dataclass(frozen=True)
class Choice:
    """Which tags to train: the commonest of some categories."""

    most: int = USUAL_TAGS
    fewest: int = USUAL_FEWEST  # pictures with the tag
    categories: Collection[Category] = (Category.GENERAL,)

    def among(self, counts: Mapping[T, int], category: Callable[[T], str], hierarchy: Hierarchy[T]) -> list[T]:
        """`counts` include each tag's descendants, so a parent always comes before its children."""
        fit = [tag for tag, count in counts.items() if count >= self.fewest and category(tag) in self.categories]
        return sorted(fit, key=lambda tag: (-counts[tag], hierarchy.level(tag), str(tag)))[: self.most]


@dataclass(frozen=True)
class Lesson:
    keys: list[str]  # each picture's SHA-256
    tags: list[str]
    labels: Ints  # (pictures, tags) of YES, NO, ABSENT and UNKNOWN. A YES is also one for the tag's ancestors.
    pairs: Ints  # as `Hierarchy.pairs` gives them
    splits: Ints  # (pictures,)

    def check(self) -> None:
        if not self.tags:
            raise TaggingError("No tag of the chosen categories is on enough pictures to be trained.")
        known = (self.labels != UNKNOWN).any(1) & (self.splits != TEST)
        if len(self.keys) - (self.splits == TEST).sum() < FEWEST_PICTURES or not known.any():
            raise TaggingError(f"Training needs at least {FEWEST_PICTURES} pictures, some of them tagged.")

    def only(self, rows: Flags) -> "Lesson":
        keys = [key for key, kept in zip(self.keys, rows, strict=True) if kept]
        return Lesson(keys, self.tags, self.labels[rows], self.pairs, self.splits[rows])

    def digest(self) -> str:
        parts = [repr((self.keys, self.tags)).encode(), *(x.tobytes() for x in (self.labels, self.pairs, self.splits))]
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def save(self, path: Path) -> None:
        arrays = {"labels": self.labels, "pairs": self.pairs, "splits": self.splits}
        save_arrays(path, arrays, keys=self.keys, tags=self.tags)

    @classmethod
    def load(cls, path: Path) -> "Lesson":
        arrays, facts = load_arrays(path)
        return cls(facts["keys"], facts["tags"], arrays["labels"], arrays["pairs"], arrays["splits"])


def lesson_from(rows: Iterable[tuple[str, Tags, int]], hierarchy: Hierarchy[str], choice: Choice) -> Lesson:
    """From each picture's key, tags and split. Copies of one file count once, with all their tags."""
    tagged: dict[str, set[str]] = {}
    splits: dict[str, int] = {}
    categories: Tags = {}
    for key, tags, split in rows:
        tagged.setdefault(key, set()).update(hierarchy.with_ancestors(tags))
        splits[key] = splits.get(key) or split
        categories |= {name: category for name, category in tags.items() if category != Category.GENERAL}
    counts: dict[str, int] = {}
    for names in tagged.values():
        for name in names:
            counts[name] = counts.get(name, 0) + 1
    chosen = choice.among(counts, lambda name: categories.get(name, Category.GENERAL), hierarchy)
    column = {name: index for index, name in enumerate(chosen)}
    labels = np.full((len(tagged), len(chosen)), UNKNOWN, np.int8)
    for row, names in zip(labels, tagged.values(), strict=True):
        if names:
            row[:] = ABSENT
            row[[column[name] for name in names if name in column]] = YES
    return Lesson(list(tagged), chosen, labels, hierarchy.pairs(chosen), np.array(list(splits.values()), np.int8))


def trust(labels: Ints) -> Floats:
    """How much each label counts. The unknown count as a faint "no", or a tag with only examples would fit anything."""
    unknown = labels == UNKNOWN
    faint = np.minimum(0.1, 10 * (labels == YES).sum(0) / np.maximum(unknown.sum(0), 1))
    return np.where(unknown, faint.astype(np.float32), np.float32(1))


def fill_splits(lesson: Lesson, groups: Ints) -> Ints:
    """Give each unsplit picture the split of a near copy, or else by its hash: a tenth to validate, a tenth to test.

    Near copies on both sides of a split would flatter every figure.
    """
    splits = lesson.splits.copy()
    if not (splits == VAL).any() and splits.all():
        # A table that names only train and test still needs pictures to calibrate on.
        free, wheel = splits == TRAIN, (VAL, *[TRAIN] * 9)
    else:
        free, wheel = splits == UNSPLIT, (VAL, TEST, *[TRAIN] * 8)
    settled = dict(zip(groups[~free].tolist(), splits[~free].tolist(), strict=True)) if TEST in wheel else {}
    for row in np.flatnonzero(free):
        splits[row] = settled.setdefault(int(groups[row]), wheel[int(lesson.keys[row][:8], 16) % 10])
    if (splits == TRAIN).sum() < FEWEST_PICTURES:
        splits[free] = TRAIN
    return splits
