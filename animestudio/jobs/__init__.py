"""Work that outlasts a request. Huey carries job ids to the workers, and the Job row is the truth.

Apps use the names below. The ones that need models load on first use, since Django imports this package first.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from animestudio.jobs.registry import JobError, task, warm_up

if TYPE_CHECKING:
    from animestudio.jobs.control import start_job
    from animestudio.jobs.running import Run

__all__ = ["JobError", "Run", "start_job", "task", "warm_up"]

_LAZY = {"start_job": "animestudio.jobs.control", "Run": "animestudio.jobs.running"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(name)
    return getattr(import_module(_LAZY[name]), name)
