"""Whether a page may be a form, from a glance beside the ends of its lines. Sizes are in cores.

Ordinary pages must cost next to nothing, so this looks at a few thousand pixels of a few lines.
"""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr.prepare.frame import Frame
from digitize.ocr.recognize.readings import Reading
from digitize.page import Page

#: A page with more lines than this is a newspaper or a table of figures.
MOST_READINGS = 600
#: The rows of a form are at least this far apart.
ROOM = 2.7
#: A form has at least this many lines with that much room.
LEAST_ROOMY = 3
#: They are at least this share of its lines.
ROOMY_SHARE = 0.12
#: No more of them are glanced at than this many, the shortest.
MOST_GLANCED = 20
#: A form shows this many blanks or boxes there. So may a prompt, or dots read as text.
LEAST_SIGNS = 2
#: A colon with this much room after it may prompt for something.
PROMPT_GAP = 1.5
#: Prompts are a sign in themselves, if there is one for this share of the roomy lines.
PROMPTED = 0.4
#: A line that reads as surely as this is print.
SURE = 0.95
#: A less sure line, up to this long, may be what was filled in.
LONGEST_VALUE = 12.0
#: In a table of contents, more than this share of the lines end in a number.
NUMBERED = 0.6
#: The glance has this many pixels a core.
PIXELS = 8
#: Its rows lie between these depths under a header line.
DEPTHS = (-1.5, 2.75)
#: Its columns lie between these distances from a line's left end.
BEFORE = (-2.75, 2.25)
#: And between these from its right end.
AFTER = (-2.0, 5.0)
#: Ink is this share darker than the paper.
DARKER = 0.1
#: A line to write on is looked for from this far after the end.
START = 1.5
#: It lies under this depth.
SHALLOWEST = 0.6
#: It has a dot in each of this many parts of what is seen.
PARTS = 4
#: The rows this far from it are clear.
CLEAR = 0.5
#: A box has sides between these.
BOX_SIDES = (0.9, 3.8)
#: Its inside fills this share of the square round it.
BOX_FILL = 0.75


class Printed(NamedTuple):
    """How a scan reads as print."""

    page: Page
    frame: Frame
    #: Those that are text, and not a border or a picture.
    readings: list[Reading]


def may_be_form(printed: Printed) -> bool:
    if not LEAST_ROOMY <= len(printed.readings) <= MOST_READINGS:
        return False
    roomy = sorted(_roomy(printed.readings), key=lambda reading: reading.track.length)
    if len(roomy) < max(LEAST_ROOMY, ROOMY_SHARE * len(printed.readings)):
        return False
    prompts = _count_prompts(printed, roomy)
    if prompts >= max(LEAST_ROOMY, PROMPTED * len(roomy)):
        return True
    if not prompts and _is_contents(printed):
        return False
    # The lines beside an equation are the bars of its fractions.
    roomy = [r for r in roomy if script.words(r.text) and "=" not in r.text][:MOST_GLANCED]
    if not roomy:
        return False
    ink = _glance(printed.frame, roomy)
    is_print = np.array([r.confidence > SURE and not r.handwritten for r in roomy])
    hints = (prompts > 0) + any("..." in reading.text for reading in roomy)
    return _count_lines(ink, is_print) + _count_boxes(ink) + hints >= LEAST_SIGNS


def _is_contents(printed: Printed) -> bool:
    """Its lines lead to printed numbers, so its dots are leaders."""
    ends = (r.words[-1] for r in printed.readings if r.words and not r.handwritten)
    numbers = sum(word.confidence > SURE and word.text.lstrip(".").isdecimal() for word in ends)
    return numbers > NUMBERED * len(printed.page.lines)


