import random
from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from digitize import script
from digitize.networks import modelfile
from digitize.networks.modelfile import ModelFile
from digitize.ocr.detect.track import Track
from digitize.ocr.recognize.alphabet import FOREIGN, LABELS
from digitize.ocr.recognize.decode import Decoder
from digitize.ocr.recognize.language import LanguageModel, shipped_language, stored
from digitize.ocr.recognize.lattice import marks_in
from digitize.ocr.recognize.line_batch import LineBatch
from digitize.ocr.recognize.readings import Akshara, Reading, ReadWord
from digitize.ocr.recognize.second_look import look_again
from digitize.ocr.recognize.spec import Decoding, LineSpec
from digitize.ocr.recognize.strips import Strip
from digitize.ocr.recognize.words import words_of
from digitize.training.lines.calibrate import as_line
from digitize.training.samples import Sample


@pytest.fixture(scope="module")
def language():
    return shipped_language()


def decode(chunks, language):
    return Decoder(LABELS, Decoding(), language).decode(marks_in(chunks, Decoding.least_chance))[0]


def probabilities_of(steps):
    """Each step is a label, or a dict of labels and their chances. Blanks are put between."""
    probabilities = np.zeros((4 * len(steps), len(LABELS)), np.float32)
    probabilities[:, 0] = 1
    for n, step in enumerate(steps):
        for label, chance in (step if isinstance(step, dict) else {step: 1}).items():
            probabilities[4 * n, [0, LABELS.index(label)]] += -chance, chance
    return probabilities


def read(steps, language):
    decoded = decode([probabilities_of(steps)], language)
    return "".join(LABELS[label] for label in decoded.labels), decoded.chances


def test_sure_steps_decode_as_plain_ctc():
    rng = random.Random(0)
    for _ in range(200):
        path = rng.choices([0, 0, 1, 2, 3], k=rng.randint(1, 30))
        decoded = decode(np.array_split(np.eye(len(LABELS))[path], 3), None)
        assert decoded.labels.tolist() == [label for label, _ in groupby(path) if label]


def test_the_best_reading_is_the_likeliest_sum_of_paths():
    rng = np.random.default_rng(0)
    for _ in range(300):
        steps = rng.dirichlet([0.15] * 3, 5)
        steps[steps < 0.03] = 0
        steps /= steps.sum(axis=1, keepdims=True)
        totals = Counter()
        for path in product(range(3), repeat=5):
            totals[tuple(label for label, _ in groupby(path) if label)] += steps[
                range(5), path
            ].prod()
        decoded = decode([np.pad(steps, ((0, 0), (0, len(LABELS) - 3)))], None)
        assert totals[tuple(decoded.labels.tolist())] > 0.5 * max(totals.values())


def test_any_probabilities_give_ordered_steps_and_true_chances(language):
    rng = np.random.default_rng(0)
    for sharpness in (0.1, 3, 8, 20):
        weights = np.exp(sharpness * rng.normal(size=(60, len(LABELS))))
        decoded = decode(
            [(weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)], language
        )
        assert (np.diff(decoded.steps) >= 0).all()
        assert ((decoded.chances >= 0) & (decoded.chances <= 1.001)).all()


def test_the_language_model_settles_a_doubt(language):
    steps = [*"यह ", {"व": 0.55, "ब": 0.45}, *"हुत अच्छा"]
    assert read(steps, None)[0] == "यह वहुत अच्छा"
    assert read(steps, language)[0] == "यह बहुत अच्छा"


def test_it_does_not_overrule_a_sure_image(language):
    assert read([*"यह ", {"व": 0.995, "ब": 0.005}, *"हुत अच्छा"], language)[0] == "यह वहुत अच्छा"


def test_it_has_no_favourite_number(language):
    for likelier, other in ("९८", "८९"):
        assert (
            read([*"सन १", {likelier: 0.51, other: 0.49}, *"४७ में"], language)[0]
            == f"सन १{likelier}४७ में"
        )


