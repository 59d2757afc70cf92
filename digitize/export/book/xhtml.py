"""One file of an EPUB: blocks as XHTML, with their footnotes at its end."""

import re
from collections.abc import Callable

from digitize import script
from digitize.export.book import Block, Figure, Mark, Note, PageBreak, Raised, Run, Table, Text
from digitize.export.book.runs import is_bullet
from digitize.export.xml import DECLARATION, attribute, escaped, superscript
from digitize.page import Language

STYLE = """\
body { line-height: 1.7; overflow-wrap: break-word; }
h1, h2 { line-height: 1.4; break-after: avoid; }
h1 { font-size: 1.5em; margin-top: 1.5em; }
h2 { font-size: 1.15em; margin-top: 1.5em; }
sup { line-height: 0; }
a { text-decoration: none; }
.whole { white-space: nowrap; }
.verse { margin-left: 1.5em; break-inside: avoid; }
ul.marked { list-style: none; padding-left: 2em; text-indent: -1.5em; }
li { margin: 0.4em 0; }
aside.margin { font-size: 0.85em; margin: 1em 0; padding-left: 0.8em; border-left: 2px solid #999; }
.note { font-size: 0.85em; }
section.notes { margin-top: 2em; border-top: 1px solid #999; }
table { border-collapse: collapse; margin: 1em 0; }
th, td { border: 1px solid #999; padding: 0.2em 0.5em; text-align: left; vertical-align: top; }
figure { margin: 1em 0; text-align: center; break-inside: avoid; }
img { max-width: 100%; max-height: 90vh; }
figcaption, .caption { font-size: 0.9em; text-align: center; }
.gap { border: 1px dashed #999; padding: 0.3em; font-size: 0.85em; }
nav ol { list-style: none; padding-left: 1.5em; }
"""
#: A danda, with any verse number, that a reader would otherwise wrap to the next line.
_SPACED_DANDA = re.compile(
    r"(?<!\S)\S{{1,20}} [{0}](?: ?\d+ ?[{0}])?".format(script.DANDA + script.DOUBLE_DANDA)
)


def document(title: str, language: Language | None, body: str) -> str:
    return (
        f'{DECLARATION}\n<!DOCTYPE html>\n<html xmlns="http://www.w3.org/1999/xhtml" '
        f'xmlns:epub="http://www.idpf.org/2007/ops"{_in(language)}>\n'
        f'<head><meta charset="utf-8"/><title>{escaped(title)}</title>\n'
        f'<link rel="stylesheet" type="text/css" href="style.css"/></head>\n'
        f"<body>\n{body}\n</body>\n</html>\n"
    )


class Chapter:
    def __init__(self, language: Language | None, picture: Callable[[Figure], str | None]) -> None:
        """`picture` gives the address of a figure's image, if it has one."""
        self._language, self._picture = language, picture
        self._parts: list[str] = []
        self._notes: dict[str, Note] = {}
        #: The tag that opened the list which the last block was an item of.
        self._list = ""
        #: The pages that start in it.
        self.pages: list[int] = []
        #: In characters of markup.
        self.length = 0

    def add(self, block: Block, anchor: str = "") -> None:
        opening = ""
        if isinstance(block, Text) and block.role == "list":
            opening = "<ul>" if is_bullet(block.marker) else '<ul class="marked">'
        if opening != self._list:
            self._parts.append("</ul>" * bool(self._list) + opening)
        self._list = opening
        self._parts.append(self._block(block, anchor))
        self.length += len(self._parts[-1])

    def body(self) -> str:
        notes = [
            f'<aside epub:type="footnote" role="doc-footnote" class="note" id="note-{name}"'
            f'{self._in(note.language)}><p><a href="#mark-{name}" role="doc-backlink">'
            f"{escaped(note.mark)}</a> {self._inline(note.text)}</p></aside>"
            for name, note in self._notes.items()
        ]
        foot = ['<section class="notes" epub:type="footnotes">', *notes, "</section>"]
        return "\n".join([*self._parts, "</ul>" * bool(self._list), *(foot if notes else [])])

    def _block(self, block: Block, anchor: str) -> str:
        match block:
            case PageBreak():
                return f"<div>{self._inline([block])}</div>"
            case Note():
                text = self._inline([f"{block.mark} ".lstrip(), *block.text])
                return f'<p class="note"{self._in(block.language)}>{text}</p>'
            case Figure():
                return self._figure(block)
            case Table():
                return self._table(block)
            case Text():
                return self._text(block, anchor)

    def _text(self, text: Text, anchor: str) -> str:
        rest = self._in(text.language) + ">"
        rest += f"{escaped(text.marker)} " if not is_bullet(text.marker) else ""
        rest += "<br/>\n".join(map(self._inline, text.lines))
        match text.role:
            case "heading":
                return f"<h{text.level}{attribute('id', anchor)}{rest}</h{text.level}>"
            case "list":
                return f"<li{rest}</li>"
            case "margin":
                return f'<aside class="margin"{rest}</aside>'
            case "verse" | "caption":
                return f'<p class="{text.role}"{rest}</p>'
        return f"<p{rest}</p>"

    def _figure(self, figure: Figure) -> str:
        address, said = self._picture(figure), figure.description
        parts = [f'<img src="{address}" alt="{said}"{_in("en")}/>'] if address else []
        is_gap = not address or figure.kind != "picture"
        if is_gap:
            parts.append(f"<div{_in('en')}>[{said}]</div>")
        if caption := figure.caption:
            text = self._inline(caption.lines[0])
            parts.append(f"<figcaption{self._in(caption.language)}>{text}</figcaption>")
        return f"<figure{attribute('class', 'gap' * is_gap)}>{''.join(parts)}</figure>"

    def _table(self, table: Table) -> str:
        rows = []
        for n, row in enumerate(table.rows):
            tag = "td" if n or table.is_form else "th"
            cells = "".join(f"<{tag}>{self._inline(cell.text)}</{tag}>" for cell in row)
            rows.append(f"<tr>{cells}</tr>")
        return "\n".join([f"<table{self._in(table.language)}>", *rows, "</table>"])

    def _inline(self, run: Run) -> str:
        parts = []
        for part in run:
            match part:
                case str():
                    whole = r'<span class="whole">\g<0></span>'
                    parts.append(_SPACED_DANDA.sub(whole, escaped(part)))
                case Raised():
                    parts.append(superscript(part.text))
                case PageBreak():
                    self.pages.append(part.page)
                    parts.append(
                        f'<span epub:type="pagebreak" role="doc-pagebreak" id="page-{part.page}" '
                        f'aria-label="{part.page}"></span>'
                    )
                case Mark(text, Note(name=name) as note):
                    anchor = "" if name in self._notes else f' id="mark-{name}"'
                    self._notes[name] = note
                    parts.append(
                        f'<a epub:type="noteref" role="doc-noteref" href="#note-{name}"{anchor}>'
                        f"{superscript(text)}</a>"
                    )
        return "".join(parts)

    def _in(self, language: Language | None) -> str:
        return _in(language) if language != self._language else ""


def _in(language: Language | None) -> str:
    return attribute("lang", language) + attribute("xml:lang", language)
