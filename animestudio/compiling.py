"""The engines' inner loops, compiled once and kept on disk. They release the lock, so a drag never waits for one."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled(loop: Loop, *, fastmath: bool = True) -> Loop:
    return cast("Loop", numba.njit(cache=True, nogil=True, fastmath=fastmath, error_model="numpy")(loop))


def compiled_exactly(loop: Loop) -> Loop:
    """With every operation rounded as NumPy would round it."""
    return compiled(loop, fastmath=False)


def inlined(step: Loop) -> Loop:
    """For a small step of a compiled loop, which a call would keep from working on many values at once."""
    return cast("Loop", numba.njit(forceinline=True, fastmath=True, error_model="numpy")(step))
