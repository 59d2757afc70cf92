"""A page as hOCR 1.2."""

import re
from itertools import groupby

from digitize.export.book.runs import parts_of
from digitize.export.markup.layout import Area, Layout, Part, Token
from digitize.export.xml import DECLARATION, attribute, escaped, release, superscript
from digitize.page import Box
from digitize.store.tables import Origin

#: The roles that hOCR has an element for. Every region also says its role in `data-role`.
_FLOATS = {
    "header": "ocr_header", "footer": "ocr_footer", "caption": "ocr_caption",
    "margin": "ocr_textfloat", "footnote": "ocr_textfloat",
    "picture": "ocr_image", "unread": "ocr_textimage",
}  # fmt: skip
_CAPABILITIES = " ".join(
    [
        "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocr_table ocrp_wconf ocrp_lang",
        *dict.fromkeys(_FLOATS.values()),
    ]
)
_SOFT_HYPHEN = "&#173;"


def hocr(layout: Layout, origin: Origin, image: str) -> str:
    page = layout.page
    quoted = escaped('"' + re.sub(r'["\\]', r"\\\g<0>", image) + '"')
    turned = f"; textangle {page.rotation}" if page.rotation else ""
    languages = dict.fromkeys(filter(None, [page.language, *(r.language for r in page.regions)]))
    parts = [
        f"{DECLARATION}\n<!DOCTYPE html>",
        '<html xmlns="http://www.w3.org/1999/xhtml"><head>',
        f"<title>{escaped(page.source)}</title>",
        '<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>',
        f'<meta name="ocr-system" content="digitize {release()} {escaped(origin.recognizer)}"/>',
        f'<meta name="ocr-capabilities" content="{_CAPABILITIES}"/>',
        '<meta name="ocr-number-of-pages" content="1"/>',
        f'<meta name="ocr-langs" content="{" ".join(languages) or "unknown"}"/>',
        '<meta name="ocr-scripts" content="Deva Latn"/>',
        f'<meta name="DC.identifier" content="sha256:{origin.sha256}"/>\n</head><body>',
        f'<div class="ocr_page" id="page_{page.number}"{attribute("lang", page.language)} '
        f'title="image {quoted}; bbox 0 0 {page.width} {page.height}; '
        f'ppageno {(page.number or 1) - 1}">',
        *(_region(area, turned) for area in layout.areas),
    ]
    return "\n".join([*parts, "</div>\n</body></html>\n"])


def _region(area: Area, turned: str) -> str:
    region = area.region
    title, name = f'title="{_bbox(region.box)}"', str(region.number)
    described = f'id="region_{name}" data-role="{region.role}" {title}'
    if not area.parts:
        return f'<div class="{_FLOATS[region.role]}" {described}></div>'
    language = attribute("lang", region.language)
    if area.is_table:
        text = f'<table class="ocr_table" {title}>\n{_rows(area, language, turned)}</table>'
    else:
        turned += "; hardbreak 1" * (region.role == "verse")
        text = _paragraph(area.parts[0], name, language, turned)
    text = f'<div class="ocr_carea" {described}{language}>\n{text}</div>'
    if region.role in _FLOATS and not area.is_table:
        return f'<div class="{_FLOATS[region.role]}" {title}>{text}</div>'
    return text


def _rows(area: Area, language: str, turned: str) -> str:
    rows, width = [], max(part.column or 1 for part in area.parts)
    for _, parts in groupby(area.parts, lambda part: part.row):
        cells = [""] * width
        for part in parts:
            name = f"{area.region.number}_{part.lines[0].name}"
            cells[(part.column or 1) - 1] += _paragraph(part, name, language, turned)
        rows.append(f"<tr><td>{'</td><td>'.join(cells)}</td></tr>\n")
    return "".join(rows)


def _paragraph(part: Part, name: str, language: str, properties: str) -> str:
    lines = (
        f'<span class="ocr_line" id="line_{line.name}" title="{_bbox(line.box)}{properties}">\n'
        + "\n".join(map(_word, line.tokens))
        + "\n</span>\n"
        for line in part.lines
    )
    title = _bbox(part.box)
    return f'<p class="ocr_par" id="par_{name}"{language} title="{title}">\n{"".join(lines)}</p>'


def _word(token: Token) -> str:
    text = escaped(token.text)
    if len(token.word.chars) > 1 or token.raised:
        text = "".join(
            escaped(part) if isinstance(part, str) else superscript(part.text)
            for part in parts_of(token.word)
        )
    if token.half == 1:
        text = _SOFT_HYPHEN.join(text.rsplit("-", 1))
    return (
        f'<span class="ocrx_word" id="word_{token.name}" title="{_bbox(token.box)}; '
        f'x_wconf {round(100 * token.word.confidence)}">{text}</span>'
    )


def _bbox(box: Box) -> str:
    return "bbox {} {} {} {}".format(*box)
