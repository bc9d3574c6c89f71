"""Background processes that yield the CPU to the web process and never outlive it.

A child imports this module before it lowers its priority, so nothing here may start threads, as NumPy does.
"""

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.process import BaseProcess
from threading import Thread

import django
import psutil
from django.utils.module_loading import import_string


def spawn(function: str, *args: str) -> BaseProcess:
    """Run the function with this dotted name in a new process, with Django set up."""
    process = multiprocessing.get_context("spawn").Process(target=_run, args=(function, *args))
    process.start()
    return process


def _run(function: str, *args: str) -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(15)
    if sys.platform == "linux":
        # A nice process still finishes its time slice, which a drag would wait for. An idle one gives way at once.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches every process, and the parent acts on it.
    Thread(target=_exit_with_parent, daemon=True).start()
    django.setup()
    import_string(function)(*args)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
