"""Whatever a file makes a library raise, that file alone fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from digitize.errors import DigitizeError, UnreadableError


@contextmanager
def blaming_the_file(failure: str = "the file could not be read") -> Iterator[None]:
    """Raise any error from within as an `UnreadableError` that says `failure`, and why."""
    try:
        yield
    except DigitizeError:
        raise
    except MemoryError as error:
        raise UnreadableError(f"{failure}: there was not enough memory") from error
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise UnreadableError(f"{failure}: {cause}") from error
