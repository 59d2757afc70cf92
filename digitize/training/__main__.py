"""The steps that rebuild the shipped models. docs/models.md gives their order and DATA."""

import logging
from pathlib import Path

import click

from digitize import script
from digitize.api.catalogue import LANGUAGE_MODEL, LINE_METHOD, load_recognizer
from digitize.batch.process import tune_memory
from digitize.networks.modelfile import SHIPPED

PATH = click.Path(path_type=Path)
app = click.Group(help=__doc__)
_data, _work = (click.argument(name, type=PATH) for name in ("data", "work"))
_system_fonts = click.option("--system-fonts", type=PATH, default="/usr/share/fonts")


@app.command()
@_data
@_work
@click.option("--shards", default=75)
@_system_fonts
def render(data: Path, work: Path, shards: int, system_fonts: Path) -> None:
    """Render shards of 10,000 training strips into WORK."""
    from digitize.training.render import Renderer, render_shards

    render_shards(Renderer(data / "fonts", data / "text", system_fonts), work, shards)


@app.command()
@_data
@_system_fonts
def gauge(data: Path, system_fonts: Path) -> None:
    """Train the gauge of header line and core height."""
    from digitize.ocr.detect.header import GAUGE
    from digitize.training.gauge import train_gauge
    from digitize.training.render import Renderer

    train_gauge(Renderer(data / "fonts", data / "text", system_fonts), GAUGE)


@app.command()
@_data
def language(data: Path) -> None:
    """Build the language model from the text and the training pages' ground truth."""
    from digitize.training.corpus import LANGUAGE_SHARES, sentences
    from digitize.training.language import build

    lines = [line for name in LANGUAGE_SHARES for line in sentences(data / "text", name)]
    truths = (path.read_text("utf-8") for path in sorted(data.glob("printed/train/*/*.gt.txt")))
    lines += [script.colons_to_visargas(script.tidy(truth)) for truth in truths]
    build(
        lines + [path.read_text("utf-8") for path in sorted(data.glob("text/*.words"))],
        LANGUAGE_MODEL,
    )


@app.command()
@_work
@click.option("--steps", default=58_000)
def fit(work: Path, steps: int) -> None:
    """Train the line network on the shards in WORK. Run it again to resume."""
    from digitize.training.fit import train

    for step, loss in train(work, steps):
        print(f"step {step}: loss {loss:.4f}", flush=True)


@app.command()
@_work
@click.option("--model", type=PATH, default=SHIPPED / f"{LINE_METHOD}.model")
def export(work: Path, model: Path) -> None:
    """Write the checkpoint in WORK as a model file."""
    from digitize.training.export import export_checkpoint

    export_checkpoint(work, model)


@app.command()
@_data
@_work
@click.option("--recognizer", default=LINE_METHOD)
@click.option("--doubt-above", default=0.9)
def match(data: Path, work: Path, recognizer: str, doubt_above: float) -> None:
    """Pair the training scans' lines with their ground truth, as shards in WORK."""
    from digitize.training import real, samples
    from digitize.training.examples import load_examples
    from digitize.training.match import match as match_line
    from digitize.training.truth import labelled_in

    model = load_recognizer(recognizer)
    for source in sorted((data / "printed" / "train").iterdir()):
        if source.is_dir():
            kind, lines = "pages", real.page_lines(labelled_in(source), model)
        else:
            kind, lines = "words", real.word_lines(*load_examples(source), model)
        matched = [sample for line in lines for sample in match_line(*line, doubt_above)]
        samples.save(work / f"{kind}-{source.stem}.arrow", matched)
        print(
            f"{source.name}: {len(matched)} strips, {sum(len(s.text) for s in matched)} characters",
            flush=True,
        )


@app.command()
@_data
@click.argument("methods", nargs=-1, required=True)
@_system_fonts
def characters(data: Path, methods: tuple[str, ...], system_fonts: Path) -> None:
    """Train these shipped character classifiers."""
    from digitize.training.shipped import build

    build(list(methods), data, system_fonts)


if __name__ == "__main__":
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    tune_memory()
    app()
