"""A graph of tags in which a tag may have several parents, and none is its own ancestor."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Generic, TypeVar

import numpy as np

from tagging.engine.basics import Ints, TaggingError

T = TypeVar("T", bound=Hashable)

MOST_LEVELS = 32


class Hierarchy(Generic[T]):
    def __init__(self, links: Iterable[tuple[T, T]], name: Callable[[T], str] = str) -> None:
        """Links are (child, parent). Raises TaggingError, calling tags by `name`, if they make a cycle."""
        self.links = set(links)
        parents, children = defaultdict(list), defaultdict(list)
        for child, parent in self.links:
            parents[child].append(parent)
            children[parent].append(child)
        self.parents: dict[T, list[T]] = dict(parents)
        self.children: dict[T, list[T]] = dict(children)
        self._levels: dict[T, int] = {}
        try:
            for tag in TopologicalSorter(self.parents).static_order():
                self._levels[tag] = 1 + max((self._levels[parent] for parent in self.parents.get(tag, ())), default=0)
                if self._levels[tag] > MOST_LEVELS:
                    raise TaggingError(f"That would put {name(tag)} more than {MOST_LEVELS} levels deep.")
        except CycleError as error:
            circle = " → ".join(map(name, reversed(error.args[1])))
            raise TaggingError(f"That would make a tag its own parent: {circle}.") from None

    def level(self, tag: T) -> int:
        """1 for a tag with no parent, and otherwise one more than its deepest parent's."""
        return self._levels.get(tag, 1)

    def with_ancestors(self, tags: Iterable[T]) -> set[T]:
        return _reached(tags, self.parents)

    def with_descendants(self, tags: Iterable[T]) -> set[T]:
        return _reached(tags, self.children)

    def ancestors(self, tags: Iterable[T]) -> set[T]:
        """All that `tags` imply, which includes one of themselves only if another implies it."""
        return self.with_ancestors(parent for tag in tags for parent in self.parents.get(tag, ()))

    def paths(self, tag: T) -> Iterator[list[T]]:
        """Each way down from a tag with no parent."""
        if tag not in self.parents:
            yield [tag]
        for parent in self.parents.get(tag, ()):
            yield from ([*path, tag] for path in self.paths(parent))

    def pairs(self, tags: Sequence[T]) -> Ints:
        """(pairs, 2) places in `tags` of every (descendant, ancestor), however many steps apart."""
        place = {tag: index for index, tag in enumerate(tags)}
        found = [(place[tag], place[above]) for tag in tags for above in self.ancestors([tag]) if above in place]
        return np.array(sorted(found), np.int64).reshape(-1, 2)


def _reached(start: Iterable[T], steps: Mapping[T, list[T]]) -> set[T]:
    reached = set(start)
    waiting = list(reached)
    while waiting:
        for tag in steps.get(waiting.pop(), ()):
            if tag not in reached:
                reached.add(tag)
                waiting.append(tag)
    return reached
