"""Pictures with their captions, and unread text, each put in its place between two passages."""

import re

from digitize.ocr.layout.measures import FAR, INDENT, LARGER, NEAR, SEVERAL, SMALLER, alike
from digitize.ocr.layout.passages import Area, Ground, Passage
from digitize.ocr.layout.phrases import Phrase, Row, joined, rows_of, without
from digitize.page import BODY_ROLES

_names_picture = re.compile(r"\W*(?:चित्र|आकृ|छायाचित्र|तस्बिर|तस्वीर|Fig|Plate)\S*\s*\d").match


def merged(pictures: list[Area], core: float) -> list[Area]:
    """Those that overlap, or stand one just on another, are parts of one."""
    whole: list[Area] = []
    for area in pictures:
        while met := [
            other
            for other in whole
            if area.overlap(other) > 0
            and area.top < other.bottom + core
            and other.top < area.bottom + core
        ]:
            whole = [other for other in whole if other not in met]
            area = Area.around([area, *met])
        whole.append(area)
    return whole


def with_captions(
    pictures: list[Area], phrases: list[Phrase], ground: Ground
) -> tuple[list[Phrase], list[list[Passage]]]:
    """The other phrases; and each picture, followed by the text in it and its caption."""
    figures = []
    for area in pictures:
        labels = [p for p in phrases if p.in_picture and area.holds(p) and _is_within(p, area, 0)]
        labels = labels if len(labels) < len(phrases) / 2 else []
        phrases = without(phrases, labels)
        caption = _caption(area, phrases, ground.core)
        phrases = without(phrases, joined(caption))
        texts = [Passage.of("caption", rows) for rows in (rows_of(labels), caption) if rows]
        figures.append([Passage("picture", [], area), *texts])
    return phrases, figures


def _is_within(text: Phrase | Row, area: Area, slack: float) -> bool:
    return text.left > area.left - slack and text.right < area.right + slack


def _caption(picture: Area, phrases: list[Phrase], core: float) -> list[Row]:
    """A few lines just under it, which are small, centred, name it, or span columns."""
    top, bottom = picture.bottom - INDENT * core, picture.bottom + SEVERAL * FAR * core
    under = [p for p in phrases if top < p.top < bottom and picture.overlap(p) > 0 and p.words]
    caption: list[Row] = []
    spans = False
    for row in rows_of(under):
        reached = caption[-1].bottom if caption else picture.bottom + NEAR * core
        columns = [p for p in row if p.right - p.left > FAR * core]
        spans = bool(caption) and len(columns) > 1 and alike(caption[0].width, picture.width)
        larger = caption and row.core > caption[0].core / SMALLER
        if row.top - reached > NEAR * row.core or larger or spans:
            break
        caption.append(row)
    if not caption or len(caption) > SEVERAL or caption[0].core > LARGER * core:
        return []
    if not all(_is_within(row, picture, NEAR * core) for row in caption):
        return []
    centred = all(abs((row.left + row.right) / 2 - picture.centre) < core for row in caption)
    brief = centred and (len(caption) == 1 or caption[-1].width < picture.width - FAR * core)
    small = caption[0].core < SMALLER * core
    spans = spans and len(caption[0]) == 1
    return caption if small or brief or spans or _names_picture(caption[0].text) else []


def put_in(passages: list[Passage], figure: list[Passage]) -> None:
    """Next to the passage of the text that is nearest to it, or to its caption."""
    area = figure[-1].area

    def distance(passage: Passage) -> tuple[bool, float]:
        down = max(area.top - passage.area.bottom, passage.area.top - area.bottom, 0)
        across = max(-area.overlap(passage.area), 0)
        return passage.role not in BODY_ROLES, down + across / FAR

    nearest = min(passages, key=distance, default=None)
    at = passages.index(nearest) + (nearest.area.top < area.middle) if nearest else 0
    while at < len(passages) and passages[at].role in ("picture", "unread", "caption"):
        if passages[at].role != "caption" and passages[at].area.top > area.bottom:
            break
        at += 1
    passages[at:at] = figure
