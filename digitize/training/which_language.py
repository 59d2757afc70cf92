"""Build the model that tells the Devanagari languages apart: naive Bayes on runs of characters."""

import lzma
from pathlib import Path

import click
import numpy as np

from digitize import script
from digitize.networks import modelfile
from digitize.ocr.languages import DEVANAGARI, HASH_BITS, MODEL, STEP, letters_of, runs_in
from digitize.page import Language
from digitize.training.options import data_argument

#: Each language's file, and the number of lines in its first source, which is held out.
FILES: dict[Language, tuple[str, int]] = {
    "hi": ("hin", 1959),
    "mr": ("mar", 1949),
    "sa": ("san", 650),
    "ne": ("nep", 1883),
    "en": ("eng", 1974),
}
#: Each run is taken to have this share of the text more, so that no rare word decides alone.
SMOOTHING = 3e-7
#: Lines counted at once.
BATCH = 2000

commands = click.Group()


def split(texts: Path, language: Language) -> tuple[list[str], list[str]]:
    """The lines that are held out, and the rest."""
    name, held = FILES[language]
    lines = script.respell((texts / f"{name}.txt").read_text("utf-8")).splitlines()
    return lines[:held], lines[held:]


@commands.command()
@data_argument
def which_language(data: Path) -> None:
    """Build the model that names each region's language."""
    texts = data / "text"
    counts = np.zeros((2**HASH_BITS, len(DEVANAGARI)))
    for column, language in enumerate(DEVANAGARI):
        more = lzma.decompress((texts / "more" / f"{FILES[language][0]}.txt.xz").read_bytes())
        lines = split(texts, language)[1] + more.decode().splitlines()
        for start in range(0, len(lines), BATCH):
            runs = runs_in(letters_of(" ".join(lines[start : start + BATCH])))
            counts[:, column] += np.bincount(runs.ravel(), minlength=len(counts))
    costs = -np.log(counts / counts.sum(axis=0) + SMOOTHING)
    steps = np.round((costs - costs.min(axis=1, keepdims=True)) / STEP)
    modelfile.save(MODEL, "which-language", {"costs": steps.clip(0, 255).astype(np.uint8)})
