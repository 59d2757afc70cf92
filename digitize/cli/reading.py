"""Commands that answer at once, with no Prefect and no output folder."""

from itertools import islice
from pathlib import Path
from typing import Any

import click

from digitize.batch.process import use_one_thread
from digitize.cli import options
from digitize.cli.terminal import complain, page_name, plain
from digitize.errors import DigitizeError, UnreadableError, exit_status
from digitize.page import Page
from digitize.settings import DEFAULT_RECOGNIZERS, Settings

commands = click.Group()
CLASSIFIED_AT_ONCE = 256


@commands.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=options.PATH, help="Images or PDFs."
)
@options.reading
@click.option(
    "--overlay",
    type=options.PATH,
    metavar="PICTURE",
    help="Draw regions, reading order, lines and boxes here.",
)
def read(files: tuple[Path, ...], overlay: Path | None, **settings: Any) -> int:
    """Print the text of each page, with a form feed between pages."""
    use_one_thread()
    from digitize.api.read import read as read_file

    failed, count = False, 0
    for file in files:
        for page in read_file(file, **settings):
            count += 1
            print("\f" * (count > 1) + page.text, end="", flush=True)
            failed |= page.status == "failed"
            if page.status in ("failed", "no_text"):
                complain(
                    f"{page_name(page.source, page.number)}: {page.error or 'no text was found'}"
                )
            if overlay and page.status != "failed":
                target = overlay if count == 1 else overlay.with_stem(f"{overlay.stem}-{count}")
                _save_overlay(page, target, files)
    return exit_status(failed)


@commands.command()
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=options.PATH,
    help="Images, or folders of them.",
)
@options.recognizer(DEFAULT_RECOGNIZERS["boxes"])
@options.only
def classify(paths: tuple[Path, ...], recognizer: str, only: str) -> int:
    """Name the one character in each image: path, text, confidence and angle."""
    use_one_thread()
    from digitize.api.engines import engine_for
    from digitize.classifiers.identify import identify
    from digitize.ingest.documents import load_scan
    from digitize.ingest.folders import find_files

    model, failed = engine_for(Settings(recognizer=recognizer)).recognizer, False
    files = (found.path for path in paths for found in find_files(path) if not found.ignored)
    while batch := list(islice(files, CLASSIFIED_AT_ONCE)):
        images = []
        for file in batch:
            try:
                images.append((file, load_scan(file).pixels))
            except UnreadableError as error:
                failed = True
                complain(f"{file}: {error}")
        for (file, _), one in zip(
            images, identify([image for _, image in images], model, only), strict=True
        ):
            figures = f"{one.confidence:.3f}", f"{round(one.angle, 1) % 360:.1f}"
            print(plain(file), plain(one.text), *figures, sep="\t")
    return exit_status(failed)


def _save_overlay(page: Page, target: Path, inputs: tuple[Path, ...]) -> None:
    if target.exists() and any(path.exists() and target.samefile(path) for path in inputs):
        raise DigitizeError(f"the overlay would overwrite {target}, which is being read")
    try:
        page.overlay().save(target)
    except ValueError as error:
        raise DigitizeError(f"cannot write {target}: {error}") from error
