"""The errors that a user can act on. Each carries the exit status it ends a command with."""


class DigitizeError(Exception):
    """The job could not start, or could not go on."""

    exit_status = 2


class UnreadableError(DigitizeError):
    """One file or page could not be read. It costs only itself."""

    exit_status = 1


class PagesFailedError(DigitizeError):
    """The run went through every page, and some of them failed."""

    exit_status = 1


def exit_status(failures: object) -> int:
    """That of a command which went through all its work, by whether anything failed."""
    return PagesFailedError.exit_status if failures else 0
