"""Reading order, roles and languages."""

import csv
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from measure import heading, row, scans_in, tesseract, truth_of
from specimens.judge import judge
from specimens.layouts import KINDS, specimen

import digitize
from digitize.ocr.languages import languages_of
from digitize.page import BODY_ROLES, Box, Page, Word
from digitize.page.linking import link_pages
from digitize.training.which_language import FILES, split

#: Not the seeds of the tests, on which the layout rules were worked out.
SEEDS = range(100, 104)
#: Model-labelled boxes on `printed/unlabelled`, in thousandths of the page. A box holds
#: neighbouring regions of one role, and the boxes of the body are in reading order.
LABELS = Path(__file__).with_name("regions.csv")
#: Every third file, from the first, was kept aside while the rules were worked out.
KEPT_ASIDE = 3
LEAST_PARAGRAPH = 40


class Label(NamedTuple):
    role: str
    box: Box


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


def regions(data: Path, _scratch: Path) -> None:
    labels, files = read_labels(), scans_in(data / "printed/unlabelled")
    aside = files[::KEPT_ASIDE]
    heading("Files", "Pages", "Pages in order", "Text with the right role %")
    for name, group in (("Worked on", sorted({*files} - {*aside})), ("Kept aside", aside)):
        orders, roles = [], Counter[tuple[str, str]]()
        for file in group:
            for page in link_pages(digitize.read(file)):
                in_order, confusions = judge_regions(page, labels[file.name, page.number or 0])
                orders.append(in_order)
                roles += confusions
        right = sum(count for (wanted, given), count in roles.items() if wanted == given)
        row(name, len(orders), sum(orders), 100 * right / roles.total())


def read_labels() -> dict[tuple[str, int], list[Label]]:
    labels = defaultdict(list)
    for file, page, role, *edges in [*csv.reader(LABELS.read_text("utf-8").splitlines())][1:]:
        labels[file, int(page)].append(Label(role, Box(*map(int, edges))))
    return labels


def judge_regions(page: Page, labels: list[Label]) -> tuple[bool, Counter[tuple[str, str]]]:
    """Whether it is in order, and the characters of each labelled role that were given each role.

    In order, the body's boxes follow each other, each is read downwards, and no side text stands
    within one of them as part of the body.
    """
    given = {region.number: region.role for region in page.regions}
    roles, read = Counter[tuple[str, str]](), []
    for line in page.lines:
        for word in line.words:
            if (number := _label_of(word, page, labels)) is not None:
                roles[labels[number].role, given[line.region]] += len(word.text)
                if labels[number].role in BODY_ROLES or given[line.region] in BODY_ROLES:
                    read.append((number, word, line))
    runs = [number for number, _ in groupby(number for number, _, _ in read)]
    body = [number for number in runs if labels[number].role in BODY_ROLES]
    mixed = any(
        a is b and (labels[m].role in BODY_ROLES) != (labels[n].role in BODY_ROLES)
        for (m, _, a), (n, _, b) in pairwise(read)
    )
    upwards = not page.rotation and any(
        m == n and a is not b and b.box.bottom < a.box.top
        for (m, _, a), (n, _, b) in pairwise(read)
    )
    return all(a < b for a, b in pairwise(body)) and not mixed and not upwards, roles


def _label_of(word: Word, page: Page, labels: list[Label]) -> int | None:
    left, top, right, bottom = word.box
    x, y = 500 * (left + right) / (page.width or 1), 500 * (top + bottom) / (page.height or 1)
    holding = (
        number
        for number, (_, box) in enumerate(labels)
        if box.left <= x < box.right and box.top <= y < box.bottom
    )
    return next(holding, None)


def languages(data: Path, _scratch: Path) -> None:
    sets = {
        f"`{language}`, a source held out": (language, split(data / "text", language)[0])
        for language in FILES
    }
    for name, language in (("mar_textbook", "mr"), ("san_letterpress", "sa"), ("san_modern", "sa")):
        truths = map(truth_of, scans_in(data / "printed/dev" / name))
        sets[f"Lines of `{name}`"] = language, [x for truth in truths for x in truth.splitlines()]
    heading("Text", "Texts", "Right %", f"Right from the first {LEAST_PARAGRAPH} characters %")
    for name, (language, lines) in sets.items():
        texts = [line for line in lines if len(line) >= LEAST_PARAGRAPH]
        shares = (
            100 * fmean(languages_of([text[:end]])[0] == language for text in texts)
            for end in (None, LEAST_PARAGRAPH)
        )
        row(name, len(texts), *shares)
