"""Commands that make and measure recognizers."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from digitize.cli import options
from digitize.cli.terminal import complain, plain
from digitize.errors import DigitizeError, UnreadableError, exit_status
from digitize.settings import DEFAULT_RECOGNIZERS, Layout, Settings

commands = click.Group()
_labelled = click.argument(
    "folder",
    metavar="DIR",
    type=options.PATH,
    help="Scans with NAME.gt.txt beside them, or a corrected OUT.",
)
_target = click.argument("model", type=options.PATH, help="The model file to write.")


@commands.command()
@_labelled
@options.recognizer()
@options.layout
@click.option(
    "--confusions", type=click.IntRange(0), default=10, help="How many of the commonest to list."
)
@click.option("--strict", is_flag=True, help="Count every difference that print shows.")
def evaluate(
    folder: Path, recognizer: str | None, layout: Layout, confusions: int, strict: bool
) -> int:
    """Measure character and word error rates against ground truth."""
    from digitize.api.engines import engine_for
    from digitize.api.pages import read_page
    from digitize.ingest.documents import open_document
    from digitize.training.evaluation import Score
    from digitize.training.truth import labelled_in

    score, files, failed = Score(strict), labelled_in(folder), False
    engine = engine_for(Settings(recognizer=recognizer, layout=layout))
    for labelled in files:
        pages = []
        try:
            with closing(open_document(labelled.path)) as document:
                for index in labelled.indices(len(document)):
                    pages.append(read_page(document, index, engine, ""))
        except UnreadableError as error:  # What was not read counts as wrong.
            failed = True
            complain(f"{labelled.path}: {error}")
        for pair in labelled.pairs(pages):
            score.add(*pair)
    if not score.characters:
        raise DigitizeError(f"the ground truth in {folder} is empty")
    count = len({labelled.path for labelled in files})
    print(f"{count} file{'s' * (count != 1)}, CER {score.cer:.2f}%, WER {score.wer:.2f}%")
    if strict:
        print(f"{score.colon_errors} colons and visargas were taken for each other")
    for (truth, text), count in score.confusions.most_common(confusions):
        print(plain(f'{count:6}  "{truth}" read as "{text}"'))
    return exit_status(failed)


@commands.command()
@_labelled
@_target
@options.recognizer(DEFAULT_RECOGNIZERS["page"])
def adapt(folder: Path, model: Path, recognizer: str) -> None:
    """Tune the line model to one book, from a few pages of its ground truth."""
    with _train_extra():
        from digitize.training.lines.adapt import adapt as tune

    outcome = tune(folder, _writable(model), recognizer)
    print(f"Learnt from {outcome.learnt_from} lines. On {outcome.held_back} that were held back:")
    print(f"CER {outcome.before:.2f}% before, {outcome.after:.2f}% after.")
    if outcome.helped:
        print(plain(f"Use it with --recognizer {model}"))
    else:
        print("It did not clearly help, and no model was changed. Add pages, or check their truth.")


@commands.command()
@click.argument("method", help="Such as hog-svm or eigenspace.")
@click.argument(
    "data", type=options.PATH, help="A folder for each class, a Parquet file, or fonts."
)
@_target
@options.only
@click.option("--parameters", default="{}", metavar="JSON", help="""Such as '{"cell": 8}'.""")
def train(method: str, data: Path, model: Path, only: str, parameters: str) -> None:
    """Train a character classifier, and measure it on images that it held back."""
    from digitize.training.characters import train_classifier

    try:
        chosen = dict(json.loads(parameters))
    except (ValueError, TypeError) as error:
        raise DigitizeError(f"--parameters is not a JSON object: {error}") from error
    with _train_extra():
        outcome = train_classifier(method, data, _writable(model), only, chosen)
    print(
        f"{outcome.classes} classes; {outcome.accuracy:.2%} right of {outcome.held_back} held back."
    )
    print(plain(f"Wrote {model} and {outcome.picture}"))


def _writable(model: Path) -> Path:
    """A slip in the order of the arguments must not cost somebody their data."""
    from digitize.networks.modelfile import ModelFile

    if model.exists():
        ModelFile(model)
    return model


@contextmanager
def _train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise DigitizeError(
            f"this needs the `train` extra, for {error.name}: pip install '.[train]'"
        ) from error
