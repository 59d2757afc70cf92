"""How well a line reads, for choosing between two ways of looking at it.

A word in another script is sure of being foreign, but so is print that is mirrored, smeared or on
its head. It must count neither for nor against.
"""

from statistics import fmean

from digitize.ocr.recognize.alphabet import FOREIGN
from digitize.ocr.recognize.readings import Reading

#: A foreign word counts as this sure: more than nonsense is, and less than text.
FOREIGN_CHANCE = 0.7


def foreign_length(reading: Reading) -> float:
    """In cores."""
    words = [word for word in reading.words if word.aksharas[0].text == FOREIGN]
    return sum(word.right - word.left for word in words) / reading.track.core


def native_chances(reading: Reading) -> list[float]:
    return [a.confidence for word in reading.words for a in word.aksharas if a.text != FOREIGN]


def legibility(reading: Reading) -> float:
    """Its confidence, where it has no foreign words."""
    if not (share := min(1.0, foreign_length(reading) / reading.track.length)):
        return reading.confidence
    return share * FOREIGN_CHANCE + (1 - share) * fmean(native_chances(reading) or [FOREIGN_CHANCE])
