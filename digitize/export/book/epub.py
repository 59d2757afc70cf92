"""The book as EPUB 3, written a chapter at a time."""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from digitize.atomic import replacing
from digitize.errors import UnreadableError
from digitize.export.book import Block, Figure, Mark, PageBreak, Text, plain
from digitize.export.book.assembly import blocks_of
from digitize.export.book.xhtml import STYLE, Chapter, document
from digitize.export.images import MEDIA_TYPES, Images
from digitize.export.volume import Volume, mark_outdated
from digitize.export.xml import DECLARATION, escaped, release
from digitize.ingest.failures import blaming_the_file

#: Characters of markup. A heading starts a new file only after this many, since a title page's
#: lines are all headings and readers start each file on a new screen.
SHORTEST_CHAPTER = 2000
#: Any block starts one after this many, since small readers open a long file slowly.
LONGEST_CHAPTER = 60_000
_XHTML = "application/xhtml+xml"
_CONTAINER = f"""{DECLARATION}
<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="EPUB/package.opf" media-type="application/oebps-package+xml"/>
</rootfiles></container>
"""


class _Entry(NamedTuple):
    label: str
    address: str
    level: int = 1


def write_epub(volume: Volume) -> None:
    target = volume.results.whole("epub")
    with (
        Images(volume) as images,
        replacing(target) as temporary,
        ZipFile(temporary, "w", ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        epub = _Epub(volume, images, archive)
        epub.write(blocks_of(volume.pages(), volume.hyphens))
    if epub.trouble:
        mark_outdated(target)
        raise UnreadableError(f"it was written without its pictures: {epub.trouble}")


class _Epub:
    def __init__(self, volume: Volume, images: Images, archive: ZipFile) -> None:
        self._volume, self._images, self._archive = volume, images, archive
        self._title = volume.title.strip() or "Untitled"
        self._chapters: list[_Entry] = []
        self._headings: list[_Entry] = []
        self._pages: list[_Entry] = []
        #: The media type of each file.
        self._files: dict[str, str] = {}
        self._figures = count(1)
        #: Why pictures are missing.
        self.trouble: str | None = None

    def write(self, blocks: Iterable[Block]) -> None:
        self._archive.writestr("mimetype", "application/epub+zip", ZIP_STORED)
        self._archive.writestr("META-INF/container.xml", _CONTAINER)
        self._add("style.css", "text/css", STYLE)
        chapter = Chapter(self._volume.language, self._picture)
        waiting: list[Block] = []  # A page's break goes with what follows it.
        for block in blocks:
            if isinstance(block, PageBreak):
                waiting.append(block)
                continue
            label, anchor = _label(block), ""
            level = block.level if label and isinstance(block, Text) else 0
            if chapter.length > (SHORTEST_CHAPTER if level == 1 else LONGEST_CHAPTER):
                self._finish(chapter)
                chapter = Chapter(self._volume.language, self._picture)
            if level:
                anchor = f"heading-{len(self._headings) + 1}"
                self._headings.append(_Entry(label, f"{self._name}#{anchor}", level))
            while waiting:
                chapter.add(waiting.pop(0))
            chapter.add(block, anchor)
        for block in waiting:
            chapter.add(block)
        self._finish(chapter)
        self._add("nav.xhtml", _XHTML, self._navigation())
        self._archive.writestr("EPUB/package.opf", self._package())

    @property
    def _name(self) -> str:
        """That of the chapter which is being written."""
        return f"text-{len(self._chapters) + 1:04}.xhtml"

    def _finish(self, chapter: Chapter) -> None:
        name = self._name
        self._add(name, _XHTML, document(self._title, self._volume.language, chapter.body()))
        earlier = self._pages[-1].label if self._pages else 1
        self._chapters.append(
            _Entry(f"Page {chapter.pages[0] if chapter.pages else earlier}", name)
        )
        self._pages += [_Entry(str(page), f"{name}#page-{page}") for page in chapter.pages]

    def _add(self, name: str, media_type: str, data: str | bytes) -> None:
        self._files[name] = media_type
        packed = ZIP_DEFLATED if isinstance(data, str) else ZIP_STORED
        self._archive.writestr(f"EPUB/{name}", data, packed)

    def _picture(self, figure: Figure) -> str | None:
        if figure.box is None:
            return None
        try:
            with blaming_the_file(f"page {figure.page.number} could not be drawn"):
                data, ending = self._images.cut(figure.page, figure.box)
        except UnreadableError as error:
            self.trouble = self.trouble or str(error)
            return None
        name = f"figure-{next(self._figures):04}{ending}"
        self._add(name, MEDIA_TYPES[ending], data)
        return name

    def _navigation(self) -> str:
        body = (
            '<nav epub:type="toc" role="doc-toc" id="contents">'
            f"<h1>{escaped(self._title)}</h1>\n{_outline(self._headings or self._chapters)}</nav>\n"
            f'<nav epub:type="page-list" hidden="hidden">{_outline(self._pages)}</nav>'
        )
        return document(self._title, self._volume.language, body)

    def _package(self) -> str:
        rows = self._volume.rows
        languages = [self._volume.language, *(r.language for row in rows for r in row.regions)]
        known = dict.fromkeys(filter(None, languages)) or ["und"]
        nav = {"nav.xhtml": ' properties="nav"'}
        return "\n".join(
            [
                DECLARATION,
                '<package xmlns="http://www.idpf.org/2007/opf" version="3.0" '
                'unique-identifier="identifier">',
                '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">',
                f'<dc:identifier id="identifier">sha256:{rows[0].sha256}</dc:identifier>',
                f"<dc:title>{escaped(self._title)}</dc:title>",
                *(f"<dc:language>{language}</dc:language>" for language in known),
                f"<dc:source>{escaped(rows[0].source)}</dc:source>",
                f'<meta property="dcterms:modified">{self._volume.modified}</meta>',
                f'<meta name="generator" content="digitize {release()}"/>',
                "</metadata>\n<manifest>",
                *(
                    f'<item id="{name}" href="{name}" media-type="{kind}"{nav.get(name, "")}/>'
                    for name, kind in self._files.items()
                ),
                "</manifest>\n<spine>",
                *(f'<itemref idref="{chapter.address}"/>' for chapter in self._chapters),
                "</spine>\n</package>\n",
            ]
        )


def _label(block: Block) -> str:
    """A heading as the contents give it. An ornament that was taken for one is left out."""
    if not (isinstance(block, Text) and block.level):
        return ""
    label = plain([part for part in block.lines[0] if not isinstance(part, Mark)]).strip()
    return label if any(map(str.isalnum, label)) else ""


def _outline(entries: list[_Entry]) -> str:
    """Entries of the second level go under the one of the first before them, if there is one."""
    groups: list[list[_Entry]] = []
    for entry in entries:
        if groups and entry.level > groups[-1][0].level:
            groups[-1].append(entry)
        else:
            groups.append([entry])
    items = (
        f'<li><a href="{first.address}">{escaped(first.label)}</a>'
        f"{_outline(rest) if rest else ''}</li>"
        for first, *rest in groups
    )
    return "\n".join(["<ol>", *items, "</ol>"])
