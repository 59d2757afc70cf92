"""A page as ALTO 4.2."""

from digitize.export.markup.layout import Area, Layout, Part, Token
from digitize.export.xml import DECLARATION, attribute, escaped, release
from digitize.page import Box
from digitize.store.tables import Origin

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-2.xsd"


def alto(layout: Layout, origin: Origin, image: str) -> str:
    page = layout.page
    roles = dict.fromkeys(area.region.role for area in layout.areas)
    confidence = page.confidence
    parts = [
        DECLARATION,
        f'<alto xmlns="{_NAMESPACE}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        f'xsi:schemaLocation="{_NAMESPACE} {_SCHEMA}" SCHEMAVERSION="4.2">',
        "<Description><MeasurementUnit>pixel</MeasurementUnit><sourceImageInformation>",
        f"<fileName>{escaped(image)}</fileName>",
        f'<fileIdentifier fileIdentifierLocation="sha256">{origin.sha256}</fileIdentifier>',
        '<documentIdentifier documentIdentifierLocation="source">'
        f"{escaped(page.source)}</documentIdentifier>",
        '</sourceImageInformation><Processing ID="ocr">',
        "<processingStepSettings>"
        f"{escaped(origin.recognizer)} {origin.settings}</processingStepSettings>",
        "<processingSoftware><softwareName>digitize</softwareName>",
        f"<softwareVersion>{release()}</softwareVersion></processingSoftware>",
        "</Processing></Description><Tags>",
        *(f'<LayoutTag ID="{role}" LABEL="{role}"/>' for role in roles),
        f'</Tags><Layout><Page ID="page_{page.number}" PHYSICAL_IMG_NR="{page.number}" '
        f'WIDTH="{page.width}" HEIGHT="{page.height}"'
        f"{attribute('PC', confidence and f'{confidence:.3f}')}>",
        f"<PrintSpace {_place(Box(0, 0, page.width or 0, page.height or 0))}>",
        *(_block(area, page.rotation) for area in layout.areas),
    ]
    return "\n".join([*parts, "</PrintSpace></Page></Layout></alto>\n"])


def _block(area: Area, rotation: int) -> str:
    region = area.region
    name, language = f"region_{region.number}", attribute("LANG", region.language)
    described = (
        f'ID="{name}" {_place(region.box)} TAGREFS="{region.role}"{attribute("ROTATION", rotation)}'
    )
    if not area.parts:
        return f'<Illustration {described} TYPE="{region.role}"/>'
    if not area.is_table:
        return f"<TextBlock {described}{language}>\n{_lines(area.parts[0])}</TextBlock>"
    cells = (
        f'<TextBlock ID="{name}_row_{cell.row}_column_{cell.column}" {_place(cell.box)}{language}>'
        f"\n{_lines(cell)}</TextBlock>\n"
        for cell in area.parts
    )
    return f'<ComposedBlock {described} TYPE="table">\n{"".join(cells)}</ComposedBlock>'


def _lines(part: Part) -> str:
    return "".join(
        f'<TextLine ID="line_{line.name}" {_place(line.box)}>\n'
        + "<SP/>\n".join(map(_string, line.tokens))
        + "\n</TextLine>\n"
        for line in part.lines
    )


def _string(token: Token) -> str:
    text, more, hyphen = token.text, ' STYLE="superscript"' * token.raised, ""
    if token.half:
        more += f' SUBS_TYPE="HypPart{token.half}" SUBS_CONTENT="{escaped(token.whole)}"'
    if token.half == 1:
        text, hyphen = text[:-1], '<HYP CONTENT="-"/>'
    return (
        f'<String ID="word_{token.name}" {_place(token.box)} CONTENT="{escaped(text)}" '
        f'WC="{token.word.confidence:.3f}" CS="{str(token.word.corrected).lower()}"{more}/>{hyphen}'
    )


def _place(box: Box) -> str:
    left, top, right, bottom = box
    return f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'
