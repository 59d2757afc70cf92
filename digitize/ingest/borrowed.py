"""Settings that belong to the whole process, which we hold only while we decode."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from PIL import Image

from digitize.ingest.scan import MAX_PIXELS


class _Shared:
    """A setting that the first thread in makes, and the last one out undoes."""

    def __init__(self, setting: Callable[[], AbstractContextManager[object]]) -> None:
        self._setting, self._undo = setting, ExitStack()
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._setting())
            self._users += 1

    def __exit__(self, *_error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@contextmanager
def _no_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL|pikepdf|digitize")
        yield


@contextmanager
def _our_limit() -> Iterator[None]:
    theirs = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = theirs and max(theirs, 2 * MAX_PIXELS)  # AVIF is allowed half of it.
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = theirs


#: The decoders warn of odd metadata, stray bytes and large pages, none of which matters here.
quietly = _Shared(_no_warnings)
#: Pillow's guard would refuse a broadsheet. `check_size` stands in for it.
unguarded = _Shared(_our_limit)
#: No smaller page needs `unguarded`, unless the caller has lowered Pillow's limit.
_PILLOWS_LIMIT = 89_478_485


@contextmanager
def decoding(width: int, height: int) -> Iterator[None]:
    """The caller's other threads keep their guard, except while a page that needs more loads."""
    limit = min(Image.MAX_IMAGE_PIXELS or _PILLOWS_LIMIT, _PILLOWS_LIMIT)
    with quietly, ExitStack() as stack:
        if 2 * width * height > limit:
            stack.enter_context(unguarded)
        yield
