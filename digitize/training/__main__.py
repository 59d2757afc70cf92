"""The steps that rebuild the shipped models. docs/models.md describes DATA."""

import logging
from pathlib import Path

import click

from digitize.batch.process import tune_memory
from digitize.training import recipe, which_language
from digitize.training.detector import steps as detector_steps
from digitize.training.lines import steps as line_steps
from digitize.training.options import data_argument, system_fonts_option

commands = click.Group()
app = click.CommandCollection(
    sources=[
        commands,
        recipe.commands,
        line_steps.commands,
        detector_steps.commands,
        which_language.commands,
    ],
    help=__doc__,
)


@commands.command()
@data_argument
@click.argument("methods", nargs=-1, required=True)
@system_fonts_option
def characters(data: Path, methods: tuple[str, ...], system_fonts: Path) -> None:
    """Train these shipped character classifiers."""
    from digitize.training.shipped import build

    build(list(methods), data, system_fonts)


if __name__ == "__main__":
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    tune_memory()
    app()
