"""Each kind of input, and each way in, beside Tesseract. Nothing was tuned to these inputs."""

import random
import sys
from collections.abc import Callable
from pathlib import Path

from measure import DIGITIZE, as_images, copy_distinctly, cost_of, heading, row, scans_in, tesseract
from PIL import Image
from services import dask_cluster, work_pool
from sizes import sized
from specimens.canvas import DEVANAGARI, FONTS, line_image
from specimens.layouts import columns, scanned, specimen

#: Not the seeds of the tests or of `layouts`.
SEED = 200
PAGE_KINDS = ("plain", "2 columns", "footnotes", "verse", "wrapped picture", "ruled table")
#: The peer reads these distinct pages once.
PAGES = sized(30)
#: We read this many copies of them too.
COPIES = 10
WORDS = sized(5000)
#: Readings of one file, for its cost once everything is loaded.
REPEATS = sized(5)
API = "import digitize, sys; [list(digitize.read(path)) for path in sys.argv[1:]]"
FLOW = "import sys; from digitize.flows import digitize_folder; digitize_folder(*sys.argv[1:])"


def inputs(data: Path, scratch: Path) -> None:
    unlabelled, rng = data / "printed/unlabelled", random.Random(SEED)
    pages = _pages(4)
    pages[0].save(scratch / "page.png")
    line_image(DEVANAGARI[0]).save(scratch / "word.png")
    fax = [page.resize((2480, 3141)).convert("1", dither=Image.Dither.NONE) for page in pages]
    fax[0].save(scratch / "g4.pdf", save_all=True, append_images=fax[1:], resolution=300)
    tinted = Image.merge("RGB", [pages[0].point(lambda v, t=t: v * t) for t in (1, 0.96, 0.85)])
    tinted.resize((4960, 6283)).save(scratch / "600.jpg", quality=90, dpi=(600, 600))
    sections = [scanned(columns(rng, 6)[0], rng) for _ in range(3)]
    newspaper = Image.new("L", (sections[0].width, 3 * sections[0].height))
    for n, section in enumerate(sections):
        newspaper.paste(section, (0, n * section.height))
    newspaper.save(scratch / "newspaper.jpg", quality=85)
    files = {
        "One word": scratch / "word.png",
        "A grey PNG page": scratch / "page.png",
        "A G4 PDF, 4 pages": scratch / "g4.pdf",
        "A vector PDF, 4 pages": unlabelled / "hin_eng_gazette_tables_broken_layer.pdf",
        "A 600 dpi colour page": scratch / "600.jpg",
        "A phone photo": unlabelled / "mar_novel_photo_dim.jpg",
        "A phone photo, sideways": unlabelled / "nep_letterpress_photo_sideways.jpg",
        "A six-column newspaper page": scratch / "newspaper.jpg",
    }
    heading(
        "`digitize read`",
        "Cold, wall s",
        "Tesseract's",
        "Ratio",
        "Warm, CPU ms",
        "Tesseract's",
        "Ratio",
    )
    for name, path in files.items():
        images, mode = as_images(path, scratch), 7 if name == "One word" else 3
        many = 1 + REPEATS * (100 if name == "One word" else 1)
        cold = min(cost_of(DIGITIZE, "read", path) for _ in range(3))
        peer = min(tesseract(images, mode=mode)[1] for _ in range(2))
        warm = (cost_of(DIGITIZE, "read", *[path] * many).cpu - cold.cpu) / (many - 1)
        again = many if name == "One word" else 2
        peer_warm = (tesseract(images * again, mode=mode)[1].cpu - peer.cpu) / (again - 1)
        row(
            name,
            cold.wall,
            peer.wall,
            peer.wall / cold.wall,
            1000 * warm,
            1000 * peer_warm,
            peer_warm / warm,
        )
    row("`--help`", min(cost_of(DIGITIZE, "--help") for _ in range(3)).wall, *[""] * 5)


def interfaces(_data: Path, scratch: Path) -> None:
    (originals := scratch / "originals").mkdir()
    for number, page in enumerate(_pages(PAGES)):
        page.save(originals / f"{number}.jpg", quality=80)
    small, large = (copy_distinctly(scans_in(originals), n, scratch / str(n)) for n in (1, COPIES))
    peer = tesseract(scans_in(small))[1].cpu / PAGES
    outs = (scratch / f"out{number}" for number in range(100))

    def run(scans: Path, *options: str) -> float:
        return cost_of(DIGITIZE, "run", scans, next(outs), *options).cpu

    def show(name: str, spend: Callable[[Path], float]) -> None:
        few, many = spend(small) / PAGES, spend(large) / (PAGES * COPIES)
        row(name, 1000 * few, peer / few, 1000 * many, peer / many)

    heading("CPU ms a page", f"{PAGES} pages", "Ratio", f"{PAGES * COPIES} pages", "Ratio")
    row("Tesseract", 1000 * peer, "", "", "")
    show("`read`", lambda scans: cost_of(DIGITIZE, "read", *scans_in(scans)).cpu)
    show("`digitize.read`", lambda scans: cost_of(sys.executable, "-c", API, *scans_in(scans)).cpu)
    show("`run`", run)
    show(
        "`run --formats pdf,hocr,alto,txt`",
        lambda scans: run(scans, "--formats", "pdf,hocr,alto,txt"),
    )
    show(
        "The flow, from Python",
        lambda scans: cost_of(sys.executable, "-c", FLOW, scans, next(outs)).cpu,
    )
    with dask_cluster(scratch) as (address, spent):
        show("`run --dask`", lambda scans: -spent() + run(scans, "--dask", address) + spent())
    with work_pool(scratch) as (trigger, spent):
        show("A deployment", lambda scans: -spent() + trigger(scans, next(outs)) + spent())


def words(_data: Path, scratch: Path) -> None:
    rng = random.Random(SEED)
    (scans := scratch / "scans").mkdir()
    for number in range(WORDS):
        word = line_image(rng.choice(DEVANAGARI), rng.choice(FONTS), rng.randint(28, 44))
        scanned(word, rng).save(scans / f"{number}.png")
    peer = tesseract(scans_in(scans), mode=7)[1].cpu
    heading(f"{WORDS:,} word images", "CPU s", "Ratio")
    row("Tesseract", peer, "")
    for name, arguments in (("read", scans_in(scans)), ("run", (scans, scratch / "out"))):
        spent = cost_of(DIGITIZE, name, *arguments).cpu
        row(f"`{name}`", spent, peer / spent)


def _pages(count: int) -> list[Image.Image]:
    return [specimen(PAGE_KINDS[n % len(PAGE_KINDS)], SEED + n)[0] for n in range(count)]
