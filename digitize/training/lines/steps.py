"""The steps that build the line models and their language model, as commands."""

from pathlib import Path

import click

from digitize.api.catalogue import load_recognizer
from digitize.networks.modelfile import SHIPPED, ModelFile, part_path
from digitize.ocr.recognize.spec import LINE_METHOD
from digitize.training.options import (
    PATH,
    data_argument,
    seed_option,
    system_fonts_option,
    work_argument,
)

commands = click.Group()
MODELS = {"print": SHIPPED / f"{LINE_METHOD}.model", "handwriting": part_path("handwriting")}
_network = click.argument("network", type=click.Choice(list(MODELS)))
_model = click.option("--model", type=PATH, help="Another file than the shipped one.")


@commands.command()
@data_argument
def language(data: Path) -> None:
    """Build the language model from the text and the training pages' ground truth."""
    from digitize.training.lines.language import build, training_texts

    build(training_texts(data), part_path("language"))


@commands.command()
@data_argument
@work_argument
@click.option("--printed", default=30, help="Shards of print.")
@click.option("--written", default=20, help="Shards of handwriting.")
@seed_option
@system_fonts_option
def render(data: Path, work: Path, seed: int, system_fonts: Path, **counts: int) -> None:
    """Render shards of training strips into WORK."""
    from digitize.training.lines.render import Renderer, render_shards

    renderer = Renderer(data, system_fonts)
    for kind, count in counts.items():
        render_shards(renderer, work, kind, count, seed)


@commands.command()
@_network
@data_argument
@work_argument
@_model
def match(network: str, data: Path, work: Path, model: Path | None) -> None:
    """Pair the real training scans with their ground truth, as shards in WORK."""
    from digitize.training import samples
    from digitize.training.lines.sources import real_handwriting, real_print

    sources = real_print if network == "print" else real_handwriting
    for name, matched in sources(data, load_recognizer(str(model or MODELS[network]))):
        samples.save(work / f"{name}.arrow", matched)
        click.echo(f"{name}: {len(matched)} strips, {sum(len(s.text) for s in matched)} characters")


@commands.command()
@_network
@work_argument
@click.option("--steps", default=60_000)
@click.option("--start", type=PATH, help="A model to start from.")
@seed_option
def fit(network: str, work: Path, steps: int, start: Path | None, seed: int) -> None:
    """Train a line network on the shards in WORK. Run it again to resume."""
    from digitize.training.lines.fit import RECIPES, train

    first = ModelFile(start) if start else None
    for step, loss in train(work, RECIPES[network], steps, seed, first):
        click.echo(f"step {step}: loss {loss:.4f}")


@commands.command()
@_network
@work_argument
@_model
def export(network: str, work: Path, model: Path | None) -> None:
    """Write the checkpoint in WORK as a model file."""
    from digitize.training.lines.fit import RECIPES, export_checkpoint

    export_checkpoint(work, RECIPES[network], model or MODELS[network])


@commands.command()
@_network
@data_argument
@_model
@seed_option
@system_fonts_option
def calibrate(network: str, data: Path, model: Path | None, seed: int, system_fonts: Path) -> None:
    """Fit a model's confidence to faces and hands that did not train it."""
    from digitize.training.lines import calibrate as fitting
    from digitize.training.lines.render import Renderer

    renderer, path = Renderer(data, system_fonts, held_out=True), model or MODELS[network]
    if network == "print":
        lines = fitting.unseen_print(renderer, seed)
    else:
        lines = fitting.unseen_handwriting(data, renderer, load_recognizer(str(path)), seed)
    click.echo(fitting.calibrate(path, lines))
