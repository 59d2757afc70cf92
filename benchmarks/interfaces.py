"""Each way in, on inputs that nothing was tuned to, beside Tesseract."""

import random
import sys
from pathlib import Path

import pypdfium2
from measure import DIGITIZE, copy_distinctly, cost_of, dev_pages, heading, row, scans_in, tesseract
from PIL import Image
from specimens.layouts import columns, scanned


def interfaces(data: Path, scratch: Path) -> None:
    unlabelled = data / "printed/unlabelled"
    colour = Image.open(dev_pages(data)[4])
    colour.resize((2 * colour.width, 2 * colour.height), Image.Resampling.BICUBIC).save(
        scratch / "600.jpg", quality=90
    )
    scanned(columns(rng := random.Random(7), 6)[0], rng).save(scratch / "newspaper.png")
    inputs = {
        "One dev page": dev_pages(data)[20],
        "A G4 PDF in English": data / "formats/ccitt_g4.pdf",
        "A vector PDF, 4 pages": unlabelled / "hin_eng_gazette_tables_broken_layer.pdf",
        "A 600 dpi colour page": scratch / "600.jpg",
        "A phone photo": unlabelled / "mar_novel_photo_dim.jpg",
        "Six newspaper columns": scratch / "newspaper.png",
    }
    heading("From a cold start, wall s", "`digitize read`", "Tesseract", "Ratio")
    for name, path in inputs.items():
        ours, peer = (
            cost_of(DIGITIZE, "read", path).wall,
            tesseract(_as_images(path, scratch))[1].wall,
        )
        row(name, ours, peer, peer / ours)
    row("`--help`", cost_of(DIGITIZE, "--help").wall, cost_of("tesseract", "--help").wall, "")
    _batches(data, scratch)


def _batches(data: Path, scratch: Path) -> None:
    pages = copy_distinctly(dev_pages(data), 2, scratch / "pages")
    words = copy_distinctly(scans_in(data / "printed/dev/hin_words")[:500], 10, scratch / "words")
    peer = {
        pages: tesseract(scans_in(pages))[1].cpu,
        words: tesseract(scans_in(words), mode=7)[1].cpu,
    }
    api = "import digitize, sys; [list(digitize.read(path)) for path in sys.argv[1:]]"
    commands = [
        ("`read`", pages, (DIGITIZE, "read", *scans_in(pages))),
        ("`digitize.read`", pages, (sys.executable, "-c", api, *scans_in(pages))),
        ("`run`", pages, (DIGITIZE, "run", pages, scratch / "plain")),
        *(
            (
                f"`run --formats {kind}`",
                pages,
                (DIGITIZE, "run", pages, scratch / kind, "--formats", kind),
            )
            for kind in ("pdf", "hocr", "alto")
        ),
        ("`run`", words, (DIGITIZE, "run", words, scratch / "small")),
        ("`classify`", words, (DIGITIZE, "classify", words)),
    ]
    heading("Batches, start-up included", "Files", "CPU s", "Tesseract's CPU s", "Ratio")
    for name, folder, command in commands:
        spent = cost_of(*command).cpu
        row(
            name,
            f"{len(scans_in(folder))} {folder.name}",
            spent,
            peer[folder],
            peer[folder] / spent,
        )


def _as_images(path: Path, scratch: Path) -> list[Path]:
    """Tesseract reads no PDFs; drawing the pages for it is not counted."""
    if path.suffix != ".pdf":
        return [path]
    images = []
    for number, page in enumerate(pypdfium2.PdfDocument(path)):
        images.append(scratch / f"page{number}.tif")
        page.render(300 / 72, grayscale=True).to_pil().save(images[-1])
    return images