def _roomy(readings: list[Reading]) -> list[Reading]:
    """Those with room to write above and below, which running print has not."""
    places = [(t.left, t.right, t.middle, t.core) for t in (r.track for r in readings)]
    lefts, rights, ys, cores = np.array(places, np.float32).T
    apart = abs(ys - ys[:, None]) / np.minimum(cores, cores[:, None])
    close = (lefts < rights[:, None]) & (rights > lefts[:, None]) & (apart > 1) & (apart < ROOM)
    crowds = [r.confidence > SURE or r.track.length > LONGEST_VALUE for r in readings]
    roomy = (readings[n] for n in np.flatnonzero(~close[:, crowds].any(axis=1)).tolist())
    return [reading for reading in roomy if not reading.track.in_picture]


def _count_prompts(printed: Printed, readings: list[Reading]) -> int:
    # A colon that is set close is often read as a visarga.
    colons = (":",) if printed.page.language == "sa" else (":", script.VISARGA)
    return sum(
        after is None or after.left - word.right > PROMPT_GAP * printed.frame.core
        for reading in readings
        for word, after in pairwise([*reading.words, None])
        if word and word.aksharas[-1].text.endswith(colons)
    )


def _glance(frame: Frame, readings: list[Reading]) -> Array:
    """A mask (line, row, column) of what lies round each left end, and then each right end."""
    spans = BEFORE, AFTER, DEPTHS
    before, after, depths = (np.arange(a, b, 1 / PIXELS, dtype=np.float32) for a, b in spans)
    tracks = (reading.track for reading in readings)
    ends = np.array([(t.left, t.right, t.ys[0], t.ys[-1], t.core) for t in tracks], np.float32)
    side = np.repeat([0, 1], [len(before), len(after)])
    xs = ends[:, None, side] + np.concatenate([before, after]) * ends[:, None, 4:]
    ys = ends[:, None, side + 2] + depths[:, None] * ends[:, None, 4:]
    level = max(0, round(np.log2(frame.core * frame.zoom / PIXELS)))
    maps = (
        (a * xs + c - 0.5 + b * ys).reshape(-1, len(side))
        for a, b, c in (frame.to_scan / 2**level).tolist()
    )
    grey = cv2.remap(frame.pyramid[level], *maps, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    grey = grey.reshape(len(ends), len(depths), -1)
    tones = np.sort(grey[:, ::3, ::3].reshape(len(ends), -1), axis=1, kind="stable")
    paper = tones[:, 3 * tones.shape[1] // 4]
    return grey < ((1 - DARKER) * paper).astype(np.uint8)[:, None, None]


def _count_lines(ink: Array, is_print: Array) -> int:
    """A line that runs on under print is a rule, as under a running head."""
    first, clear = round((SHALLOWEST - DEPTHS[0]) * PIXELS), round(CLEAR * PIXELS)
    thick = ink[:, 1:] | ink[:, :-1]
    beyond = thick[:, :, -round((AFTER[1] - START) * PIXELS) :]
    inked = np.mean(beyond.reshape(*beyond.shape[:2], PARTS, -1).any(axis=3), axis=2)
    line, above, below = (
        inked[:, first + n : inked.shape[1] - clear + n] for n in (0, -clear, clear)
    )
    last = thick[:, :, -round((AFTER[1] - AFTER[0]) * PIXELS) : -round(AFTER[1] * PIXELS)]
    under = np.all(last[:, first:-clear], axis=2) & is_print[:, None]
    # A comb has its ticks and digits above an unbroken line.
    lone = (below == 0) & ((above == 0) | np.all(beyond[:, first:-clear], axis=2))
    return int(((line == 1) & lone & ~under).any(axis=1).sum())


def _count_boxes(ink: Array) -> int:
    mosaic = ink.reshape(-1, ink.shape[2]).view(np.uint8)
    outlines = cv2.findContours(mosaic, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    least, most = (side * PIXELS for side in BOX_SIDES)
    # Only a hole's area is positive.
    return sum(
        cv2.contourArea(outline, oriented=True) > BOX_FILL * (side - 1) ** 2
        for outline in outlines
        if least < (side := max(cv2.boundingRect(outline)[2:])) < most
    )
