"""What a row of the table is, and how a time is taken."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

SIZES = ("small", "usual", "large")
INTERFACES = ("engine", "command", "api", "socket", "page", "browser")


class MissingError(Exception):
    """A peer, a model or a program that is not here. The row says so, and is no failure."""


class Size(NamedTuple):
    name: str  # of SIZES
    value: object
    label: str


def counted(usual, what):
    """The usual size, and ten times that."""
    return [Size(name, count, f"{count:,} {what}") for name, count in (("usual", usual), ("large", 10 * usual))]


class Timed(NamedTuple):
    seconds: float
    note: str = ""


class Peer(NamedTuple):
    name: str
    measure: Callable  # (bench, size's value) -> seconds


class Case(NamedTuple):
    feature: str
    what: str
    interface: str
    size: Size
    measure: Callable  # (bench, size's value) -> Timed or seconds
    peer: Peer | None
    long: bool  # It repeats another row's work at length, so it runs only with --all.


class Cases(list):
    def add(self, feature, what, interface, sizes, peer=None, *, long=()):
        """A decorator for the function that measures. `long` names sizes."""

        def register(measure):
            self.extend(Case(feature, what, interface, size, measure, peer, size.name in long) for size in sizes)
            return measure

        return register


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def typical(work, runs=3):
    """The median, after one run that warms it up."""
    return statistics.median([seconds(work) for _ in range(runs + 1)][1:])


def spread(times):
    """The median of many short times, with their 95th percentile."""
    return Timed(statistics.median(times), f"95%: {duration(statistics.quantiles(times, n=20)[-1])}")


def duration(time_s):
    value, unit = (time_s, "s") if time_s >= 0.9995 else (1000 * time_s, "ms")
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"
