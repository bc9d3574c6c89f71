"""The tasks and warm-ups that apps declare in their `tasks.py`."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

from django.utils.module_loading import autodiscover_modules

from animestudio.refusals import RefusedError

if TYPE_CHECKING:
    from animestudio.jobs.running import Run

logger = logging.getLogger(__name__)

Queue = Literal["cpu", "gpu"]
QUEUES: tuple[Queue, ...] = get_args(Queue)

TaskFunction = Callable[["Run"], dict[str, Any]]
WarmUp = Callable[[], None]


class JobError(RefusedError):
    """A failure whose message is written for the person who started the job."""


@dataclass(frozen=True)
class Task:
    function: TaskFunction
    queue: Queue
    gives_way: bool


_tasks: dict[str, Task] = {}
_warm_ups: defaultdict[Queue, list[WarmUp]] = defaultdict(list)


def task(kind: str, queue: Queue = "cpu", *, gives_way: bool = False) -> Callable[[TaskFunction], TaskFunction]:
    """Declare the function that runs jobs of `kind`. It runs again after a crash, so it must be safe to repeat.

    One that can take hours `gives_way`: when it reports progress, its worker first runs other kinds that are waiting.
    """

    def register(function: TaskFunction) -> TaskFunction:
        _tasks[kind] = Task(function, queue, gives_way)
        return function

    return register


def warm_up(queue: Queue = "cpu") -> Callable[[WarmUp], WarmUp]:
    """Declare a function that each worker of `queue` runs before its first job."""

    def register(function: WarmUp) -> WarmUp:
        _warm_ups[queue].append(function)
        return function

    return register


def find_task(kind: str) -> Task:
    autodiscover_modules("tasks")
    if kind not in _tasks:
        raise JobError(f"This studio has no job of the kind “{kind}”.")
    return _tasks[kind]


def kinds_that_give_way() -> set[str]:
    return {kind for kind, each in _tasks.items() if each.gives_way}


def run_warm_ups(queue: Queue) -> None:
    autodiscover_modules("tasks")
    for function in _warm_ups[queue]:
        try:
            function()
        except Exception:
            logger.exception("A warm-up failed, so the first job may be slow")
