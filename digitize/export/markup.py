"""A page as hOCR 1.2 and as ALTO 4."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape
from importlib.metadata import version
from itertools import groupby

from digitize.page import Box, Line, Page
from digitize.store.tables import Origin


def hocr(page: Page, origin: Origin) -> str:
    def title(box: Box) -> str:
        return "bbox {} {} {} {}".format(*box)

    image = _text('"' + re.sub(r'["\\]', r"\\\g<0>", page.source) + '"')
    turned = f"; textangle {page.rotation}" if page.rotation else ""
    parts = [
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE html>',
        '<html xmlns="http://www.w3.org/1999/xhtml"><head>',
        f"<title>{_text(page.source)}</title>",
        '<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>',
        f'<meta name="ocr-system" content="digitize {_release()} {_text(origin.recognizer)}"/>',
        '<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word '
        'ocrp_wconf"/>',
        '<meta name="ocr-number-of-pages" content="1"/>',
        '<meta name="ocr-langs" content="hi mr sa ne en"/>',
        '<meta name="ocr-scripts" content="Deva Latn"/>',
        f'<meta name="DC.identifier" content="sha256:{origin.sha256}"/>\n</head><body>',
        f'<div class="ocr_page" id="page_{page.number}" title="image {image}; '
        f'bbox 0 0 {page.width} {page.height}; ppageno {(page.number or 1) - 1}">',
    ]
    for region, box, lines in _regions(page):
        parts.append(f'<div class="ocr_carea" id="region_{region}" title="{title(box)}">')
        parts.append(f'<p class="ocr_par" id="par_{region}" title="{title(box)}">')
        for number, line in lines:
            parts.append(
                f'<span class="ocr_line" id="line_{number}" title="{title(line.box)}{turned}">'
            )
            parts += (
                f'<span class="ocrx_word" id="word_{number}_{n}" title="{title(word.box)}; '
                f'x_wconf {round(100 * word.confidence)}">{_text(word.text)}</span>'
                for n, word in enumerate(line.words, 1)
            )
            parts.append("</span>")
        parts.append("</p></div>")
    return "\n".join([*parts, "</div>\n</body></html>\n"])


def alto(page: Page, origin: Origin) -> str:
    def place(box: Box) -> str:
        left, top, right, bottom = box
        return f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'

    made_by = f"{_text(origin.recognizer)} {origin.settings}"
    turned = f' ROTATION="{page.rotation}"' if page.rotation else ""
    parts = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">',
        "<Description><MeasurementUnit>pixel</MeasurementUnit><sourceImageInformation>",
        f"<fileName>{_text(page.source)}</fileName>",
        f'<fileIdentifier fileIdentifierLocation="sha256">{origin.sha256}</fileIdentifier>',
        '</sourceImageInformation><Processing ID="ocr">',
        f"<processingStepSettings>{made_by}</processingStepSettings>",
        "<processingSoftware><softwareName>digitize</softwareName>",
        f"<softwareVersion>{_release()}</softwareVersion></processingSoftware>",
        "</Processing></Description><Layout>",
        f'<Page ID="page_{page.number}" PHYSICAL_IMG_NR="{page.number}" '
        f'WIDTH="{page.width}" HEIGHT="{page.height}">',
        f"<PrintSpace {place(Box(0, 0, page.width or 0, page.height or 0))}>",
    ]
    for region, box, lines in _regions(page):
        parts.append(f'<TextBlock ID="region_{region}" {place(box)}{turned}>')
        for number, line in lines:
            words = "<SP/>\n".join(
                f'<String ID="word_{number}_{n}" {place(word.box)} CONTENT="{_text(word.text)}" '
                f'WC="{word.confidence:.3f}" CS="{str(word.corrected).lower()}"/>'
                for n, word in enumerate(line.words, 1)
            )
            parts.append(f'<TextLine ID="line_{number}" {place(line.box)}>\n{words}\n</TextLine>')
        parts.append("</TextBlock>")
    return "\n".join([*parts, "</PrintSpace></Page></Layout></alto>\n"])


def _regions(page: Page) -> Iterator[tuple[int, Box, list[tuple[int, Line]]]]:
    for region, group in groupby(enumerate(page.lines, 1), key=lambda item: item[1].region):
        lines = list(group)
        yield region, Box.around(line.box for _, line in lines), lines


def _text(text: str) -> str:
    """XML cannot hold most control characters, and file names can."""
    return escape(_NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text))


_NOT_XML = re.compile("[\0-\x1f\ufffe\uffff]")


@cache
def _release() -> str:
    return version("devanagari-digitize")
