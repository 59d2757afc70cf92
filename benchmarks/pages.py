"""Layouts, confidence, the language model, and where a page's time goes."""

import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest import mock

import cv2
import numpy as np
from measure import dev_pages, heading, row, scans_in, tesseract, truth_of
from PIL import Image
from rapidfuzz.distance import Levenshtein
from specimens.canvas import FONTS, line_image
from specimens.judge import judge
from specimens.layouts import KINDS, specimen

import digitize
from digitize import script
from digitize.api.catalogue import load_recognizer, model_file
from digitize.ingest.images import scan_of
from digitize.ocr.engine import read_scan
from digitize.ocr.recognize.line_model import LineModel
from digitize.store.results import Results
from digitize.training.evaluation import Score, fold
from digitize.training.invented import nonsense, number

#: Not the seeds of the tests, on which the layout rules were worked out.
SEEDS = range(100, 104)
NETWORK, DECODING = "Network, with HOG", "Decoding, with the language model"
STAGES = {
    "Decode the file": ["ingest.images.ImageDocument.scan"],
    "Polarity, flattening, threshold, skew": ["reader.positive", "orientation.prepare"],
    "Rules, pictures, chains": ["orientation.sort_ink", "orientation.find_chains"],
    "Header lines and strips": [
        "orientation.follow",
        "orientation.join_pieces",
        "orientation.cut_strips",
    ],
    NETWORK: ["recognize.line_model.LineModel._run"],
    DECODING: ["recognize.line_model.decode"],
    "Aksharas and their boxes": ["recognize.line_model._words", "reader.page_of"],
    "Reading order and tables": ["reader.keep_text", "reader.arrange"],
    "Write text and Parquet": ["output.store.Results.write_page"],
}


def layouts(_data: Path, scratch: Path) -> None:
    printed = {}
    for kind in KINDS:
        for seed in SEEDS:
            image, lines = specimen(kind, seed)
            image.save(path := scratch / f"{kind} {seed}.tif")
            printed[path] = lines
    total = sum(map(len, printed.values()))
    heading(f"{len(printed)} pages, {total} lines", "Dropped %", "Invented %", "Pages in order %")
    ours = [next(digitize.read(path)).text for path in printed]
    for name, texts in (("digitize", ours), ("Tesseract", tesseract(printed, mode=1)[0])):
        dropped, invented, in_order = zip(*map(judge, printed.values(), texts), strict=True)
        row(
            name,
            *(100 * sum(map(len, lost)) / total for lost in (dropped, invented)),
            100 * fmean(in_order),
        )


def confidence(data: Path, _scratch: Path) -> None:
    heading(
        "Set",
        "Words at 0.9 or more that are right, %",
        "Right words at 0.9 or more, %",
        "Mean confidence",
        "Share right",
    )
    sets = {
        f"`{folder.name}`": judged_words(scans_in(folder))
        for folder in sorted((data / "printed/dev").iterdir())
    }
    for name, judged in (sets | {"All": np.vstack(list(sets.values()))}).items():
        sure, right = judged[:, 0] >= 0.9, judged[:, 1] > 0
        row(name, 100 * right[sure].mean(), 100 * sure[right].mean(), *judged.mean(axis=0))
    from digitize.training.examples import load_examples

    heading(
        "Not print in Devanagari or English", "Words given", "At 0.9 or more, %", "Mean confidence"
    )
    handwritten = load_examples(data / "handwritten/calam_words_all.parquet")[0][::6]
    noto = Path("/usr/share/fonts/truetype/noto")
    rng = random.Random(0)
    others = [
        line_image(
            " ".join("".join(chr(first + rng.randrange(19)) for _ in range(4)) for _ in range(6)),
            noto / f"NotoSans{name}-Regular.ttf",
        )
        for name, first in (
            ("Bengali", 0x995),
            ("Gujarati", 0xA95),
            ("Gurmukhi", 0xA15),
            ("Kannada", 0xC95),
        )
        for _ in range(10)
    ]
    for name, images in (
        ("Handwritten Hindi words", [np.pad(i, 20, constant_values=255) for i in handwritten]),
        ("Four other Indian scripts", others),
    ):
        given = [
            word.confidence for image in images for word in next(digitize.read(image)).words
        ] or [0]
        row(name, len(given), 100 * fmean(c >= 0.9 for c in given), fmean(given))


def judged_words(scans: list[Path]) -> np.ndarray:
    """Rows of a word's confidence, and whether its letters and digits are all in the truth."""
    judged = []
    for scan in scans:
        words = [
            (parts, w.confidence)
            for w in next(digitize.read(scan)).words
            if (parts := script.words(fold(w.text)))
        ]
        read = [part for parts, _ in words for part in parts]
        blocks = Levenshtein.editops(read, script.words(fold(truth_of(scan)))).as_matching_blocks()
        right, at = {n for block in blocks for n in range(block.a, block.a + block.size)}, 0
        for parts, chance in words:
            judged.append((chance, right >= set(range(at, at + len(parts)))))
            at += len(parts)
    return np.array(judged)


def language(data: Path, _scratch: Path) -> None:
    heading("CER %", "Without the language model", "With it")
    models = LineModel(model_file("hog-line"), None), load_recognizer("hog-line")
    for name, make in (("Random numbers", number), ("Nonsense syllables", nonsense)):
        rng = random.Random(0)
        texts = [script.tidy(" ".join(make(rng) for _ in range(6))) for _ in range(300)]
        lines = [
            (text, line_image(text, rng.choice(FONTS), rng.randint(20, 30)))
            for text in texts
            if script.is_readable(text)
        ]
        row(
            name,
            *(
                Score.of(
                    (text, read_scan(scan_of(image), model, "", 1).text) for text, image in lines
                ).cer
                for model in models
            ),
        )
    pages = dev_pages(data)
    row(
        "Dev pages",
        *(
            Score.of(
                (truth_of(p), read_scan(scan_of(Image.open(p)), model, "", 1).text) for p in pages
            ).cer
            for model in models
        ),
    )


def stages(data: Path, scratch: Path) -> None:
    import pkgutil

    spent: Counter[str] = Counter()

    def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.process_time_ns()
            result = function(*arguments)
            spent[stage] += time.process_time_ns() - start
            return result

        return call

    def read_all() -> None:
        for count, scan in enumerate(pages):
            Results(scratch, str(count)).write_page(next(digitize.read(scan)), "", None)

    cv2.setNumThreads(1)
    pages = dev_pages(data)
    read_all()
    with ExitStack() as patches:
        for stage, name in (
            (stage, f"digitize.{name}") for stage, names in STAGES.items() for name in names
        ):
            patches.enter_context(mock.patch(name, timed(stage, pkgutil.resolve_name(name))))
        timed("All", read_all)()
    spent[DECODING] -= spent[NETWORK]  # Which it draws on as it goes.
    heading("Stage", "CPU ms a page")
    for stage in [*STAGES, "All"]:
        row(stage, spent[stage] / len(pages) / 1e6)
