"""The steps that rebuild the detector. docs/detector.md gives their order."""

import random
from pathlib import Path

import click

from digitize.training.options import PATH, data_argument, system_fonts_option, work_argument

#: So many types are made.
TYPES = 700
#: At most so many real words are labelled.
REAL_WORDS = 2500
detector = click.Group("detector", help=__doc__)
commands = click.Group(commands=[detector])


@detector.command()
@data_argument
@work_argument
@system_fonts_option
@click.option("--real/--no-real", default=True, help="Label real scans with the shipped models.")
def stock(data: Path, work: Path, system_fonts: Path, real: bool) -> None:
    """Prepare in WORK the types, pictures and real scans that pages are made from."""
    from digitize.training.detector import foundry, real_pages
    from digitize.training.detector.stock import KINDS, Stock, sample_photos
    from digitize.training.lines.render import Renderer

    rng, renderer = random.Random(0), Renderer(data, system_fonts)
    types = {
        kind: [foundry.make_type(rng, renderer, kind) for _ in range(round(share * TYPES))]
        for kind, share in KINDS.items()
    }
    scans = real_pages.label_folder(data / "printed" / "train", REAL_WORDS) if real else ([], [])
    Stock(types, foundry.make_ornaments(renderer), sample_photos(), *scans).save(work)
    print(f"{TYPES} types, {len(scans[0])} real pages, {len(scans[1])} real words")


@detector.command()
@work_argument
@click.option("--start", type=PATH, help="A detector's model file to train on from.")
@click.option("--steps", default=40_000)
@click.option("--batch", default=3)
@click.option("--crop", default=320, help="The side of a crop: a multiple of 64, up to 512.")
@click.option("--rate", default=3e-3)
@click.option("--workers", default=0, help="Processes that lay out pages, to keep a GPU busy.")
def fit(
    work: Path, start: Path | None, steps: int, batch: int, crop: int, rate: float, workers: int
) -> None:
    """Train the network on the stock in WORK. Run it again to resume."""
    from digitize.training.detector.fit import Plan, train

    for step, losses in train(work, Plan(steps, batch, crop, rate, workers), start):
        print(f"step {step}:", *(f"{name} {loss:.4f}" for name, loss in losses.items()), flush=True)


@detector.command()
@work_argument
@click.option("--model", type=PATH, help="By default, the shipped detector.")
def export(work: Path, model: Path | None) -> None:
    """Write the checkpoint in WORK as a model file."""
    from digitize.ocr.detect.learned import SHIPPED_DETECTOR
    from digitize.training.detector.export import export_checkpoint

    export_checkpoint(work, model or SHIPPED_DETECTOR)
