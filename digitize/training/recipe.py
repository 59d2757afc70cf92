"""Every step that makes the shipped models, in order."""

import subprocess
import sys
from pathlib import Path

import click

from digitize.training.manifest import MANIFEST, differences, manifest_of
from digitize.training.options import data_argument, seed_option, work_argument

commands = click.Group()
#: The models that are already there only pair the real scans' lines with their truth.
STEPS = (
    "language {data}",
    "which-language {data}",
    "render {data} {work} --seed {seed}",
    "match print {data} {work}",
    "match handwriting {data} {work}",
    "fit handwriting {work} --seed {seed}",
    "export handwriting {work}",
    "calibrate handwriting {data} --seed {seed}",
    "fit print {work} --seed {seed}",
    "export print {work}",
    "calibrate print {data} --seed {seed}",
    "detector stock {data} {work}/detector",
    "detector fit {work}/detector",
    "detector export {work}/detector",
    "characters {data} hog-svm hog-knn hog-mlp laplacian hog-hand grid-net eigenspace",
)


def command_lines(data: Path, work: Path, seed: int) -> list[list[str]]:
    return [
        [word.format(data=data, work=work, seed=seed) for word in step.split()] for step in STEPS
    ]


@commands.command()
@data_argument
@work_argument
@seed_option
def rebuild(data: Path, work: Path, seed: int) -> None:
    """Rebuild every shipped model, if DATA is as the manifest has it. Training resumes."""
    if changed := differences(data):
        raise click.ClickException(f"{', '.join(changed)}: not as in the manifest; see `manifest`")
    for arguments in command_lines(data, work, seed):
        click.echo(" ".join(arguments))
        # A process each, so that a step loads the models which the last one wrote.
        subprocess.run([sys.executable, "-m", "digitize.training", *arguments], check=True)


@commands.command()
@data_argument
def manifest(data: Path) -> None:
    """Record DATA as what the shipped models are made from."""
    MANIFEST.write_text("".join(f"{line}\n" for line in manifest_of(data)), "utf-8")
