"""The error ratio and the speed ratio, beside Tesseract."""

from pathlib import Path
from statistics import geometric_mean

from measure import (
    DIGITIZE,
    as_images,
    copy_distinctly,
    cost_of,
    dev_pages,
    heading,
    row,
    scans_in,
    tesseract,
    truth_of,
)
from sizes import sized

import digitize
from digitize.training.evaluation import Score

COPIES = 24
#: The peer's time is in proportion to its pages, so it reads only this many copies.
PEER_COPIES = 3
#: The books that are no part of the speed ratio are copied to about this many pages each.
OTHER_PAGES = sized(400)
#: These sets are measured, but are no part of the error ratio.
HARD_SETS = ("san_broken_type", "san_eng_dictionary")


def errors(data: Path, _scratch: Path) -> None:
    """Tesseract gets the best of its sensible models and page modes for each set."""
    heading("Set", "CER %", "WER %", "Tesseract's CER %", "Tesseract's WER %", "Ratio")
    ratios = []
    for folder in sorted((data / "printed" / "dev").iterdir()):
        scans = scans_in(folder)
        truths = list(map(truth_of, scans))
        ours = Score.of(
            zip(truths, (next(digitize.read(scan)).text for scan in scans), strict=True)
        )
        modes = (7, 13) if folder.name.endswith(("_words", "_lines")) else (3, 6)
        tries = (
            tesseract(scans, model, mode)[0]
            for model in ("eng+san" if "_eng_" in folder.name else folder.name[:3], "Devanagari")
            for mode in modes
        )
        peer = min(
            (Score.of(zip(truths, texts, strict=True)) for texts in tries),
            key=lambda score: score.cer,
        )
        ratios += [ours.cer / peer.cer] * (folder.name not in HARD_SETS)
        row(f"`{folder.name}`", ours.cer, ours.wer, peer.cer, peer.wer, ours.cer / peer.cer)
    print(f"\nError ratio: {geometric_mean(ratios):.3f}")


def speed(data: Path, scratch: Path) -> None:
    scans = copy_distinctly(dev_pages(data), COPIES, scratch / "scans")
    files = scans_in(scans)
    # A shared machine's speed drifts, so ours is run both before and after the peer.
    before = cost_of(DIGITIZE, "run", scans, scratch / "before")
    peer = tesseract(files[: len(files) * PEER_COPIES // COPIES])[1]
    peer = peer._replace(cpu=peer.cpu * COPIES / PEER_COPIES)
    after = cost_of(DIGITIZE, "run", scans, scratch / "after")
    heading(f"{len(files)} pages", "CPU s", "CPU ms a page", "Peak MB")
    for name, ours in (("`digitize run`, before", before), ("`digitize run`, after", after)):
        memory = f"{ours.child_memory:.0f} a worker, {ours.memory:.0f} the coordinator"
        row(name, ours.cpu, 1000 * ours.cpu / len(files), memory)
    row("Tesseract", peer.cpu, 1000 * peer.cpu / len(files), round(peer.memory))
    print(f"\nSpeed ratio: {2 * peer.cpu / (before.cpu + after.cpu):.1f}")


def other_books(data: Path, scratch: Path) -> None:
    """As `speed`, on the whole pages that it leaves out. The peer reads one copy."""
    heading("Files", "Pages", "Copies", "CPU ms a page", "Tesseract's", "Ratio")
    printed = data / "printed"
    for folder in (*(printed / "dev" / name for name in HARD_SETS), printed / "unlabelled"):
        files = scans_in(folder)
        images = [image for file in files for image in as_images(file, scratch)]
        copies = -(-OTHER_PAGES // len(images))
        scans = copy_distinctly(files, copies, scratch / folder.name)
        ours = cost_of(DIGITIZE, "run", scans, scratch / f"{folder.name}.out").cpu / copies
        peer = tesseract(images)[1].cpu
        each = 1000 / len(images)
        row(f"`{folder.name}`", len(images), copies, each * ours, each * peer, peer / ours)
