"""Progress on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(verbosity: int, unit: str) -> Iterator[Callable[..., None]]:
    """Gives `progress(done, total, note)`. It shows nothing in a pipe or a log."""
    with tqdm(unit=unit, unit_scale=unit == "B", disable=None if verbosity else True, leave=False) as bar:

        def progress(done: float, total: float, note: str = "") -> None:
            bar.total, bar.desc = total, note
            bar.update(done - bar.n)

        yield progress
