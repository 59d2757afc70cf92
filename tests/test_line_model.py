import subprocess
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, cer

import digitize
from digitize.api.catalogue import load_recognizer, model_file
from digitize.networks import modelfile
from digitize.ocr.recognize.spec import Calibration, Geometry, LineSpec


def edited(path, **changes):
    file = model_file("hog-line")
    settings = replace(LineSpec.of(file), **changes).settings()
    modelfile.save(path, file.method, {"network": file["network"]}, **settings)
    return path


def text_of(image, model=None):
    return next(digitize.read(image, recognizer=model)).text.strip()


def test_a_model_of_version_1_still_reads(slips, tmp_path):
    shown = subprocess.run(
        ["git", "show", "d8bf41a:digitize/models/hog-line.model"], cwd=ROOT, capture_output=True
    )
    if shown.returncode:
        pytest.skip("needs the project's git history")
    (path := tmp_path / "old.model").write_bytes(shown.stdout)
    assert len(load_recognizer(str(path)).spec.alphabet) == 187
    assert all(cer(text, text_of(image, path)) < 5 for image, text in slips)


def test_the_file_decides_the_alphabet(slips, tmp_path):
    (image, text), swap = slips[0], str.maketrans("कत", "तक")
    alphabet = LineSpec.of(model_file("hog-line")).alphabet.translate(swap)
    assert text.translate(swap) != text
    path = edited(tmp_path / "m", alphabet=alphabet, language=None)
    assert cer(text.translate(swap), text_of(image, path)) < 3


def test_the_file_decides_the_confidence(slips, tmp_path):
    path = edited(tmp_path / "m", calibration=Calibration(label=1))
    assert next(digitize.read(slips[0][0], recognizer=path)).confidence < 0.3


@pytest.mark.parametrize(
    "geometry", [Geometry(header=13, core=15), Geometry(header=12, core=17), Geometry(squeeze=0.8)]
)
def test_another_geometry_keeps_words_in_their_places(slips, tmp_path, geometry):
    path = edited(tmp_path / "m", geometry=geometry)
    usual, other = (next(digitize.read(slips[0][0], recognizer=r)) for r in (None, path))
    assert other.text == usual.text
    assert np.allclose(*([w.box for w in page.words] for page in (usual, other)), atol=4)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"alphabet": "\0 abc"}, "does not fit its alphabet"),
        ({"geometry": Geometry(height=64)}, "does not fit its geometry"),
        ({"language": "../hog-line"}, "a part that this release lacks"),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(changes, cause, tmp_path):
    with pytest.raises(digitize.DigitizeError, match=cause):
        load_recognizer(str(edited(tmp_path / "m", **changes)))
