"""Printed rules: mended where they are broken, and kept clear of the text beside them."""

from collections.abc import Iterator

import numpy as np

from digitize.arrays import Array, connected_groups
from digitize.ocr.layout.measures import FAR, FLUSH, INDENT, LARGER, NEAR
from digitize.ocr.layout.passages import Area
from digitize.ocr.layout.phrases import Phrase
from digitize.ocr.layout.warp import Warp


def mended(rules: Array, core: float, warp: Warp) -> list[Area]:
    """Rules of one direction, with those that all but touch made one."""
    if not len(rules):
        return []
    first, second = np.nonzero(_touching(rules, rules, INDENT * core))
    groups = connected_groups(len(rules), first, second)
    whole = np.array([Area.around(map(Area._make, rules[groups == n])) for n in set(groups)])
    centres = (whole[:, :2] + whole[:, 2:]) / 2
    return list(map(Area._make, (whole + np.tile(warp.undone(centres) - centres, 2)).tolist()))


def grids(level: list[Area], upright: list[Area], core: float) -> Iterator[tuple[list[Area], ...]]:
    """The level and the upright rules of each set that meet, the longest first."""
    if not level or not upright:
        return
    level = sorted(level, key=lambda rule: -rule.width)
    across, down = np.nonzero(_touching(np.array(level), np.array(upright), INDENT * core))
    groups = connected_groups(len(level) + len(upright), across, down + len(level))
    for group in sorted(set(groups[across].tolist())):
        members = np.flatnonzero(groups == group).tolist()
        yield (
            [level[n] for n in members if n < len(level)],
            [upright[n - len(level)] for n in members if n >= len(level)],
        )


def bridged(rules: list[Area], phrases: list[Phrase], core: float) -> list[Area]:
    """Upright rules, joined where one has faded: briefly, or while most lines still stop at it."""
    whole: list[Area] = []
    for rule in sorted(rules, key=lambda rule: rule.top):
        x = rule.centre
        above = next((r for r in reversed(whole) if abs(r.centre - x) < INDENT * core), None)
        if above and above.bottom < rule.top:
            between = [p for p in phrases if above.bottom < p.middle < rule.top]
            crossing = [p.core for p in between if p.left < x - core and p.right > x + core]
            stopping = sum(x - NEAR * core < p.right <= x + core for p in between)
            faded = stopping >= max(len(crossing), 1) or rule.top - above.bottom < 2 * FAR * core
            if faded and max(crossing, default=0) < LARGER * core:
                whole.remove(above)
                rule = Area.around([above, rule])
        whole.append(rule)
    return whole


def cut_at(rules: list[Area], phrases: list[Phrase]) -> list[Phrase]:
    """No line crosses an upright rule."""
    for rule in rules:
        x, parts = rule.centre, list[Phrase]()
        for phrase in phrases:
            words, count = phrase.words, 0
            if phrase.left < x < phrase.right and rule.top < phrase.middle < rule.bottom:
                count = sum((word.left + word.right) / 2 + phrase.shift < x for word in words)
            if 0 < count < len(words) and not phrase.is_turned:
                parts += phrase.part(words[:count]), phrase.part(words[count:])
            else:
                parts.append(phrase)
        phrases = parts
    return phrases


def clear_of(rules: list[Area], phrases: list[Phrase], core: float) -> list[Phrase]:
    """Ruled columns may be set closer than any gutter, so draw their edges back from the rules.

    Gives what stands within a double rule, as the numbers of lines do.
    """
    within = []
    for phrase in phrases if rules else ():
        sides = [r.centre for r in rules if r.top - core < phrase.middle < r.bottom + core]
        before = max([x for x in sides if x < phrase.centre], default=-np.inf)
        after = min([x for x in sides if x >= phrase.centre], default=np.inf)
        thick = any(
            rule.holds(phrase) and rule.width > phrase.right - phrase.left for rule in rules
        )
        if after - before < NEAR * core or thick:
            within.append(phrase)
        centre = phrase.centre
        phrase.left = min(max(phrase.left, before + FLUSH * core), centre)
        phrase.right = max(min(phrase.right, after - FLUSH * core), centre)
    return within


def _touching(first: Array, second: Array, reach: float) -> Array:
    a, b = first[:, None], second[None]
    meet = (a[..., :2] < b[..., 2:] + reach) & (b[..., :2] < a[..., 2:] + reach)
    return np.asarray(meet.all(axis=2))
