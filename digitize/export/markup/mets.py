"""A METS 1.12 file, which lists a package's images and ALTO files and sets out its structure."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from digitize.export.images import MEDIA_TYPES
from digitize.export.markup.layout import Layout
from digitize.export.volume import Volume
from digitize.export.xml import DECLARATION, escaped, release
from digitize.ingest.names import sha256_of

#: MODS names languages by ISO 639-2.
_LANGUAGES = {"hi": "hin", "mr": "mar", "sa": "san", "ne": "nep", "en": "eng"}
_OPENING = (
    '<mets:mets xmlns:mets="http://www.loc.gov/METS/" xmlns:mods="http://www.loc.gov/mods/v3" '
    'xmlns:xlink="http://www.w3.org/1999/xlink" '
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
    'xsi:schemaLocation="http://www.loc.gov/METS/ http://www.loc.gov/standards/mets/mets.xsd"'
)


class _Section(NamedTuple):
    label: str
    page: int
    region: int


class Mets:
    def __init__(self, volume: Volume) -> None:
        self._volume = volume
        self._files: dict[str, list[str]] = {"IMAGE": [], "FULLTEXT": []}
        self._pages: list[str] = []
        self._sections: list[_Section] = []

    def add(self, layout: Layout, image: Path | None, text: Path | None) -> None:
        """A page that failed has no files, but keeps its place."""
        number, pointers = layout.page.number or 0, ""
        for use, path in (("IMAGE", image), ("FULLTEXT", text)):
            if path:
                self._files[use].append(_file(f"{use}_{number}", path))
                pointers += f'<mets:fptr FILEID="{use}_{number}"/>'
        label = "" if text else f' LABEL="Not read: {escaped(layout.page.error or "")}"'
        self._pages.append(
            f'<mets:div ID="PAGE_{number}" TYPE="page" ORDER="{number}"{label}>'
            f"{pointers}</mets:div>"
        )
        for region, parts in layout.areas:
            if region.role == "heading":
                words = (t.text for part in parts for line in part.lines for t in line.tokens)
                self._sections.append(_Section(" ".join(words), number, region.number))

    def text(self) -> str:
        return "\n".join(self._lines()) + "\n"

    def _lines(self) -> Iterator[str]:
        volume = self._volume
        title, identifier = escaped(volume.title), f"sha256:{volume.rows[0].sha256}"
        yield f'{DECLARATION}\n{_OPENING} OBJID="{identifier}" LABEL="{title}">'
        yield f'<mets:metsHdr CREATEDATE="{volume.modified}">'
        yield '<mets:agent ROLE="CREATOR" TYPE="OTHER" OTHERTYPE="SOFTWARE">'
        yield f"<mets:name>digitize {release()}</mets:name></mets:agent></mets:metsHdr>"
        yield '<mets:dmdSec ID="DMD"><mets:mdWrap MDTYPE="MODS"><mets:xmlData><mods:mods>'
        yield f"<mods:titleInfo><mods:title>{title}</mods:title></mods:titleInfo>"
        yield f'<mods:identifier type="local">{escaped(volume.results.source)}</mods:identifier>'
        if volume.language:
            yield (
                '<mods:language><mods:languageTerm type="code" authority="iso639-2b">'
                f"{_LANGUAGES[volume.language]}</mods:languageTerm></mods:language>"
            )
        yield "</mods:mods></mets:xmlData></mets:mdWrap></mets:dmdSec>\n<mets:fileSec>"
        for use, files in self._files.items():
            yield from (f'<mets:fileGrp USE="{use}">', *files, "</mets:fileGrp>")
        yield '</mets:fileSec>\n<mets:structMap TYPE="PHYSICAL">'
        yield from ('<mets:div ID="PAGES" TYPE="physSequence">', *self._pages, "</mets:div>")
        yield '</mets:structMap>\n<mets:structMap TYPE="LOGICAL">'
        yield f'<mets:div ID="DOCUMENT" TYPE="document" DMDID="DMD" LABEL="{title}">'
        for n, (label, page, region) in enumerate(self._sections, 1):
            yield (
                f'<mets:div ID="SECTION_{n}" TYPE="section" LABEL="{escaped(label)}"><mets:fptr>'
                f'<mets:area FILEID="FULLTEXT_{page}" BETYPE="IDREF" BEGIN="region_{region}"/>'
                "</mets:fptr></mets:div>"
            )
        yield "</mets:div>\n</mets:structMap>\n<mets:structLink>"
        yield '<mets:smLink xlink:from="DOCUMENT" xlink:to="PAGES"/>'
        for n, section in enumerate(self._sections, 1):
            yield f'<mets:smLink xlink:from="SECTION_{n}" xlink:to="PAGE_{section.page}"/>'
        yield "</mets:structLink>\n</mets:mets>"


def _file(name: str, path: Path) -> str:
    return (
        f'<mets:file ID="{name}" MIMETYPE="{MEDIA_TYPES.get(path.suffix, "text/xml")}" '
        f'SIZE="{path.stat().st_size}" CHECKSUM="{sha256_of(path)}" CHECKSUMTYPE="SHA-256">'
        f'<mets:FLocat LOCTYPE="URL" xlink:href="{path.name}"/></mets:file>'
    )
