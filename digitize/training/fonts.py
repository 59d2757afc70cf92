"""Typefaces for rendering, each measured so that its header line and baseline are known."""

import csv
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from PIL import Image, ImageDraw, ImageFont

from digitize import script
from digitize.errors import DigitizeError
from digitize.training.typeface import open_font

#: Lines are drawn with a core of this many pixels, then worn and reduced.
DRAWN_CORE = 28
#: Real books are set in book faces far more often than in the others.
KIND_WEIGHTS = {"book": 2.6, "sans": 1.3, "display": 1.1, "hand": 1.3}
#: Few fonts have the old letterforms, and many scanned books do.
OLD_FORMS_WEIGHT = 3.0
#: The file names of Debian's Latin faces: those of books, and the others.
BOOKISH_LATIN = re.compile(
    r"C059|P052|NimbusRoman|LiberationSerif|EBGaramond|OldStandard|Charis|Caladea|NotoSerif-"
    r"|LinLibertine_RB?I?\.|cmun(rm|ti|bx)|Junicode\w*-(Regular|Italic)"
)
OTHER_LATIN = re.compile(
    r"Nimbus|URW|Liberation|Carlito|NotoSans-|DejaVuS(ans|erif)(Mono|-Bold|-Italic)?\."
)
FOREIGN = re.compile(
    r"Noto\w*(Bengali|Gurmukhi|Gujarati|Oriya|Tamil|Telugu|Kannada|Malayalam|NaskhArabic|Urdu)-"
)
_LANGUAGES = {"MAR ": "mr", "NEP ": "ne", "SAN ": "sa", "HIN ": "hi"}
#: Fonts are measured at this size.
MEASURED_AT = 200
#: A row of the header line has this share of the fullest row's ink.
HEADER_INK = 0.85
#: A row that crosses the stems has this share.
STEM_INK = 0.06
#: A reph widens its letter by less than this factor, and a half ra by more.
REPH_WIDTH = 1.2


@dataclass(frozen=True)
class Face:
    font: ImageFont.FreeTypeFont
    #: How far below the font's own baseline the stems end.
    drop: float
    covers: frozenset[str]
    variants: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    weight: float = 1.0
    eyelash_needs_joiner: bool = False
    #: The variants that give old letterforms. None for a face that has none; empty if it
    #: always prints them.
    old_forms: tuple[str, ...] | None = None


def coverage(path: Path) -> frozenset[str]:
    try:
        with TTFont(path) as tables:
            return frozenset(map(chr, tables.getBestCmap() or ()))
    except TTLibError as error:
        raise DigitizeError(f"{path} is not a font: {error}") from error


def devanagari_face(path: Path, weight: float = 1.0, eyelash_needs_joiner: bool = False) -> Face:
    header, baseline = _header_and_baseline(open_font(path, MEASURED_AT))
    scale = DRAWN_CORE / (baseline - header)
    with TTFont(path) as tables:
        gsub = tables["GSUB"].table
        tags = {record.FeatureTag for record in gsub.FeatureList.FeatureRecord}
        systems = {
            system.LangSysTag
            for record in gsub.ScriptList.ScriptRecord
            for system in record.Script.LangSysRecord
        }
    variants = sorted(t for t in tags if t.startswith("ss") or t in ("salt", "hist", "dlig"))
    font = open_font(path, MEASURED_AT * scale)
    languages = [c for tag, c in _LANGUAGES.items() if tag in systems and _forms_reph(font, c)]
    return Face(
        font,
        baseline * scale,
        coverage(path),
        tuple(variants),
        tuple(languages),
        weight,
        eyelash_needs_joiner,
    )


def devanagari_faces(folder: Path) -> list[Face]:
    """The fonts that the folder's FONTS.tsv lists, by its columns file, kind and notes."""
    with (folder / "FONTS.tsv").open(encoding="utf-8") as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    faces = []
    for row in rows:
        old = "old " in row["notes"].lower() or "Nirnaya" in row["notes"]
        weight = KIND_WEIGHTS[row["kind"]] * (OLD_FORMS_WEIGHT if old else 1)
        face = devanagari_face(folder / row["file"], weight, "EYELASH_ZWJ" in row["notes"])
        if re.search("OLD FORMS|Calcutta|archaic", row["notes"]):
            tags = re.findall(r"ss\d\d", row["notes"].split("features:")[0])
            face = replace(face, old_forms=tuple(tags))
        faces.append(face)
    return faces


def unseen_faces(data: Path) -> list[Face]:
    """The families that are kept out of all training."""
    if not (paths := sorted(data.glob("unseen-fonts/*.ttf"))):
        raise DigitizeError(f"no fonts in {data / 'unseen-fonts'}")
    return list(map(devanagari_face, paths))


def latin_faces(folder: Path) -> list[Face]:
    """Common Latin faces under a system's font folder, with capitals as tall as the core."""
    faces = []
    for path in sorted(folder.rglob("*.[ot]tf")):
        if (bookish := BOOKISH_LATIN.match(path.name)) or OTHER_LATIN.match(path.name):
            capital = -open_font(path, MEASURED_AT).getbbox("H", anchor="ls")[1]
            font = open_font(path, MEASURED_AT * DRAWN_CORE / capital)
            faces.append(Face(font, 0, coverage(path), weight=2.5 if bookish else 1))
    if not faces:
        raise DigitizeError(f"no Latin fonts in {folder}: install fonts-urw-base35")
    return faces


def foreign_faces(folder: Path) -> list[Face]:
    """Noto's faces for the scripts that are not read, at about the size of Devanagari."""
    paths = (path for path in sorted(folder.rglob("*.ttf")) if FOREIGN.match(path.name))
    return [Face(open_font(path, 1.5 * DRAWN_CORE), 0, coverage(path)) for path in paths]


def _header_and_baseline(font: ImageFont.FreeTypeFont) -> tuple[float, float]:
    origin = 300
    canvas = Image.new("L", (1200, 400))
    ImageDraw.Draw(canvas).text((0, origin), script.STEMMED, 255, font, anchor="ls")
    profile = np.asarray(canvas).sum(axis=1)
    header = np.flatnonzero(profile > HEADER_INK * profile.max())
    baseline = np.flatnonzero(profile > STEM_INK * profile.max())[-1] + 1
    return float(np.median(header)) + 0.5 - origin, float(baseline - origin)


def _forms_reph(font: ImageFont.FreeTypeFont, language: str) -> bool:
    """Some fonts leave reph out of their Marathi or Nepali rules."""
    bare = script.STEMMED[0]
    with_reph = script.RA + script.VIRAMA + bare
    return font.getlength(with_reph, language=language) < REPH_WIDTH * font.getlength(bare)
