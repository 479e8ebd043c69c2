"""The inner loops, compiled by numba: small functions on plain arrays, which check no bounds."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from readlab.errors import ReadlabError
from readlab.source_code import files_digest

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

# Compiled code calls nothing outside this folder, so an edit elsewhere need not compile it again.
_SOURCES = files_digest({file.name: file for file in Path(__file__).parent.glob("*.py")})[:8]
_CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def constants(start: int, stop: int) -> list[Any]:
    """A range as NumPy integers, as numba compiles a function anew for each Python constant."""
    return list(np.arange(start, stop))


class _QuickCache(FunctionCache):
    """Loads code without first importing all of numba's compiler, a quarter of a short run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def entry(function: Function) -> Function:
    """Compile a function that Python calls. It frees other threads, and is cached on disk."""
    # numba's cache misses changes to callees in other files, so its name covers them all.
    function.__qualname__ += f"_{_SOURCES}"
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _QuickCache(function)
    return compiled


def inner(function: Function) -> Function:
    """Compile a function that only compiled code calls. It cannot allocate arrays."""
    # Without the runtime there is no reference counting, which would cost more than the work.
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", forceinline=True, **options)(function)


def in_threads(
    work: Callable[[Item], Result], items: list[Item], threads: int | None = None
) -> list[Result]:
    """`work` on each item, in order. By default on all cores, or on NUMBA_NUM_THREADS."""
    if threads is not None and threads < 1:
        raise ReadlabError(f"threads must be 1 or more, or None for all cores, not {threads}.")
    with ThreadPoolExecutor(threads or _CORES) as pool:
        return list(pool.map(work, items))


def in_batches(
    work: Callable[[np.ndarray], None], bounds: np.ndarray, threads: int | None = None
) -> None:
    """`work` on runs of sentences. Sentence i has the rows from `bounds[i]` to `bounds[i + 1]`."""
    size = 64
    batches = [bounds[start : start + size + 1] for start in range(0, len(bounds) - 1, size)]
    in_threads(work, batches, threads)
