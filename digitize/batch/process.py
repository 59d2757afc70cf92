"""Settings for the processes that are ours alone. `digitize.read` changes none in its caller's."""

import ctypes
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

#: Pages are shared between processes, not threads.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
#: With glibc's heap in huge pages, a page reads 2% faster. The user's own setting stands.
HUGE_PAGES = {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")}
#: What `--verbose` sets in the environment, where workers and scheduled runs find it.
VERBOSE = "DIGITIZE_VERBOSE"
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


def use_one_thread() -> None:
    """Call it before NumPy loads."""
    os.environ.update(ONE_THREAD)


def tune_memory() -> None:
    # A page makes thousands of small objects and no cycles, as does loading Prefect.
    gc.set_threshold(50_000)
    gc.freeze()
    # glibc would hand each page's arrays back to the system, and fault them in again.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)


@contextmanager
def loading_libraries() -> Iterator[None]:
    """What they make lasts for good, so the collector need not look at it."""
    was_on, was_frozen = gc.isenabled(), gc.get_freeze_count()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if not was_frozen:  # Frozen, a caller's own objects would not be finalized at its exit.
            gc.unfreeze()
        if was_on:
            gc.enable()


def is_verbose() -> bool:
    return bool(os.environ.get(VERBOSE))


def start_log() -> None:
    """If verbose, print this package's log on the standard error."""
    log = logging.getLogger("digitize")
    if is_verbose() and log.propagate:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s process %(process)d: %(message)s"))
        log.addHandler(handler)
        log.setLevel(logging.DEBUG)
        log.propagate = False
