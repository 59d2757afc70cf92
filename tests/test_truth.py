"""Ground truth, as people name and save it."""

import shutil

import pytest
from helpers import EXAMPLES

from digitize.api.catalogue import load_recognizer
from digitize.errors import DigitizeError
from digitize.training.evaluation import Score
from digitize.training.real import page_lines
from digitize.training.truth import labelled_in


@pytest.mark.parametrize("name", ["a.gt.txt", "a.png.gt.txt", "a.GT.TXT", "a.gt.txt.txt"])
def test_truth_is_found_however_windows_names_and_saves_it(tmp_path, name):
    shutil.copy(EXAMPLES / "notice.png", tmp_path / "a.png")
    (tmp_path / name).write_bytes("नगर\r\n\r\nपुस्तकालय \r\n".encode("utf-8-sig"))
    (labelled,) = labelled_in(tmp_path)
    assert labelled.path.name == "a.png"
    assert Score.of([(labelled.text, "नगर\nपुस्तकालय")], strict=True).cer == 0


def test_a_damaged_scan_among_the_truth_is_named(tmp_path):
    (tmp_path / "torn.png").write_bytes((EXAMPLES / "notice.png").read_bytes()[:2000])
    (tmp_path / "torn.gt.txt").write_text("नगर", "utf-8")
    with pytest.raises(DigitizeError, match=r"torn\.png: .*damaged"):
        list(page_lines(labelled_in(tmp_path), load_recognizer("hog-line")))
