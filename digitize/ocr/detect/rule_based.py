"""The detector that chains marks of ink into lines."""

from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.header import follow
from digitize.ocr.detect.joins import join_pieces
from digitize.ocr.detect.linking import find_chains
from digitize.ocr.detect.marks import sort_ink
from digitize.ocr.prepare.sheet import Pyramid, prepare


class RuleDetector:
    def detect(self, pyramid: Pyramid, rotation: int) -> Detection:
        sheet = prepare(pyramid, rotation)
        marks = sort_ink(sheet)
        chains = find_chains(marks, sheet.core)
        tracks = join_pieces(follow(sheet.ink, chains), marks.upright_rules)
        return Detection(sheet, tracks, marks.level_rules, marks.upright_rules)


def default_detector() -> RuleDetector:
    return RuleDetector()
