"""Render the pages in examples/. Run from benchmarks/: python -m specimens.examples"""

import random
from pathlib import Path

from PIL import Image

from specimens import prose
from specimens.canvas import FONTS, Canvas, numeral
from specimens.layouts import scanned

FOLDER = Path(__file__).parents[2] / "examples"
FEES = [
    ("सदस्यता", "अवधि", "शुल्क"),
    ("विद्यार्थी", "एक वर्ष", "₹५०"),
    ("परिवार", "एक वर्ष", "₹२००"),
    ("आजीवन", "सदा", "₹१५००"),
]


def set_page(
    font: Path, heading: str, text: str, number: int, fees: bool = False
) -> tuple[Image.Image, list[str]]:
    rng = random.Random(number)
    page = Canvas(rng, 1240, 1754 if fees else 900)
    page.font, page.size = font, 34
    lines, y, words = page.put(620, 170, heading, 1.6, "ms"), 290, text.split()
    while words:
        count = max(n for n in range(1, len(words) + 1) if page.width(" ".join(words[:n])) < 1000)
        lines += page.put(120, y, " ".join(words[:count]))
        words, y = words[count:], y + 60
    if fees:
        for row, cells in enumerate(FEES):
            for column, cell in enumerate(cells):
                left, top = 200 + 280 * column, y + 20 + 76 * row
                page.draw.rectangle((left, top, left + 280, top + 76), outline=0, width=2)
                page.put(left + 24, top + 52, cell)
            lines.append("\t".join(cells))
        lines += page.put(120, y + 430, "The reading room is open from 9 to 5, Monday to Saturday.")
    lines += page.put(620, page.image.height - 110, numeral(number), anchor="ms")
    return scanned(
        page.image.rotate(rng.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=255), rng
    ), lines


def main() -> None:
    lohit, sans, serif = FONTS
    notice, lines = set_page(serif, "नगर पुस्तकालय", prose.HINDI, 12, fees=True)
    notice.point(lambda tone: min(tone // 16 * 19, 247)).save(FOLDER / "notice.png", dpi=(150, 150))
    (FOLDER / "notice.gt.txt").write_text("\n".join(lines) + "\n", "utf-8")
    pages = [
        set_page(lohit, "गावातील वाचनालय", prose.MARATHI, 21),
        set_page(sans, "जिल्ला कार्यालय", prose.NEPALI, 22),
        set_page(serif, "ग्रन्थालयः", prose.SANSKRIT, 23),
    ]
    first, *rest = (image for image, _ in pages)
    first.save(
        FOLDER / "booklet.pdf", save_all=True, append_images=rest, resolution=150, quality=60
    )
    (FOLDER / "booklet.gt.txt").write_text(
        "".join(f"{line}\n" for _, lines in pages for line in lines), "utf-8"
    )


if __name__ == "__main__":
    main()
