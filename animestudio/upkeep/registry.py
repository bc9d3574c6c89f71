"""What apps declare in their `upkeep.py`: which stored files they need, and which of their rows expire."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from django.utils.module_loading import autodiscover_modules

if TYPE_CHECKING:
    from animestudio.storage import Stored

Keeper = Callable[[], Iterable[str]]
Tidier = Callable[[], None]

_keepers: dict[Keeper, tuple[str, ...]] = {}
_tidiers: list[Tidier] = []


class Unsettled(str):
    """A folder that a running job is writing in. It is kept, but a backup could not take it in a fit state."""

    __slots__ = ()


def keeps(*folders: str) -> Callable[[Keeper], Keeper]:
    """Declare a function that names every stored file in `folders` that a row needs, even a row in the bin.

    A name that ends in "/" stands for whatever is in that folder. Any other file there is deleted in time.
    """

    def register(function: Keeper) -> Keeper:
        _keepers[function] = folders
        return function

    return register


def tidies(function: Tidier) -> Tidier:
    """Declare a function to run every hour."""
    _tidiers.append(function)
    return function


def tidy_rows() -> None:
    autodiscover_modules("upkeep")
    for function in _tidiers:
        function()


class Needs:
    """The stored files that the database needs, as it is now."""

    def __init__(self, *, settled_only: bool = False) -> None:
        autodiscover_modules("upkeep")
        names = (name for keeper in _keepers for name in keeper())
        self._names = {name for name in names if not (settled_only and isinstance(name, Unsettled))}

    def __contains__(self, name: str) -> bool:
        folders = (name[: place + 1] for place, letter in enumerate(name) if letter == "/")
        return name in self._names or (not name.endswith(".partial") and not self._names.isdisjoint(folders))

    @property
    def files(self) -> set[str]:
        """Those that must be there."""
        return {name for name in self._names if not name.endswith("/")}


def stored_files() -> Iterator["Stored"]:
    """Only those in the studio's own folders, since a bucket may hold other things."""
    from animestudio.storage import storage

    autodiscover_modules("upkeep")
    for folder in sorted({folder for folders in _keepers.values() for folder in folders}):
        yield from storage().listing(folder)
