"""Lay out a page: each step once, in order."""

from dataclasses import replace

import cv2
import numpy as np

from digitize.ingest.scan import Scan
from digitize.ocr.detect.detection import Detection
from digitize.ocr.layout.boxes import enclosed
from digitize.ocr.layout.furniture import head_and_foot, leaves
from digitize.ocr.layout.margins import cut_margins
from digitize.ocr.layout.notes import mark_footnotes
from digitize.ocr.layout.passages import Area, Ground, Passage
from digitize.ocr.layout.phrases import (
    Phrase,
    joined,
    phrases_of,
    rows_of,
    usual_core,
    without,
)
from digitize.ocr.layout.pictures import merged, put_in, with_captions
from digitize.ocr.layout.place import placed
from digitize.ocr.layout.rules import mended
from digitize.ocr.layout.texts import arranged, mark_continuations, notes_in
from digitize.ocr.layout.warp import Warp
from digitize.ocr.prepare.frame import moved
from digitize.ocr.recognize.review import Review
from digitize.page import BODY_ROLES, Page


def lay_out(text: Review, found: Detection, scan: Scan, source: str, number: int) -> Page:
    warp = Warp([reading.track for reading in text.readings])
    phrases = phrases_of(text.readings, warp)
    core = usual_core(phrases)
    pictures, unread = (list(map(Area._make, a.tolist())) for a in (found.pictures, text.unread))
    pictures = merged(pictures, core)
    whole = np.array([[0, 0, *scan.pixels.shape[::-1]]])
    ground = Ground(
        core,
        Area(*moved(whole, cv2.invertAffineTransform(found.frame.to_scan))[0].tolist()),
        mended(found.level_rules, core, warp),
        mended(found.upright_rules, core, warp),
        pictures + unread,
        found.frame,
    )
    phrases, figures = with_captions(pictures, phrases, ground)
    passages = (
        [p for leaf in leaves(phrases, ground) for p in _leaf(leaf, ground)] if phrases else []
    )
    mark_continuations([passage for passage in passages if passage.role in BODY_ROLES])
    for figure in figures + [[Passage("unread", [], area)] for area in unread]:
        put_in(passages, figure)
    page = placed(passages, found.frame, scan, source, number)
    return replace(page, status="blank" if text.blank else page.status, unread=text.unread_share)


def _leaf(phrases: list[Phrase], ground: Ground) -> list[Passage]:
    """The head, the text, what stands beside it, the footnotes, and the foot."""
    phrases, side = enclosed(phrases, ground)
    head, foot = head_and_foot(rows_of(phrases), ground)
    phrases, notes = cut_margins(without(phrases, joined(head + foot)), ground.core)
    body, beside = arranged(phrases, ground)
    mark_footnotes(body, ground)
    return [
        *(Passage.of("header", [row]) for row in head),
        *(passage for passage in body if passage.role != "footnote"),
        *(passage for column in notes for passage in notes_in(column, ground)),
        *beside,
        *side,
        *(passage for passage in body if passage.role == "footnote"),
        *(Passage.of("footer", [row]) for row in foot),
    ]