@pytest.mark.parametrize(
    ("before", "stranger", "native", "after"),
    [("Leb", "र", "a", "non"), ("637-", "३", "3", ""), ("१९", "8", "४", "७"), ("कम", "a", "ल", "")],
)
def test_a_word_changes_script_only_on_strong_evidence(before, stranger, native, after):
    for chance, expected in ((0.9, native), (0.99, stranger)):
        steps = [*before, {stranger: chance, native: 1 - chance}, *after]
        assert read(steps, None)[0] == before + expected + after


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("बच्चे का नाम", " राम कुमार", ":"),
        ("फसल नष्ट हुई, अत", " सहायता दें", "ः"),
        ("तस्य पुत्रो राम", " वनं गच्छति स्म", "ः"),
    ],
)
def test_the_language_tells_a_colon_from_a_visarga(before, after, expected, language):
    for chance in (0.2, 0.8):
        dots = {":": chance, "ः": 1 - chance}
        text, _ = read([*script.to_visual(before), dots, *script.to_visual(after)], language)
        assert script.to_logical(text) == before + expected + after


def test_the_language_model_does_not_drop_a_mark_that_it_cannot_foresee(language):
    assert "†" in read([*"यह नियम", {"†": 0.6}, *" देखें"], language)[0]


def words(steps, **spec):
    strip, _ = as_line(Sample(np.zeros((40, 8 * len(steps)), np.uint8), ""))
    marks = marks_in([probabilities_of(steps)], Decoding.least_chance)
    decoded = Decoder(LABELS, Decoding(), None).decode(marks)
    return words_of(LineBatch([strip]), *decoded, LineSpec(LABELS, **spec))[0]


def test_an_unsure_word_offers_its_other_readings():
    sure, unsure = words([*"यह ि", {"व": 0.5, "ब": 0.3, "च": 0.2}, "न", {"ा": 0.6}])
    assert sure.alternatives == ()
    assert (unsure.text, unsure.alternatives) == ("विना", ("विन", "बिना", "चिना"))


def test_a_word_that_is_partly_in_another_script_is_not_given_as_devanagari():
    first, second = words([*"यह ", FOREIGN, "न", FOREIGN, "ा"])
    assert (first.text, second.text, second.confidence) == ("यह", FOREIGN, 0)


def test_latin_digits_take_a_devanagari_ending():
    assert read([*"10", {"व": 0.6, "9": 0.4}, *"ीं"], None)[0] == "10वीं"


def test_a_label_that_may_be_missing_lowers_its_neighbour():
    text, chances = read(["क", {"ं": 0.4}, "म"], None)
    assert text == "कम"
    assert chances.tolist() == pytest.approx([0.6, 1])


def test_the_language_model_finds_what_was_stored_and_nothing_else(tmp_path):
    rng = np.random.default_rng(0)
    # Few buckets, so that they are crowded; the first and the last are among them.
    candidates = np.unique(rng.choice([0, 1, 7, 2**20 - 1], 200) << 12 | rng.integers(1, 4096, 200))
    hashes = np.sort(rng.choice(candidates, 100, replace=False)).astype(np.uint32)
    costs, backoffs = rng.integers(0, 256, (2, 100), np.uint8)
    modelfile.save(tmp_path / "model", "language", stored(hashes, costs, backoffs), alphabet=LABELS)
    found = LanguageModel(ModelFile(tmp_path / "model"))._find(candidates.astype(np.uint32))
    assert candidates[found > 0].tolist() == hashes.tolist()
    assert (found[found > 0] & 0xFFFF).tolist() == (256 * backoffs.astype(int) + costs).tolist()


@pytest.mark.parametrize(("gain", "lines_tried"), [(0.0, 8), (0.2, 30)])
def test_the_second_look_at_long_lines_goes_on_only_while_it_pays(gain, lines_tried):
    def reading(track, confidence):
        word = ReadWord([Akshara("क", confidence, 0, 0, 1, 1)], confidence)
        return Reading(Strip(None, track, None, None), [word])

    def read(tracks):
        tried.update(track.ys[0] for track in tracks)
        return [reading(track, 0.6 + gain) for track in tracks]

    tried, tracks = set(), [Track(0, 500, [0], [30 * n], 10, False) for n in range(30)]
    better = look_again([reading(track, 0.6) for track in tracks], read)
    assert len(tried) == lines_tried
    assert {one.confidence for one in better} == {0.6 + gain}


def test_a_rare_letter_needs_clear_evidence(language):
    for chance, expected in ((0.7, "ऋषि"), (0.95, "ॠषि")):
        text, _ = read([{"ॠ": chance, "ऋ": 1 - chance}, *script.to_visual("षि")], language)
        assert script.to_logical(text) == expected


def test_unsure_print_with_no_ink_under_it_is_no_word():
    steps = [*"यह ", {"न": 0.4, "म": 0.3, "प": 0.3}]
    assert [word.text for word in words(steps, handwriting="handwriting")] == ["यह"]
