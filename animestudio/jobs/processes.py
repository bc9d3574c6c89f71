"""Child processes that never outlive their parent. Background ones yield the CPU to the web server.

A child imports this module before it lowers its priority, so nothing here may start threads, as NumPy does.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any

import django
import psutil
from django.utils.module_loading import import_string


class Child:
    """A function to run in a process of its own, with Django set up."""

    def __init__(self, function: Callable[..., object], *args: Any, background: bool = True) -> None:
        # By name, since its module cannot be imported until Django is set up.
        self._arguments = (background, f"{function.__module__}.{function.__name__}", *args)
        self._process: BaseProcess | None = None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def start(self) -> None:
        self.kill()
        self._process = multiprocessing.get_context("spawn").Process(target=_run, args=self._arguments)
        self._process.start()

    def is_alive(self) -> bool:
        return self._process is not None and self._process.is_alive()

    def failure(self) -> str:
        """Why a child that should be running is not, if it is not."""
        assert self._process is not None
        if not self.is_alive():
            return f"ended with the code {self._process.exitcode}"
        with suppress(psutil.Error):
            if psutil.Process(self.pid).status() == psutil.STATUS_STOPPED:
                return "is frozen"
        return ""

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()


def _run(background: bool, function: str, *args: Any) -> None:
    if background:
        _give_way()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches every process, and the parent acts on it.
    Thread(target=_exit_with_parent, daemon=True).start()
    django.setup()
    import_string(function)(*args)


def _give_way() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(15)
    if sys.platform == "linux":
        # A nice process still finishes its time slice, which a drag would wait for. An idle one gives way at once.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
