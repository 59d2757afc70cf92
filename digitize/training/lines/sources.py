"""The real print and handwriting under DATA, as training strips."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from digitize.ocr.recognize.readings import Reading, Recognizer
from digitize.training.examples import Examples, load_examples
from digitize.training.match import match
from digitize.training.real import page_lines, word_lines
from digitize.training.samples import Sample
from digitize.training.truth import labelled_in

#: Where a reading differs from its truth with more confidence than this, the truth is mistyped.
MISTYPED_ABOVE = 0.9
HANDWRITING = ("nepali_words_train", "manuscript_lines_train")
#: One handwritten image in so many teaches nothing, and is kept for tuning and calibration.
HELD_OUT = 10

Shards = Iterator[tuple[str, list[Sample]]]


def real_print(data: Path, model: Recognizer) -> Shards:
    for source in sorted((data / "printed" / "train").iterdir()):
        if source.is_dir():
            yield f"pages-{source.stem}", _matched(page_lines(labelled_in(source), model))
        else:
            yield f"words-{source.stem}", _matched(word_lines(*load_examples(source), model))


def real_handwriting(data: Path, model: Recognizer) -> Shards:
    for name in HANDWRITING:
        yield f"penned-{name}", _matched(word_lines(*handwriting(data, name, False), model))


def handwriting(data: Path, name: str, held_out: bool) -> Examples:
    images, labels = load_examples(data / "handwritten" / f"{name}.parquet")
    chosen = [n for n in range(len(labels)) if (n % HELD_OUT == 0) == held_out]
    # Neither language has this sign, which the typists used for a candrabindu.
    return [images[n] for n in chosen], [labels[n].replace("ॅ", "ँ") for n in chosen]


def _matched(lines: Iterable[tuple[Reading, str]]) -> list[Sample]:
    return [sample for line in lines for sample in match(*line, MISTYPED_ABOVE)]
