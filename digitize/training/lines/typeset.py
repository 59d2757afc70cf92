"""Set a line's words in some face, as some press would."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr.recognize.alphabet import FOREIGN_RUN, LOWERED, RAISED, small_spelled_out
from digitize.training.fonts import Face
from digitize.training.lines.ink import (
    BASELINE,
    CORE,
    HEADER,
    HEIGHT,
    MIDDLE,
    choose,
    draw,
    resize,
)
from digitize.training.lines.metal import ACCENT, Sorts

#: A line with no more Devanagari than this share is measured by its English.
HEADLESS_SHARE = 0.3
#: Devanagari stands up to this many cores high beside such English.
LARGEST_AMID_ENGLISH = 1.35
#: These faces place Vedic accents well. In the others they are drawn as strokes.
VEDIC_FACES = re.compile("TiroDevaSanskrit|Shobhika|chandas|uttara|NotoSerif|NotoSans|Annapurna")
#: In this share of lines, the digits of a number stand apart, as they do in some faces.
SPACED_FIGURES_SHARE = 0.15
#: By up to this many cores.
WIDEST_FIGURE_GAP = 0.4
#: In this share of lines in metal type, a mark above may be a sort of its own, after its letter.
LATE_MARKS_SHARE = 0.45
#: In this share of all lines, a stop after Devanagari stands well above the baseline.
HIGH_STOPS_SHARE = 0.15
_DEVANAGARI, _SMALL = f"[{script.BLOCK}]+", f"(?:{RAISED}.)+|(?:{LOWERED}.)+"
_RUNS = re.compile(
    f"{_SMALL}|{FOREIGN_RUN}|{_DEVANAGARI}|[^{script.BLOCK}{RAISED}{LOWERED}\u0600-\u0d7f]+"
)


@dataclass
class Compositor:
    """The choices that hold for one line."""

    rng: random.Random
    face: Face
    latin: Face
    foreign: Sequence[Face]
    features: list[str]
    language: str | None
    headless: bool
    latin_size: float
    #: Metal type leaves gaps up to this many cores wide between its sorts. None for other type.
    loose: float | None
    joiner: str
    own_latin: bool
    latin_features: Sequence[str]
    #: Some faces have one sort for the visarga and the colon, and only the word tells which.
    colons: bool
    #: The share of marks above that are set after their letters.
    late_marks: float
    #: How far a stop is raised, in cores.
    stop_rise: float

    def run(self, text: str) -> Array | None:
        """One run of a script, or None where the face lacks a letter."""
        rng, letters = self.rng, set(text)
        if text[0] in (RAISED, LOWERED):
            return self._small(text[1::2], text[0] == RAISED)
        if re.match(FOREIGN_RUN, text):
            able = [face for face in self.foreign if face.covers >= letters]
            size = rng.uniform(0.85, 1.1)
            return resize(draw(rng.choice(able), text), size, BASELINE) if able else None
        if re.match(_DEVANAGARI, text):
            return self._devanagari(text)
        english = re.search("[A-Za-z]", text)
        if self.face.covers >= letters and not self.headless and (self.own_latin or not english):
            return np.roll(draw(self.face, text), -round(self.stop_rise * CORE) * (text == "."), 0)
        if self.latin.covers >= letters:
            return resize(draw(self.latin, text, self.latin_features), self.latin_size, BASELINE)
        return None

    def _small(self, text: str, raised: bool) -> Array | None:
        face = self.face if text[0] in script.DIGITS else self.latin
        if not face.covers >= set(text):
            return None
        piece = resize(
            draw(face, text), self.rng.uniform(0.55, 0.8), HEADER if raised else BASELINE
        )
        shift = -self.rng.uniform(0.05, 0.55) if raised else self.rng.uniform(0.15, 0.4)
        return np.roll(piece, round(shift * CORE), 0)

    def _devanagari(self, text: str) -> Array | None:
        if not self.face.covers >= set(text if self.loose is None else ACCENT.sub("", text)):
            return None
        if self.loose is None:
            typed = text.replace(script.VISARGA, ":") if self.colons else text
            piece = draw(self.face, self._respelled(typed), self.features, self.language)
        else:
            sorts = Sorts(self.rng, self.face, self.features, self.language)
            piece = sorts.set(text, self._respelled, self.loose, self.late_marks)
        if self.headless:
            size = min(self.latin_size * self.rng.uniform(0.85, 1.1), LARGEST_AMID_ENGLISH)
            return resize(piece, size, BASELINE)
        if text[0] in script.DIGITS and self.rng.random() < 0.5:
            return resize(piece, self.rng.uniform(0.8, 1.3), MIDDLE)
        return piece

    def _respelled(self, text: str) -> str:
        """Ask for half forms or a visible virama, as presses with few ligatures print them."""
        ra, rng = f"[{script.RA}{script.EYELASH_RA}]", self.rng
        conjunct = f"(?<!{ra}){script.VIRAMA}(?=[{script.CONSONANTS}])(?!{ra})"
        text = re.sub(conjunct, lambda match: match[0] + self.joiner * (rng.random() < 0.6), text)
        if self.face.eyelash_needs_joiner:
            eyelash = script.EYELASH_RA + script.VIRAMA
            text = text.replace(eyelash, script.RA + script.VIRAMA + script.JOINER)
        return text.replace(script.DOUBLE_DANDA, script.DANDA * 2) if rng.random() < 0.3 else text


def set_line(
    rng: random.Random,
    words: list[str],
    face: Face,
    latin: Sequence[Face],
    foreign: Sequence[Face],
    old: bool = False,
) -> Array | None:
    """None where the face lacks a letter. With `old`, it prints its old letterforms."""
    words = list(map(small_spelled_out, words))
    hand = _compositor(rng, "".join(words), face, latin, foreign, old)
    space = rng.choice((rng.uniform(0.22, 0.6), rng.uniform(0.4, 1.1)))
    space = max(space, 0.22 + 1.6 * (hand.loose or 0))
    if re.search("[A-Za-z0-9]{2}", " ".join(words)):  # Latin letters stand apart within a word.
        space = max(space, 0.3 * hand.latin_size)
    spaced = rng.uniform(0.1, WIDEST_FIGURE_GAP) if rng.random() < SPACED_FIGURES_SHARE else 0
    space, parts = max(space, 0.2 + 2 * spaced), []
    for word in words:
        for run in _RUNS.findall(word):
            figures = spaced and run.isdecimal()
            for sort in run if figures else [run]:
                if (piece := hand.run(sort)) is None:
                    return None
                parts.append(np.roll(piece, round(rng.gauss(0, 0.4)), 0))
                parts.append(_gap(rng.uniform(0, min(0.22, 0.7 * space))))
                if figures:
                    parts[-1] = _gap(spaced * rng.uniform(0.8, 1.2))
        parts[-1] = _gap(space * rng.uniform(0.9, 4 if rng.random() < 0.04 else 1.2))
    return np.hstack(parts[:-1])


def _compositor(
    rng: random.Random,
    text: str,
    face: Face,
    latin: Sequence[Face],
    foreign: Sequence[Face],
    old: bool,
) -> Compositor:
    features = [tag for tag in face.variants if rng.random() < 0.3]
    if old and face.old_forms:  # The list begins with the most different forms.
        features = [tag for n, tag in enumerate(face.old_forms) if not n or rng.random() < 0.2]
    others = re.sub(f"{FOREIGN_RUN}|{_DEVANAGARI}", "", text)
    # With no header line to go by, a line is measured by its capitals or its small letters.
    headless = len(others) >= (1 - HEADLESS_SHARE) * len(text)
    small = headless and re.search("[a-z]{2}", text)
    loose = rng.uniform(0.02, 0.24) if rng.random() < 0.24 else None
    accented = bool(ACCENT.search(text))
    if accented and not (VEDIC_FACES.search(str(face.font.path)) and rng.random() < 0.7):
        loose = loose or 0.0
    letters = set(others) - {RAISED, LOWERED}
    return Compositor(
        rng,
        face,
        choose(rng, [other for other in latin if other.covers >= letters] or latin),
        foreign,
        features,
        language=rng.choice((None, *face.languages)),
        headless=headless,
        latin_size=rng.uniform(1, 1.55) if small else rng.uniform(0.9, 1.35),
        loose=loose,
        joiner=rng.choices(("", script.JOINER, script.NON_JOINER), (0.8, 0.14, 0.06))[0],
        own_latin=rng.random() < 0.4,
        latin_features=rng.choice(((), (), ("-liga", "-kern"), ("onum",))),
        colons=rng.random() < 0.1 and ":" in face.covers and not accented,
        late_marks=rng.random() * (bool(loose) and rng.random() < LATE_MARKS_SHARE),
        stop_rise=rng.uniform(0.15, 0.45) * (rng.random() < HIGH_STOPS_SHARE),
    )


def _gap(cores: float) -> Array:
    return np.zeros((HEIGHT, round(cores * CORE)), np.float32)
