"""Settings for the processes that are ours alone. `digitize.read` changes none in its caller's."""

import ctypes
import gc
import os
import sys
from typing import NoReturn

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def use_one_thread() -> None:
    """Call it before NumPy loads. Pages are shared between processes, not threads."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"


def tune_memory() -> None:
    # A page makes thousands of small objects and no cycles, as does loading Prefect.
    gc.set_threshold(50_000)
    # glibc would hand each page's arrays back to the system, and fault them in again.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)


def exit_at_once(status: int) -> NoReturn:
    """For when everything is written and stopped. Unloading the libraries would take a second."""
    if util := sys.modules.get("multiprocessing.util"):
        util._run_finalizers()  # Or the workers' semaphores would be reported as leaked.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def do_without_pandas() -> None:
    """Wherever it is installed, pyarrow, DuckDB and scikit-learn spend half a second loading it."""
    sys.meta_path.insert(0, _NoPandas())


class _NoPandas:
    def find_spec(self, name: str, _path: object, _target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("digitize does without pandas", name=name)
