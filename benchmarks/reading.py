"""The line models: on what scholars print, on unfamiliar type and hands, and after `adapt`."""

import random
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import DIGITIZE, cost_of, dev_pages, heading, row, scans_in, truth_of
from PIL import Image
from specimens.canvas import FONTS, line_image

import digitize
from digitize import script
from digitize.api.catalogue import model_file
from digitize.ingest.images import scan_of
from digitize.ocr.detect import default_detector
from digitize.ocr.engine import Engine
from digitize.ocr.recognize.line_model import LineModel
from digitize.ocr.recognize.spec import LineSpec
from digitize.training.evaluation import Score, judge_words
from digitize.training.examples import load_examples
from digitize.training.invented import nonsense, number
from digitize.training.texts import running_text

SCHOLARLY = (
    "iast_diacritics", "vedic_accents", "ids_emails_urls", "colon_as_visarga", "underlined",
    "watermark", "superscripts_symbols",
)  # fmt: skip
SURE = 0.9
Labelled = list[tuple[str, object]]


def scholarly(data: Path, _scratch: Path) -> None:
    heading("Page", "Strict CER %", "Colons and visargas confused")
    for scan in (data / "reported" / f"{name}.png" for name in SCHOLARLY):
        score = _score([(truth_of(scan), scan)], strict=True)
        row(f"`{scan.stem}`", score.cer, score.colon_errors)


def unseen(data: Path, _scratch: Path) -> None:
    """Held-out text and random numbers, in families that trained nothing."""
    heading("Family", "CER %", "Numbers", "At 0.9 or more, %", "Of those, right %")
    words = _held_out_words(data)
    for font in sorted(data.glob("unseen-fonts/*.ttf")):
        rng = random.Random(0)
        prose = [_scanned(rng, _passage(rng, words), font) for _ in range(150)]
        texts = (f"{rng.choice(words)} {number(rng)} {rng.choice(words)}" for _ in range(400))
        judged = _judged((_scanned(rng, text, font) for text in texts), numbers_only=True)
        sure, right = judged[:, 0] >= SURE, judged[:, 1] > 0
        family = font.stem.partition("_")[0]
        row(family, _score(prose).cer, len(judged), 100 * sure.mean(), 100 * right[sure].mean())


def confidence(data: Path, _scratch: Path) -> None:
    heading("Set", *_CONFIDENCE)
    sets = {f"`{f.name}`": _judged(_typed(scans_in(f))) for f in sorted(data.glob("printed/dev/*"))}
    for name, judged in (sets | {"All": np.vstack(list(sets.values()))}).items():
        row(name, *_confidence(judged))


def handwriting(data: Path, _scratch: Path) -> None:
    heading("Set", "CER %", *_CONFIDENCE)
    for name in ("calam_words_all", "manuscript_lines_test"):
        images, labels = load_examples(data / "handwritten" / f"{name}.parquet")
        labelled: Labelled = list(zip(labels, images, strict=True))
        row(f"`{name}`", _score(labelled).cer, *_confidence(_judged(labelled)))


def language(data: Path, _scratch: Path) -> None:
    heading("CER %", "Without the language model", "With it")
    file, rng = model_file("hog-line"), random.Random(0)
    models = LineModel(file, replace(LineSpec.of(file), language=None)), LineModel(file)
    sets = {"Dev pages": [(truth_of(page), Image.open(page)) for page in dev_pages(data)]}
    broken = scans_in(data / "printed" / "dev" / "san_broken_type")
    sets["`san_broken_type`"] = [(truth_of(page), Image.open(page)) for page in broken]
    for name, make in (("Random numbers", number), ("Nonsense syllables", nonsense)):
        texts = [script.tidy(" ".join(make(rng) for _ in range(6))) for _ in range(300)]
        readable = filter(script.is_readable, texts)
        sets[name] = [(t, line_image(t, rng.choice(FONTS), rng.randint(20, 30))) for t in readable]
    for name, labelled in sets.items():
        scores = (
            Score.of((text, engine.read(scan_of(image), "", 1).text) for text, image in labelled)
            for engine in (Engine(default_detector(), model) for model in models)
        )
        row(name, *(score.cer for score in scores))


