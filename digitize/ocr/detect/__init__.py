"""Where a page's lines, rules and pictures are."""

from functools import cache

from digitize.ocr.detect.detection import Detector


@cache
def default_detector() -> Detector:
    # Imported here, so that a Track can be had without loading ONNX Runtime.
    from digitize.ocr.detect.learned import SHIPPED_DETECTOR, LineDetector

    return LineDetector(SHIPPED_DETECTOR)