def adaptation(data: Path, scratch: Path) -> None:
    """Five pages of a book teach a model, which is measured on the others and thrown away."""
    heading("Book", "`adapt`, CPU s", "CER % on its other pages, before", "After")
    books = [data / "printed" / "dev" / name for name in ("san_broken_type", "san_letterpress")]
    books += [_book(data, font, scratch) for font in sorted(data.glob("unseen-fonts/*.ttf"))]
    for book in books:
        scans = scans_in(book)
        taught = scans[1 :: len(scans) // 5][:5]
        (folder := scratch / f"five of {book.name}").mkdir()
        for path in (*taught, *(scan.with_suffix(".gt.txt") for scan in taught)):
            shutil.copy(path, folder)
        cpu = cost_of(DIGITIZE, "adapt", folder, model := scratch / f"{book.name}.model").cpu
        others = _typed([scan for scan in scans if scan not in taught])
        row(f"`{book.name}`", round(cpu), _score(others).cer, _score(others, model).cer)


_CONFIDENCE = (
    "Words at 0.9 or more that are right, %",
    "Right words at 0.9 or more, %",
    "Mean confidence",
    "Share right",
)


def _confidence(judged: np.ndarray) -> list[float]:
    sure, right = judged[:, 0] >= SURE, judged[:, 1] > 0
    return [100 * right[sure].mean(), 100 * sure[right].mean(), *judged.mean(axis=0)]


def _typed(scans: list[Path]) -> Labelled:
    return [(truth_of(scan), scan) for scan in scans]


def _score(labelled: Labelled, model: Path | None = None, strict: bool = False) -> Score:
    texts = ((truth, next(digitize.read(scan, recognizer=model)).text) for truth, scan in labelled)
    return Score.of(texts, strict)


def _judged(labelled: Iterable[tuple[str, object]], numbers_only: bool = False) -> np.ndarray:
    """Rows of a word's confidence, and whether its letters and digits are the truth's."""
    rows = []
    for truth, scan in labelled:
        words = list(next(digitize.read(scan)).words)
        for word, right in zip(words, judge_words([w.text for w in words], truth), strict=True):
            if right is not None and (not numbers_only or any(map(str.isdecimal, word.text))):
                rows.append((word.confidence, right))
    return np.array(rows)


def _held_out_words(data: Path) -> list[str]:
    texts = (
        running_text(data / "text", name, True)[:60_000] for name in ("hin", "mar", "san", "nep")
    )
    return [
        word
        for text in texts
        for word in text.split()
        if script.words(word) == [word]
        and script.has_letters(word)
        and script.is_readable(word)
        and len(word) < 24
    ]


def _passage(rng: random.Random, words: list[str]) -> str:
    start = rng.randrange(len(words) - 7)
    return " ".join(words[start : start + 7])


def _scanned(rng: random.Random, text: str, font: Path, size: int = 0) -> tuple[str, np.ndarray]:
    """A line drawn large and reduced, with grain."""
    drawn = line_image(text, font, 2 * (size or rng.randint(24, 36))).reduce(2)
    grain = np.random.default_rng(rng.getrandbits(32)).normal(0, 6, drawn.size[::-1])
    return text, (np.asarray(drawn) * 0.85 + 20 + grain).clip(0, 255).astype(np.uint8)


def _book(data: Path, font: Path, scratch: Path) -> Path:
    """Fifteen pages of twenty lines."""
    (book := scratch / font.stem.partition("_")[0]).mkdir()
    rng, words = random.Random(0), _held_out_words(data)
    for page in range(15):
        texts, lines = zip(
            *(_scanned(rng, _passage(rng, words), font, 28) for _ in range(20)), strict=True
        )
        width = max(line.shape[1] for line in lines)
        padded = [np.pad(x, ((0, 0), (0, width - x.shape[1])), constant_values=236) for x in lines]
        Image.fromarray(np.vstack(padded)).save(book / f"{page:02}.png")
        (book / f"{page:02}.gt.txt").write_text("\n".join(texts), "utf-8")
    return book
